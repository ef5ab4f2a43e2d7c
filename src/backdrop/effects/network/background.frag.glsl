#include <display>

in vec2 vOffset;
flat in vec3 vGlowDelta;
flat in vec3 vGroundColor;
out vec4 fragColor;

void main() {
  float falloff = max(0., 1. - dot(vOffset, vOffset));
  fragColor = vec4(vGroundColor + vGlowDelta * (falloff * falloff) + getDither(gl_FragCoord.xy), 1.);
}
