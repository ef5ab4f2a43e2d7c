#include <display>

in vec2 vRingCoord, vGridCoord;
in vec2 vPixel;
in float vPixelsPerRing;
in vec2 vPixelsPerCell;
in vec3 vRingColor;
in float vGridIntensity;
flat in vec3 vGroundColor, vSheenColor;
flat in float vPhase, vPower;

out vec4 fragColor;

// Approximates pow(x, exponent) on [0, 1] at a third of the cost, with the same end points and slope at 1.
float approximatePow(float x, float exponent) {
  float root = x / (x + .5 * exponent * (1. - x));
  return root * root;
}

#ifdef HAS_TAPS
uniform vec4 uTaps[MAX_TAPS]; // xy: center on the plane; z: radius, [0, 1.3]; w: intensity, [0, 1]
uniform int uTapCount; // [1, MAX_TAPS]

const float TAP_TRAIL_WIDTH = .2;

float sumTapRings() {
  float sum = 0., pixelsPerUnit = GRID_FREQUENCY * min(vPixelsPerCell.x, vPixelsPerCell.y);
  for (int index = 0; index < uTapCount; index++) {
    vec4 tap = uTaps[index];
    float depth = tap.z - distance(vGridCoord / GRID_FREQUENCY, tap.xy);
    float trail = clamp(1. - depth / TAP_TRAIL_WIDTH, 0., 1.);
    sum += tap.w * clamp(depth * pixelsPerUnit, 0., 1.) * trail * trail * trail;
  }
  return min(sum, 1.);
}
#endif

void main() {
  // The profile rises outward to a thin highlight, then falls to 0 over one pixel for anti-aliasing.
  float ramp = fract(length(vRingCoord) - vPhase);
  float edgeDistance = (1. - ramp) * vPixelsPerRing;
  float ring = (approximatePow(ramp, vPower) + max(1.3 - .4 * edgeDistance, 0.)) * min(edgeDistance, 1.);

  vec2 lineDistance = abs(fract(vGridCoord) - .5) * vPixelsPerCell;
  float grid = vGridIntensity * max(1. - min(lineDistance.x, lineDistance.y), 0.);

  vec3 color = vGroundColor + vRingColor * (.022 + 1.2 * ring + grid * (.16 + ring));
#ifdef HAS_TAPS
  color = mix(color, vSheenColor, sumTapRings());
#endif
  fragColor = vec4(sqrt(max(color, 0.)) + getDither(vPixel), 1.);
}
