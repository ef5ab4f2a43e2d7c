// A ring of triangles along the edge of the screen: a rounded rectangle with the tube's barrel distortion.
uniform vec4 uBarrelDistortion; // see tube.vert.glsl
uniform vec3 uScreenColor; // gamma 2, [0, 1]
uniform vec3 uPhosphorColor; // gamma 2, [0, 1]
uniform float uPixelRatio; // drawing buffer pixels per CSS pixel, > 0
uniform vec2 uHalfSize; // CSS pixels
uniform float uInset; // CSS pixels; negative is outside the viewport
uniform float uCornerRadius; // CSS pixels, >= SHADOW_WIDTH

in vec3 position; // xy: point on the square [-1, 1]; z: signed distance from the edge in CSS pixels
in vec2 normal; // outward

out float vEdgeDistance;
out vec3 vReflectionColor;
flat out vec3 vBezelColor;
flat out float vPixelRatio;

// Returns the NDC position that shows `point`, by fixed-point iteration. Each step gains about one digit.
vec2 invertBarrelDistortion(vec2 point) {
  vec2 ndc = point;
  for (int iteration = 0; iteration < 3; iteration++)
    ndc = .5 * point / (uBarrelDistortion.xy + uBarrelDistortion.zw * ndc.yx * ndc.yx);
  return ndc;
}

void main() {
  vec2 edge = position.xy * (uHalfSize - uInset - uCornerRadius) + normal * uCornerRadius;
  vEdgeDistance = position.z;
  // The bottom edge faces the light.
  float diffuse = .6 + .4 * dot(normal, vec2(.35, -.94));
  vReflectionColor = (uPhosphorColor + .15) * diffuse * diffuse * (1. - .3 * dot(position.xy, position.xy));
  vBezelColor = .0002 + .05 * uScreenColor;
  vPixelRatio = uPixelRatio;
  gl_Position = vec4(invertBarrelDistortion(edge / uHalfSize) + normal * vEdgeDistance / uHalfSize, 0., 1.);
}
