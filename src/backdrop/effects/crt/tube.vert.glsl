// Passes uniforms on as flat varyings. Software WebGL reloads a uniform for every 2x2 pixels, which would cost
// more than the rest of the fragment shader. gl_FragCoord implies such loads too.
uniform vec2 uResolution; // drawing buffer size in pixels
uniform vec2 uGridSize; // columns and rows
uniform vec2 uAtlasGridSize; // columns and rows of slots
uniform vec2 uSlotSize; // texels
uniform vec3 uScreenColor; // gamma 2, [0, 1]
uniform vec3 uGlowColor; // gamma 2, [0, 1]
uniform vec3 uPhosphorColor; // gamma 2, [0, 1]
uniform vec4 uBarrelDistortion; // xy: linear coefficients, about 0.5; zw: cubic coefficients, [0, 0.05]
uniform float uChromaticAberration; // fraction of the width, [0, 0.007]
uniform float uLogoProgress; // [0, 1]
uniform vec2 uScanlines; // x: lines per pixel, (0, 1/3]; y: strength, [0, 2]
uniform vec2 uMediaScale; // visible fraction of the media on each axis, (0, 1]

in vec3 position;

out vec2 vPosition; // [-1, 1], y down
out vec2 vPhases; // of the scanlines and of the dither noise
flat out vec4 vBarrelDistortion; // in cells
flat out vec4 vGrid; // xy: center in cells; zw: cell size in UV
flat out vec4 vSlotTransform; // position in a cell to atlas UV; xy: scale; zw: offset
flat out vec3 vScreenColor, vGlowColor, vPhosphorColor;
flat out vec2 vSlotStride, vMediaScale;
flat out float vScanlineStrength, vChromaticAberration, vLogoProgress;

void main() {
  vPosition = vec2(position.x, -position.y);
  vec2 pixel = (position.xy * .5 + .5) * uResolution;
  vPhases = vec2(pixel.y * uScanlines.x, dot(pixel, vec2(.7548776662, .5698402910)));
  vScanlineStrength = uScanlines.y;
  vBarrelDistortion = uBarrelDistortion * uGridSize.xyxy;
  vGrid = vec4(.5 * uGridSize, 1. / uGridSize);
  vSlotStride = 255. / uAtlasGridSize;
  // Inset by half a texel, so that filtering does not read adjacent slots.
  vSlotTransform = vec4(uSlotSize - 1., .5, .5) / (uAtlasGridSize * uSlotSize).xyxy;
  vScreenColor = uScreenColor;
  vGlowColor = uGlowColor;
  vPhosphorColor = uPhosphorColor;
  vChromaticAberration = uChromaticAberration * uGridSize.x;
  vLogoProgress = uLogoProgress;
  vMediaScale = uMediaScale;
  gl_Position = vec4(position.xy, 0., 1.);
}
