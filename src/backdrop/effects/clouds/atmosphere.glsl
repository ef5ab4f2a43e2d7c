// Sky color and fog, shared by the sky and the puffs. A `ray` is a view direction as slopes: (x / z, y / z).
#include <display>

uniform vec3 uZenithColor, uSkyColor, uHorizonColor; // linear RGB, [0, 1]
uniform vec3 uLightColor, uShadowColor, uGlowColor; // linear RGB, [0, 1]
uniform vec2 uTanHalfFov; // (0, 1]
uniform float uHorizonY; // NDC, [-0.04, 0.51]
uniform vec2 uLightRay; // ray to the sun or moon
uniform float uGlowIntensity; // [0, 1]
uniform float uHaze; // [0, 1]

vec2 rayToNdc(vec2 ray) {
  return ray / uTanHalfFov + vec2(0., uHorizonY);
}

vec2 uvToRay(vec2 uv) {
  return (2. * uv - 1. - vec2(0., uHorizonY)) * uTanHalfFov;
}

// Interpolates in gamma 2, which is perceptually even. In linear RGB the brighter color would dominate.
vec3 mixPerceptual(vec3 start, vec3 end, float weight) {
  vec3 encoded = mix(sqrt(start), sqrt(end), weight);
  return encoded * encoded;
}

// Adds `radiance` to `base` with an exponential shoulder, so that the result never clips.
vec3 addLight(vec3 base, vec3 radiance) {
  return max(base, 1. - (1. - base) * exp(-radiance));
}

// Returns uGlowIntensity at uLightRay, and half of it at an offset of `radius`.
float getGlow(vec2 ray, vec2 radius) {
  vec2 offset = (ray - uLightRay) / radius;
  return uGlowIntensity / (1. + dot(offset, offset));
}

vec3 getAtmosphereColor(vec2 ray) {
  float elevation = max(ray.y / (uTanHalfFov.y * (1. - uHorizonY)), 0.);
  vec3 color = mixPerceptual(uHorizonColor, uSkyColor, 1. - exp(-4.5 * elevation * elevation / (elevation + .06)));
  color = mixPerceptual(color, uZenithColor, smoothstep(.05, 1.15, elevation));
  float glow = getGlow(ray, vec2(.26, .17));
  return mixPerceptual(color, addLight(uHorizonColor, uGlowColor), .5 * glow * glow);
}

// Returns the weight of the atmosphere color at `depth`, in [0, 1).
float getFogFactor(float depth) {
  float opticalDepth = depth * mix(.012, .07, uHaze);
  return 1. - exp(-opticalDepth * sqrt(opticalDepth));
}
