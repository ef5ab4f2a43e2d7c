// Vertex shader of a full-screen pass.
in vec3 position;
out vec2 vUv; // [0, 1] over the render target, y up

void main() {
  vUv = position.xy * .5 + .5;
  gl_Position = vec4(position.xy, 0., 1.);
}
