// The residual of the low-resolution glow: a light's peak and shimmer. Requires light.glsl.
in vec2 vOffset, vNoiseUv;
in float vTailFade;
flat in vec4 vLight;
flat in vec3 vLightColor;
flat in float vPixelSize, vFlicker, vTaper;

out vec4 fragColor;

void main() {
  float distanceSquared = getDistanceSquared(vOffset, modulateTaper(vTaper, vFlicker, vNoiseUv));
  float exact = getFalloff(distanceSquared, vPixelSize) * getShimmer(vOffset, vLight, distanceSquared, vFlicker);
  float residual = max(exact - getSmoothFalloff(distanceSquared, vPixelSize), 0.);
  fragColor = vec4(applyToneMapping(vLightColor * residual * min(vTailFade, 1.)), 1.);
}
