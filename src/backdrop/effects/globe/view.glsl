// The orthographic view that every pass of the globe shares. View space has the globe's radius as its unit.
uniform mat3 uRotation;     // Earth space to view space
uniform vec2 uCenter;       // NDC
uniform vec2 uRadius;       // NDC
uniform float uPixelRadius; // the globe's radius in drawing buffer pixels

const vec3 LIGHT_DIRECTION = vec3(-.5, .62, .6);

vec4 projectToClip(vec2 viewPosition) {
  return vec4(uCenter + uRadius * viewPosition, 0., 1.);
}
