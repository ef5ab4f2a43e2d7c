// The low-frequency glow of all lights, at low resolution. Requires light.glsl.
in vec2 vPoint;
flat in ivec2 vLightRange;

out vec4 fragColor;

void main() {
  float taper = getTaper(vPoint), pixelSize = uPixelSize;
  vec3 radiance = vec3(0.);
  for (int index = vLightRange.x; index < vLightRange.y; index++)
    radiance += uLightColors[index] * getSmoothFalloff(getDistanceSquared(vPoint - uLights[index].xy, taper), pixelSize);
  // Square-root encoding gives dark values more of the 8 bits, which prevents banding.
  fragColor = vec4(sqrt(blendOverSky(applyToneMapping(radiance), vPoint)), 1.);
}
