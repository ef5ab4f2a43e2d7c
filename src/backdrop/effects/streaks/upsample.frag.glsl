// Upsamples the glow to the canvas.
#include <display>

uniform sampler2D uGlow; // square root of sRGB, [0, 1]

in vec2 vUv;

out vec4 fragColor;

void main() {
  vec3 encoded = textureLod(uGlow, vUv, 0.).rgb;
  fragColor = vec4(encoded * encoded + getDither(gl_FragCoord.xy), 1.);
}
