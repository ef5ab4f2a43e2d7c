// Draws the cells or the media with barrel distortion, scanlines and a vignette. This is the only full-screen
// pass, so it is limited to two texture reads, and works in gamma 2, which one square root encodes.
uniform sampler2D uCells; // output of cells.frag.glsl
uniform sampler2D uAtlas; // glyph coverage, [0, 1]
uniform sampler2D uMedia; // sRGB, top row at v = 0
uniform sampler2D uLogo; // see createLogoTexture

in vec2 vPosition;
in vec2 vPhases;
flat in vec4 vBarrelDistortion, vGrid, vSlotTransform;
flat in vec3 vScreenColor, vGlowColor, vPhosphorColor;
flat in vec2 vSlotStride, vMediaScale;
flat in float vScanlineStrength, vChromaticAberration, vLogoProgress;

out vec4 fragColor;

const float VIGNETTE_STRENGTH = .36;
// Compensates for the darkening by scanlines.
const float MEDIA_GAIN = 1.3;

// `gridPosition` is in cells from the top left.
vec3 sampleScreen(vec2 gridPosition) {
  vec2 cellOrigin = floor(gridPosition);
  vec4 cell = texture(uCells, (cellOrigin + .5) * vGrid.zw);
  float glow = cell.w * cell.w, coverage = 0.;
#ifdef HAS_MEDIA
  vec2 uv = gridPosition * vGrid.zw;
  vec3 media = texture(uMedia, (uv - .5) * vMediaScale + .5).rgb;
  // Darkens the media around the logo, so that white glyphs have contrast on any image.
  vec2 logoBlur = texture(uLogo, uv).yz * vLogoProgress;
  vec3 background = MEDIA_GAIN * media * media / (1. + 20. * logoBlur.x + 12. * logoBlur.y * logoBlur.y);
#else
  vec3 background = vScreenColor;
#endif
  if (cell.z > 0.) {
    vec2 atlasUv = cell.xy * vSlotStride + (gridPosition - cellOrigin) * vSlotTransform.xy + vSlotTransform.zw;
    coverage = cell.z * textureLod(uAtlas, atlasUv, 0.).x;
  }
  // With rising intensity the color goes from the glow color through the phosphor color to white.
  float intensity = MAX_INTENSITY * coverage * coverage;
  return background + vGlowColor * (glow + 1.5 * coverage) + vPhosphorColor * intensity + .075 * intensity * intensity;
}

void main() {
  vec2 squared = vPosition * vPosition;
  vec2 gridPosition = vPosition * (vBarrelDistortion.xy + vBarrelDistortion.zw * squared.yx) + vGrid.xy;
  // Scanlines are undistorted and have an integer period in pixels, which prevents moire.
  float scanline = abs(fract(vPhases.x) - .5);
  float attenuation = (1. - VIGNETTE_STRENGTH * (squared.x + squared.y)) * (1. - vScanlineStrength * scanline);
  float dither = (fract(vPhases.y) - .5) * (1. / 256.);
#ifdef HAS_ABERRATION
  vec2 offset = vec2(vChromaticAberration, 0.);
  vec3 color = vec3(sampleScreen(gridPosition + offset).r, sampleScreen(gridPosition).g, sampleScreen(gridPosition - offset).b);
#else
  vec3 color = sampleScreen(gridPosition);
#endif
  fragColor = vec4(sqrt(color * attenuation) + dither, 1.);
}
