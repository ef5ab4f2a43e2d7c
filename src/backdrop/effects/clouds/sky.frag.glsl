// The static background: gradient, stars, cirrus, and the sun or moon. Requires atmosphere.glsl.
uniform bool uIsMoon;
uniform float uCirrus; // opacity, [0, 1]
uniform float uStars; // brightness, [0, 1]

in vec2 vUv;

out vec4 fragColor;

const float MOON_RADIUS = .021;

vec3 hash32(vec2 cell) {
  uvec2 bits = uvec2(ivec2(cell) + 4096);
  uint seed = bits.x * 1597334677u ^ bits.y * 3812015801u;
  seed = (seed ^ seed >> 15) * 2246822519u;
  return vec3((seed ^ seed >> 13) * uvec3(1u, 16807u, 48271u) >> 8) / 16777216.;
}

float sampleValueNoise(vec2 point) {
  vec2 cell = floor(point), weight = smoothstep(0., 1., point - cell);
  return mix(
    mix(hash32(cell).x, hash32(cell + vec2(1., 0.)).x, weight.x),
    mix(hash32(cell + vec2(0., 1.)).x, hash32(cell + 1.).x, weight.x), weight.y);
}

float sampleFbm(vec2 point) {
  float sum = 0.;
  for (float amplitude = .5; amplitude > .02; amplitude *= .52) {
    sum += amplitude * sampleValueNoise(point);
    point = mat2(1.7, 1.1, -1.1, 1.7) * point + 7.;
  }
  return sum;
}

// Anisotropic, domain-warped fBm on a horizontal plane above the camera.
float getCirrusDensity(vec2 ray) {
  vec2 point = mat2(.87, .5, -.5, .87) * vec2(ray.x, .9) / (ray.y + .13);
  point.y += .5 * sampleValueNoise(.9 * point);
  float density = smoothstep(.42, .95, sampleFbm(point * vec2(1.1, 3.6)));
  return density * smoothstep(.25, .8, sampleValueNoise(.7 * point + 3.)) * smoothstep(0., .09, ray.y);
}

// One star per cell of a jittered grid. The brightness distribution leaves the majority invisible.
vec3 getStarRadiance(vec2 ray) {
  vec2 gridCoord = 22. * ray / uTanHalfFov.y;
  vec3 random = hash32(floor(gridCoord));
  vec2 offset = (fract(gridCoord) - .2 - .6 * random.xy) / .055;
  float brightness = .06 * pow(random.z, 4.) + pow(random.z, 30.);
  return mix(vec3(.7, .82, 1.), vec3(1., .9, .78), random.x) * brightness * exp(-dot(offset, offset));
}

vec3 addMoon(vec3 color, vec2 ray) {
  vec2 offset = (ray - uLightRay) / MOON_RADIUS;
  float radius = length(offset);
  color = addLight(color, uGlowColor * .5 * exp(-.9 * radius));
  if (radius > 1.1) return color;
  float mareWeight = smoothstep(.3, .7, sampleFbm(1.9 * offset + 23.));
  vec3 surface = mixPerceptual(vec3(1., .98, .93), uGlowColor, .06 + .3 * mareWeight);
  return mix(surface, color, smoothstep(.96, 1.03, radius));
}

vec3 addSun(vec3 color, vec2 ray) {
  float radius = distance(ray, uLightRay);
  color = mixPerceptual(color, addLight(uHorizonColor, 2. * uGlowColor), uGlowIntensity * exp(-radius / .05));
  return addLight(color, uGlowIntensity * mix(uGlowColor, vec3(1.), .3) * 9. * exp(-radius / .0095));
}

void main() {
  vec2 ray = uvToRay(vUv);
  vec3 color = getAtmosphereColor(ray);
  if (ray.y > 0.) {
    if (uStars > 0.) color = addLight(color, 1.6 * uStars * getStarRadiance(ray) * smoothstep(.02, .2, ray.y));
    vec3 cirrusColor = addLight(mixPerceptual(uLightColor, uHorizonColor, .3), uGlowColor * getGlow(ray, vec2(.3)));
    color = mixPerceptual(color, cirrusColor, uCirrus * getCirrusDensity(ray));
  }
  if (ray.y > -.04) color = mix(color, uIsMoon ? addMoon(color, ray) : addSun(color, ray), smoothstep(-.04, .02, ray.y));
  // Below the horizon is a fogged ground plane in the shadow color, which fills any gap between puffs.
  color = mixPerceptual(mixPerceptual(uShadowColor, uLightColor, .2), color, getFogFactor(2.6 / max(-ray.y, .001)));
  fragColor = vec4(linearToSrgb(color) + getDither(gl_FragCoord.xy), 1.);
}
