// Puff lighting. Requires atmosphere.glsl.
uniform float uDimFactor; // [0.84, 1]

// In sRGB: the unlit color, and what full skylight and full sunlight add to it.
struct Lighting {
  vec3 ambient, sky, sun;
};

// Returns 0 if the sprite is lit from its left and 1 if from its right. `width` is negative if it is mirrored.
float getLightSide(float centerX, float depth, float width) {
  return .5 + .5 * sign(width) * clamp(4. * (uLightRay.x - centerX / depth), -1., 1.);
}

Lighting computeLighting(vec2 ray, float depth, float sunExposure) {
  vec3 atmosphere = getAtmosphereColor(ray);
  float fog = getFogFactor(depth);
  float backlight = getGlow(vec2(ray.x, .5 * (ray.y + uLightRay.y)), vec2(.42));
  vec3 skylit = mixPerceptual(uShadowColor, mixPerceptual(uLightColor, uSkyColor, .45), .5);
  vec3 sunlit = mixPerceptual(skylit, uLightColor, mix(.5, 1., sunExposure));
  sunlit = mixPerceptual(sunlit, addLight(uGlowColor, .3 * uLightColor), .55 * backlight);
  vec3 shadow = uDimFactor * linearToSrgb(mixPerceptual(uShadowColor, atmosphere, fog));
  vec3 midtone = uDimFactor * linearToSrgb(mixPerceptual(skylit, atmosphere, fog));
  vec3 highlight = uDimFactor * linearToSrgb(mixPerceptual(sunlit, atmosphere, fog * (1. - .4 * backlight)));
  return Lighting(shadow, midtone - shadow, 1.2 * (highlight - midtone));
}

vec3 applyLighting(Lighting lighting, vec4 texel, float lightSide) {
  return lighting.ambient + lighting.sky * texel.b + lighting.sun * mix(texel.r, texel.g, lightSide);
}
