#include <display>

in vec3 vPosition;
flat in vec4 vOcean;
flat in vec3 vAtmosphereColor;
flat in vec3 vSkyColor;
out vec4 fragColor;

void main() {
  float altitude = length(vPosition.xy) - 1.;
  float coverage = clamp(.5 - altitude * vOcean.a, 0., 1.);
  // Scattering peaks at the limb. It falls off more slowly over the surface than into space.
  float falloff = 1. / (1. + abs(altitude) * mix(17., 13., coverage));
  float scattering = falloff * falloff * mix(.62 * falloff, 1., coverage) * max(vPosition.z, 0.);
  vec3 color = mix(mix(vSkyColor, vOcean.rgb, coverage), vAtmosphereColor, min(scattering, 1.));
  fragColor = vec4(sqrt(color) + getDither(gl_FragCoord.xy), 1.);
}
