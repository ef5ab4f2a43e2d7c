uniform vec3 uColor;      // display space
uniform float uHalfWidth; // in drawing buffer pixels

in vec3 vViewPosition;
in vec2 vStroke;
out vec4 fragColor;

void main() {
  float pulse = smoothstep(0., .015, vStroke.y) * (1. - smoothstep(0., .8, vStroke.y));
  float coverage = clamp(uHalfWidth * (.5 + .5 * pulse) - abs(vStroke.x) + .5, 0., 1.);
  float isVisible = max(step(0., vViewPosition.z), smoothstep(1., 1.03, length(vViewPosition.xy)));
  float depthFade = smoothstep(-.45, .1, vViewPosition.z);
  fragColor = vec4(uColor, coverage * isVisible * depthFade * (.36 + .64 * pulse));
}
