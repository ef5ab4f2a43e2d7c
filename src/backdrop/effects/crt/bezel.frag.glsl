// From the inside out: an inner shadow, a thin edge highlight, and a bevel that reflects the screen.
in float vEdgeDistance;
in vec3 vReflectionColor;
flat in vec3 vBezelColor;
flat in float vPixelRatio;

out vec4 fragColor; // premultiplied alpha

const float BEVEL_WIDTH = 16.;

void main() {
  float coverage = clamp(vEdgeDistance * vPixelRatio + .5, 0., 1.);
  float shadow = clamp(1. + vEdgeDistance / SHADOW_WIDTH, 0., 1.);
  float highlight = max(1. - abs(vEdgeDistance - 1.5) * min(.8, vPixelRatio), 0.);
  float bevel = max(1. - vEdgeDistance / BEVEL_WIDTH, 0.);
  vec3 color = vBezelColor + vReflectionColor * (.11 * highlight + .02 * bevel * bevel);
  fragColor = vec4(sqrt(color) * coverage, max(coverage, .7 * shadow * shadow));
}
