uniform float uHalfWidth;  // in drawing buffer pixels
uniform float uPulsePhase; // [0, 1)

in vec3 position; // Earth space
in vec3 tangent;
in vec3 arc; // side (-1 or 1), progress along the arc in [0, 1], phase offset
out vec3 vViewPosition;
out vec2 vStroke; // pixels from the axis; distance behind the pulse's head, in arc lengths

void main() {
  vViewPosition = uRotation * position;
  vec2 direction = normalize((uRotation * tangent).xy + 1e-6);
  float offset = arc.x * (uHalfWidth + 1.);
  // The head travels past the end, which leaves a pause between pulses.
  vStroke = vec2(offset, 2.2 * fract(uPulsePhase + arc.z) - arc.y);
  gl_Position = projectToClip(vViewPosition.xy + vec2(-direction.y, direction.x) * offset / uPixelRadius);
}
