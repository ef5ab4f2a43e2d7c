#include <display>

in vec2 vPixel;
in vec2 vPlanePosition;
in vec2 vWavePhases;
in vec4 vMaxSlopes;
in float vSpecularNormalY;
in float vGradientPosition;
flat in vec3 vStartColor, vEndColor;

out vec4 fragColor;

// In plane space: the light rotates with the plane, and so stays perpendicular to the crests.
const vec3 LIGHT_DIRECTION = vec3(-.1, .7, .707);
const float WIREFRAME_FREQUENCY = 28.;

float pow4(float x) {
  return (x * x) * (x * x);
}

// Returns the coverage of one-pixel lines: full along the crests, 15% perpendicular to them.
float getLineCoverage(vec2 gridCoord) {
  vec2 coverage = max(1. - abs(fract(gridCoord) - .5) / (fwidth(gridCoord) + 1e-6), 0.);
  return max(.15 * coverage.x, coverage.y);
}

void main() {
  // The primary wave modulates the phase of the secondary wave, which compresses it on one flank.
  float primary = sin(vWavePhases.x), secondary = cos(vWavePhases.y + 1.3 * primary);
  vec2 slope = vMaxSlopes.xy * cos(vWavePhases.x) * (1. + .35 * secondary) + vMaxSlopes.zw * secondary;
  vec3 normal = normalize(vec3(-slope, 1.));

  float diffuse = pow4(.5 + .5 * dot(normal, LIGHT_DIRECTION)) * (1. + .15 * primary);
  // Anisotropic specular, which depends only on normal.y: a broad lobe, and a narrow one on the crests.
  float specularOffset = normal.y - vSpecularNormalY;
  float sheen = 1. / (1. + 8. * specularOffset * specularOffset);
  float crestWeight = .55 + .45 * primary;
  float specular = pow4(sheen) * crestWeight * crestWeight * normal.z;

  // Iridescence: height and orientation shift the position in the gradient.
  vec3 albedo = mix(vStartColor, vEndColor, smoothstep(0., 1., vGradientPosition + .12 * primary + .3 * (diffuse - .5)));
  // Interreflection multiplies by the albedo repeatedly, which keeps shadows saturated.
  float interreflection = .5 - .38 * diffuse;
  vec3 color = albedo * (.02 + .74 * diffuse + .14 * sheen + interreflection * albedo * albedo);
  color += specular * (.01 + .07 * (albedo.r + albedo.g) + 1.15 * albedo) * (1.05 - color);
#ifdef WIREFRAME
  color *= .03 + 1.5 * getLineCoverage(vPlanePosition * WIREFRAME_FREQUENCY) * (diffuse + .3);
#endif
  fragColor = vec4(sqrt(color) + getDither(vPixel), 1.);
}
