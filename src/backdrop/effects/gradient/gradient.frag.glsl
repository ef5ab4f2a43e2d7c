#include <display>

in vec3 vColor;
in vec3 vFoldDelta;
in vec2 vFold;
out vec4 fragColor;

#ifdef HAS_GRAIN
uniform float uGrain; // peak-to-peak amplitude in display space, [0, 0.16]

// Returns white noise in [0, 1) for `pixel`.
float hash12(vec2 pixel) {
  uvec2 coordinates = uvec2(pixel);
  uint bits = coordinates.x * 0x9e3779b1u ^ coordinates.y * 0x85ebca77u;
  bits = (bits ^ bits >> 15) * 0xc2b2ae3du;
  return float(bits >> 16) / 65536.;
}
#endif

void main() {
  vec3 color = vColor + vFoldDelta * smoothstep(-1., 1., vFold.x / vFold.y);
#ifdef HAS_GRAIN
  color += uGrain * (hash12(gl_FragCoord.xy) - .5);
#endif
  fragColor = vec4(color + getDither(gl_FragCoord.xy), 1.);
}
