// The contribution of one light to one point. Positions are in flow space: x points along the tails, away
// from the heads, and y is perpendicular. The unit is the height of a 16:9 viewport of equal area.
uniform sampler2D uNoise; // tiling fBm, [0, 1]
uniform vec4 uLights[MAX_LIGHTS]; // sorted by y; xy: head position; zw: noise row and scroll offset, [0, 1)
uniform vec3 uLightColors[MAX_LIGHTS]; // sRGB times intensity, [0, 3]
uniform int uLightCount; // [8, MAX_LIGHTS]
uniform vec2 uHalfExtent; // half the viewport's size
uniform vec2 uTailDirection; // flow space's x axis on the screen, unit length
uniform float uTaper; // weight of distance behind a head, [0.025, 0.3]
uniform float uFlicker; // [0, 1]
uniform float uNoiseOffset; // [0, 1)
uniform float uPixelSize; // > 0
uniform float uSkyGlow; // [0, 1]
uniform vec3 uSkyColor; // sRGB, [0, 1]
uniform vec3 uSkyGlowColor; // sRGB, [0, 1]

const float INTENSITY = .018;
// Beyond this radius the falloff is inverse-square, which keeps the space between lights dark.
const float HALO_RADIUS = .02;
// Only within this radius does a light have high-frequency detail.
const float CORE_RADIUS = .022;
const float CUTOFF_RADIUS = .17;
const float NOISE_MEAN = .32;

vec2 flowToNdc(vec2 point) {
  return (point.x * uTailDirection + point.y * vec2(-uTailDirection.y, uTailDirection.x)) / uHalfExtent;
}

vec2 getTaperNoiseUv(vec2 point) {
  return 1.2 * point - vec2(uNoiseOffset, 0.);
}

// Modulates the tail length with noise that scrolls along x.
float modulateTaper(float taper, float flicker, vec2 noiseUv) {
  return taper * (1. + .5 * flicker * (textureLod(uNoise, noiseUv, 0.).r - NOISE_MEAN));
}

float getTaper(vec2 point) {
  return modulateTaper(uTaper, uFlicker, getTaperNoiseUv(point));
}

// Returns the squared distance from a head. Distance behind it is scaled by `taper`, which forms the tail.
float getDistanceSquared(vec2 offset, float taper) {
  offset.x = max(-offset.x, taper * offset.x);
  return dot(offset, offset);
}

float getFalloff(float distanceSquared, float pixelSize) {
  // Limits the peak to the width of a pixel, which prevents temporal aliasing.
  distanceSquared += .5 * pixelSize * pixelSize;
  const float CUTOFF_VALUE = 1. / (CUTOFF_RADIUS + CUTOFF_RADIUS * CUTOFF_RADIUS / HALO_RADIUS);
  return INTENSITY * max(0., 1. / (sqrt(distanceSquared) + distanceSquared / HALO_RADIUS) - CUTOFF_VALUE);
}

// Returns the falloff with its peak flattened inside CORE_RADIUS, so that a low resolution can represent it.
float getSmoothFalloff(float distanceSquared, float pixelSize) {
  float depth = max(0., CORE_RADIUS * CORE_RADIUS - distanceSquared);
  return getFalloff(distanceSquared + depth * depth / (2. * CORE_RADIUS * CORE_RADIUS), pixelSize);
}

// Returns a brightness factor around 1, from noise that scrolls along the core of `light`.
float getShimmer(vec2 offset, vec4 light, float distanceSquared, float flicker) {
  float noise = textureLod(uNoise, offset * vec2(.9, 5.) + vec2(-light.w, light.z), 0.).r - NOISE_MEAN;
  float coreWeight = max(0., 1. - distanceSquared / (CORE_RADIUS * CORE_RADIUS));
  return 1. + 2.2 * flicker * noise * coreWeight * coreWeight;
}

// Exponential tone mapping, which never clips. The result for a sum equals the screen blend of the results
// for its terms, so the terms can be drawn in separate passes.
vec3 applyToneMapping(vec3 radiance) {
  return 1. - exp(-radiance);
}

// Screen-blends `color` over the sky, which is tinted toward the side that the lights come from.
vec3 blendOverSky(vec3 color, vec2 point) {
  float gradient = smoothstep(-.6, 1.3, point.x / length(uHalfExtent));
  return mix(mix(uSkyColor, uSkyGlowColor, .34 * uSkyGlow * gradient * gradient), vec3(1.), color);
}
