uniform sampler2D uPreviousFrame;
// From 1 to 0 over the fade.
uniform float uOpacity;
in vec2 vUv;
out vec4 fragColor;

void main() {
  fragColor = vec4(texture(uPreviousFrame, vUv).rgb, uOpacity);
}
