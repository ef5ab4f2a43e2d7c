// Copies the prerendered sky to the canvas.
uniform sampler2D uSky; // sRGB, the size of the canvas

in vec2 vUv;
flat in float vDimFactor;

out vec4 fragColor;

void main() {
  fragColor = vec4(texture(uSky, vUv).rgb * vDimFactor, 1.);
}
