uniform vec2 uHalfSize;       // half the viewport, in CSS pixels
uniform vec3 uLineColor;      // display space
uniform vec3 uHighlightColor; // display space

in vec4 position; // xy: CSS pixels from the viewport's center; zw: offset from the stroke's axis
in vec4 style;    // radius, edge width, opacity, highlight ratio
out vec2 vOffset;
out vec2 vProfile; // outer radius, 1 / edge width
out vec4 vColor;

void main() {
  vOffset = position.zw;
  vProfile = vec2(style.x + .5 * style.y, 1. / style.y);
  vColor = vec4(mix(uLineColor, uHighlightColor, style.w), style.z);
  gl_Position = vec4(position.xy / uHalfSize, 0., 1.);
}
