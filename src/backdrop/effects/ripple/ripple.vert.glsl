// Runs on a coarse screen-space grid. Low-frequency terms are computed here, so that the fragment shader
// evaluates only the ring profile.
uniform mat3 uScreenToPlane; // NDC to homogeneous plane coordinates
uniform vec2 uResolution; // drawing buffer size in pixels
uniform vec3 uRingColor; // gamma 2, [0, 1]
uniform vec3 uSheenColor; // gamma 2, [0, 1]
uniform vec3 uGroundColor; // gamma 2, [0, 1]
uniform float uFrequency; // rings per plane unit, [0.4, 19]
uniform float uPhase; // in rings, [0, 1)
uniform float uPower; // exponent of the ring profile, [0.5, 10]
uniform float uGridOpacity; // 0 or 1
uniform float uDistortion; // relative change of radius, [0, 0.14]

in vec3 position;

out vec2 vRingCoord; // plane position in rings
out vec2 vGridCoord; // plane position in grid cells
out vec2 vPixel;
out float vPixelsPerRing;
out vec2 vPixelsPerCell;
out vec3 vRingColor; // what a ring adds to the ground color at its peak
out float vGridIntensity; // relative to vRingColor
flat out vec3 vGroundColor, vSheenColor;
flat out float vPhase, vPower;

void main() {
  vec3 projected = uScreenToPlane * vec3(position.xy, 1.);
  vec2 point = projected.xy / projected.z;
  // Screen-space derivatives of `point`, per pixel.
  vec2 derivativeX = (uScreenToPlane[0].xy - point * uScreenToPlane[0].z) * 2. / (projected.z * uResolution.x);
  vec2 derivativeY = (uScreenToPlane[1].xy - point * uScreenToPlane[1].z) * 2. / (projected.z * uResolution.y);
  vec2 radial = normalize(point + 1e-4);
  vPixelsPerRing = 1. / (uFrequency * length(vec2(dot(derivativeX, radial), dot(derivativeY, radial))));
  vPixelsPerCell = 1. / (GRID_FREQUENCY * (abs(derivativeX) + abs(derivativeY)));

  // Anisotropic highlight with two lobes. `direction` shrinks near the origin to avoid a singularity.
  float radiusSquared = dot(point, point);
  vec2 direction = point * inversesqrt(radiusSquared + .07);
  float anisotropy = direction.x * direction.x - direction.y * direction.y;
  float highlight = .12 + .22 * (1. + anisotropy) * (1. + anisotropy);
  float attenuation = 1. / (1. + .36 * radiusSquared);
  // Rings fade out before they would alias.
  attenuation *= attenuation * smoothstep(2., 7., vPixelsPerRing) * (1. - .8 * exp(-9. * radiusSquared));
  float sheenWeight = smoothstep(-.4, 1., direction.x) * min(1.8 * attenuation * highlight, 1.);
  vRingColor = (mix(uRingColor, uSheenColor, sheenWeight) - uGroundColor) * attenuation * highlight;
  vGridIntensity = uGridOpacity / (.3 + highlight);

  vRingCoord = point * uFrequency * (1. + uDistortion * anisotropy * direction.x * direction.y);
  vGridCoord = point * GRID_FREQUENCY;
  vPixel = (position.xy * .5 + .5) * uResolution;
  vGroundColor = uGroundColor;
  vSheenColor = uSheenColor;
  vPhase = uPhase;
  vPower = uPower;
  // Dividing by z makes the interpolation of plane coordinates perspective-correct.
  gl_Position = vec4(position.xy, 0., 1.) / projected.z;
}
