// Selects the glyph and the intensity of each character cell. One fragment per cell, top row first.
uniform sampler2D uPage; // see createPageTexture
uniform sampler2D uLogo; // see createLogoTexture
uniform vec2 uGridSize; // columns and rows
uniform float uTwist; // radians at radius 1, [0, 1.45]
uniform float uRotation; // radians, [0, 2 pi)
uniform float uVisibleRatio; // fraction of text cells that are shown, [0, 1]
uniform float uLogoProgress; // [0, 1]
uniform float uHumBarPhase; // vertical position of the rolling brightness band, [0, 1)
uniform float uGlow; // [0, 2]
uniform float uTearing; // range of the horizontal row offset in cell pairs, [0, 3]

// RG: atlas column and row / 255. B: sqrt(glyph intensity / MAX_INTENSITY). A: sqrt(background glow).
out vec4 fragColor;

const float TAU = 6.2831853;
const float MIN_INTENSITY = .025;
const float MIN_SWIRL_RADIUS = .1;
const float SPIRAL_ARM_TWIST = 4.;
const float ASCII_SLOT_COUNT = 95.;
const float NUMBER_SIGN_SLOT = 3.;

struct Glyph {
  float slot;
  float brightness;
  bool isWide;
};

float hash12(vec2 cell) {
  vec2 value = fract(cell * vec2(.1031, .11369));
  value += dot(value, value.yx + 19.19);
  return fract(value.x * value.y * 7.);
}

vec2 cellToNdc(vec2 cell) {
  return (cell + .5) / uGridSize * vec2(2., -2.) + vec2(-1., 1.);
}

// Returns the page position, in [-1, 1] with y down, that is shown at `ndc`.
vec2 applyInverseSwirl(vec2 ndc) {
  float angle = uRotation + uTwist / max(MIN_SWIRL_RADIUS, length(ndc));
  float cosine = cos(angle), sine = sin(angle);
  return vec2(ndc.x * cosine + ndc.y * sine, ndc.x * sine - ndc.y * cosine);
}

Glyph fetchGlyph(vec2 pagePosition) {
  vec2 cell = floor((pagePosition * .5 + .5) * uGridSize);
  vec2 clampedCell = clamp(cell, vec2(0.), uGridSize - 1.);
  vec4 texel = cell == clampedCell ? texelFetch(uPage, ivec2(clampedCell), 0) : vec4(0.);
  return Glyph(dot(round(255. * texel.xy), vec2(1., SLOTS_PER_ROW)), texel.z, texel.w > .5);
}

vec4 fetchLogo(vec2 cell) {
  return texelFetch(uLogo, ivec2(clamp(cell, vec2(0.), uGridSize - 1.)), 0);
}

void main() {
  vec2 cell = floor(gl_FragCoord.xy);
  // Tearing offsets bands of three rows by whole cell pairs.
  cell.x += 2. * round(uTearing * (hash12(vec2(floor(cell.y / 3.), 7.)) - .5));
  vec2 ndc = cellToNdc(cell), pagePosition = applyInverseSwirl(ndc);

  // The even cell determines whether its pair shows a wide glyph, so that no glyph is split.
  float parity = mod(cell.x, 2.);
  vec2 evenCell = cell - vec2(parity, 0.);
  Glyph glyph = fetchGlyph(pagePosition), evenGlyph = fetchGlyph(applyInverseSwirl(cellToNdc(evenCell)));
  if (evenGlyph.isWide) glyph = Glyph(evenGlyph.slot + parity, evenGlyph.brightness, true);
  else if (glyph.isWide) glyph.slot = 0.;

  vec4 logo = fetchLogo(cell);
  if (hash12(evenCell) >= uVisibleRatio || fetchLogo(evenCell).y * uLogoProgress > .04) glyph.slot = 0.;

  // Intensity is the phrase's brightness times a mask of two spiral arms.
  float radius = length(ndc);
  float edgeFade = smoothstep(-.1, .2, 1. - max(abs(pagePosition.x), abs(pagePosition.y)));
  float armCosine = dot(pagePosition, vec2(cos(SPIRAL_ARM_TWIST * radius), sin(SPIRAL_ARM_TWIST * radius))) / radius;
  float arm = armCosine * armCosine * smoothstep(.05, .3, radius);
  float humBar = 1. + .12 * cos(TAU * (uHumBarPhase + .5 * ndc.y));
  float intensity = 3. * mix(.3, 1., glyph.brightness * glyph.brightness) * arm * arm * humBar;
  intensity *= smoothstep(0., .1, arm - .3 * (1. - glyph.brightness)) * mix(.2, 1., edgeFade);
  intensity *= 1. - uLogoProgress * smoothstep(.1, .5, logo.z);
  float glow = uVisibleRatio * humBar * smoothstep(-.5, .8, 1. - radius) * (.6 * arm * arm + .03);
  glow = mix(glow, .55 * logo.z * logo.z + .5 * logo.y, uLogoProgress * smoothstep(0., .4, logo.z));

  // After a random delay, each logo cell steps through the ASCII codes and ends on its tile.
  float cellProgress = clamp(1.5 * uLogoProgress - .5 * hash12(cell), 0., 1.);
  if (logo.x > 0. && cellProgress > 0.) {
    float code = round(mix(min(glyph.slot, ASCII_SLOT_COUNT), ASCII_SLOT_COUNT + NUMBER_SIGN_SLOT, cellProgress));
    glyph.slot = cellProgress < 1. ? mod(code, ASCII_SLOT_COUNT) : FIRST_TILE_SLOT + round(255. * logo.x);
    intensity = mix(intensity, MAX_INTENSITY, cellProgress);
  }

  // At zero intensity, tube.frag.glsl skips the atlas read.
  intensity = glyph.slot == 0. ? 0. : max(intensity - MIN_INTENSITY, 0.);
  float atlasRow = floor(glyph.slot / SLOTS_PER_ROW);
  vec2 atlasCell = vec2(glyph.slot - atlasRow * SLOTS_PER_ROW, atlasRow);
  fragColor = vec4(atlasCell / 255., sqrt(vec2(intensity / MAX_INTENSITY, uGlow * glow)));
}
