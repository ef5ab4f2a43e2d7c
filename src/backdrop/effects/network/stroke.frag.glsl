in vec2 vOffset;
in vec2 vProfile;
in vec4 vColor;
out vec4 fragColor;

void main() {
  float coverage = clamp((vProfile.x - length(vOffset)) * vProfile.y, 0., 1.);
  // A wide edge is a glow, which needs a falloff that is steeper than linear.
  coverage *= mix(coverage * coverage, 1., min(1., 2. * vProfile.y));
  fragColor = vec4(vColor.rgb, vColor.a * coverage);
}
