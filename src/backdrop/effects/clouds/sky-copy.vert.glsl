uniform float uDimFactor; // [0.84, 1]

in vec3 position; // NDC

out vec2 vUv;
flat out float vDimFactor; // software WebGL reads a flat varying faster than a uniform

void main() {
  vUv = position.xy * .5 + .5;
  vDimFactor = uDimFactor;
  gl_Position = vec4(position.xy, 0., 1.);
}
