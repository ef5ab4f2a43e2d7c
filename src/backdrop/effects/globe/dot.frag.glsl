flat in vec4 vColor;
flat in vec4 vShape;
flat in float vPulse;
out vec4 fragColor;

void main() {
  vec2 offset = (gl_PointCoord - .5) * vShape.z;
  float surfaceDistance = length(vec3(offset, dot(offset, vShape.xy)));
#ifdef IS_MARKER
  float core = clamp(.27 * vShape.w - surfaceDistance + .5, 0., 1.);
  float ripple = clamp(vShape.w * (.27 + .73 * sqrt(vPulse)) - surfaceDistance + .5, 0., 1.) * .55 * (1. - vPulse);
  float coverage = max(core, ripple);
#else
  float coverage = clamp(vShape.w - surfaceDistance + .5, 0., 1.);
#endif
  fragColor = vec4(vColor.rgb, vColor.a * coverage);
}
