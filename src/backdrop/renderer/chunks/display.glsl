// Converts linear RGB to sRGB, clamped to [0, 1].
vec3 linearToSrgb(vec3 color) {
  color = clamp(color, 0., 1.);
  return mix(12.92 * color, 1.055 * pow(color, vec3(1. / 2.4)) - .055, step(.0031308, color));
}

// Returns static R2 noise within +-0.5/256 for `pixel`. Add it to the final color to prevent banding.
float getDither(vec2 pixel) {
  return (fract(dot(pixel, vec2(.7548776662, .5698402910))) - .5) * (1. / 256.);
}
