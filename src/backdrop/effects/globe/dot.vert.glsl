// Draws a disc that lies on the surface as a point sprite: a dot of land, or with IS_MARKER an office.
uniform vec3 uColor;       // display space
uniform float uDotRadius;  // in globe radii
uniform float uPulsePhase; // [0, 1)

in vec3 position; // unit vector in Earth space
flat out vec4 vColor;
flat out vec4 vShape; // xy: radial direction divided by the foreshortening; z: sprite size; w: disc radius, in pixels
flat out float vPulse;

void main() {
  vec3 normal = uRotation * position;
  float radius = uDotRadius * uPixelRadius;
  float opacity = smoothstep(0., .3, normal.z);
#ifndef IS_MARKER
  opacity *= .3 + .7 * smoothstep(-.15, .9, dot(normal, LIGHT_DIRECTION));
#endif
  // A dot smaller than a pixel is drawn larger and fainter, so it does not flicker as it moves.
  float drawnRadius = max(radius, .8);
  vColor = vec4(uColor, opacity * radius / drawnRadius);
  gl_PointSize = 2. * drawnRadius + 1.;

  float foreshortening = max(normal.z, min(1., .6 / drawnRadius));
  float stretch = sqrt(max(0., 1. / (foreshortening * foreshortening) - 1.));
  vShape = vec4(normalize(normal.xy + 1e-6) * vec2(1., -1.) * stretch, gl_PointSize, drawnRadius);
  vPulse = fract(uPulsePhase + 7. * position.y);
  // The far side is moved outside the clip volume.
  gl_Position = normal.z > 0. ? projectToClip(normal.xy) : vec4(0., 0., 2., 1.);
}
