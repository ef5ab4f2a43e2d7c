uniform sampler2D uImage; // top row at v = 0

in vec2 vUv;
out vec4 fragColor;

void main() {
  fragColor = texture(uImage, vec2(vUv.x, 1. - vUv.y));
}
