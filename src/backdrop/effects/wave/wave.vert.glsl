// A projected grid: screen-space vertices are unprojected onto the plane and displaced, so the mesh covers any
// viewport with no triangle outside it. Low-frequency terms are computed here. The normal is computed per
// fragment, which keeps it smooth on a coarse mesh.
uniform mat3 uScreenToPlane; // NDC to homogeneous plane coordinates
uniform mat3 uPlaneToScreen; // inverse of uScreenToPlane
uniform mat3 uPlaneToView; // rotation from plane space to view space
uniform vec3 uHeightAxis; // homogeneous screen offset per unit of height
uniform vec2 uResolution; // drawing buffer size in pixels
uniform vec3 uStartColor; // gamma 2, [0, 1]
uniform vec3 uEndColor; // gamma 2, [0, 1]
uniform vec2 uGradientDirection; // L1 norm 1
uniform float uAmplitude; // [0, 2.45]
uniform float uFrequency; // [2, 30]
uniform vec4 uPhases; // radians, (-2 pi, 2 pi); xy: the two waves; zw: the two domain warps

in vec3 position;

out vec2 vPixel;
out vec2 vPlanePosition;
out vec2 vWavePhases; // primary and secondary wave
out vec4 vMaxSlopes; // xy: primary wave; zw: secondary wave
out float vSpecularNormalY; // the normal's y at which the specular term peaks
out float vGradientPosition;
flat out vec3 vStartColor, vEndColor;

// The grid extends beyond the viewport, so that displaced border vertices rarely need clamping.
const float OVERSCAN = 1.12;
// Below 1: displacement is smaller than the normals imply, which limits self-occlusion.
const float DISPLACEMENT_SCALE = .8;
// Above this frequency the mesh undersamples the wave, so displacement decreases and only shading remains.
const float MAX_DISPLACED_FREQUENCY = 12.;
// Wave vectors at a frequency of 1.
const vec2 PRIMARY_WAVE = vec2(.05, .72), SECONDARY_WAVE = vec2(-.3, 1.13);
const vec2 COARSE_WARP = vec2(.19, .07), FINE_WARP = vec2(.3, -.17);
// The phase offset that the coarse and the fine warp add to each wave.
const vec2 PRIMARY_WARP_WEIGHTS = vec2(2.1, .7), SECONDARY_WARP_WEIGHTS = vec2(3.4, .5);

void main() {
  vec3 projected = uScreenToPlane * vec3(position.xy * OVERSCAN, 1.);
  vPlanePosition = projected.xy / projected.z;
  vec2 point = vPlanePosition * uFrequency;

  vec2 warpPhases = vec2(dot(point, COARSE_WARP), dot(point, FINE_WARP)) + uPhases.zw;
  vec2 warp = sin(warpPhases), warpDerivative = cos(warpPhases);
  vWavePhases = uPhases.xy + vec2(
    dot(point, PRIMARY_WAVE) + dot(warp, PRIMARY_WARP_WEIGHTS),
    dot(point, SECONDARY_WAVE) + dot(warp, SECONDARY_WARP_WEIGHTS));
  mat2 warpJacobian = mat2(COARSE_WARP * warpDerivative.x, FINE_WARP * warpDerivative.y);
  // Amplitude varies along each crest, as in draped fabric.
  vec2 amplitudes = uAmplitude * vec2(.85 + .2 * warpDerivative.y, .22 + .14 * warpDerivative.x);
  vMaxSlopes = amplitudes.xxyy * vec4(
    PRIMARY_WAVE + warpJacobian * PRIMARY_WARP_WEIGHTS,
    SECONDARY_WAVE + warpJacobian * SECONDARY_WARP_WEIGHTS);

  float heightScale = DISPLACEMENT_SCALE / (uFrequency * max(uAmplitude, 1.) * max(uFrequency / MAX_DISPLACED_FREQUENCY, 1.));
  vec3 displaced = uPlaneToScreen * vec3(vPlanePosition, 1.) + uHeightAxis * heightScale * amplitudes.x * sin(vWavePhases.x);
  vec2 ndc = displaced.xy / displaced.z;
  // Clamps border vertices to the outside of the viewport.
  ndc = mix(ndc, position.xy * max(ndc * position.xy, 1.), step(.999, abs(position.xy)));

  vSpecularNormalY = .12 + .3 * (normalize(vec3(-.4 * ndc, 1.)) * uPlaneToView).y;
  vGradientPosition = .5 + .5 * dot(position.xy * OVERSCAN, uGradientDirection);
  vPixel = (ndc * .5 + .5) * uResolution;
  vStartColor = uStartColor;
  vEndColor = uEndColor;
  gl_Position = vec4(ndc, 0., 1.);
}
