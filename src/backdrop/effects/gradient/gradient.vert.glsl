// The color field is smooth, so it is evaluated per vertex. Only the edge of the fold is resolved per pixel.
uniform vec3 uColors[COLOR_COUNT];  // gamma 2
uniform vec2 uCenters[COLOR_COUNT]; // NDC
uniform vec2 uHalfExtent;           // half the viewport, scaled to an area of 4
uniform vec4 uWavePhases;           // radians, [0, 2 pi)
uniform float uDistortion;          // [0, 1.5]
uniform float uFoldStrength;        // [0, 1]

in vec3 position;
out vec3 vColor;     // display space
out vec3 vFoldDelta; // added to vColor below the fold
out vec2 vFold;      // signed distance below the fold, and the width of its edge

// Returns the colors weighted by their distance from `point`.
vec3 sampleField(vec2 point) {
  vec4 sum = vec4(0.);
  for (int index = 0; index < COLOR_COUNT; index++) {
    vec2 offset = point - uCenters[index] * uHalfExtent;
    sum += vec4(uColors[index], 1.) * pow(dot(offset, offset) + .55, -3.);
  }
  return sum.rgb / sum.a;
}

void main() {
  vec2 point = position.xy * uHalfExtent;
  point += .55 * uDistortion * sin(1.7 * point.yx + uWavePhases.xy);
  point += .26 * uDistortion * sin(2.6 * point.yx + 1.1 * point + uWavePhases.zw);

  float depth = .5 * point.x - point.y + .22 * sin(1.5 * point.x + uWavePhases.z) - .1;
  // The edge is sharp along part of its length, and dissolves along the rest.
  float softness = .5 + .5 * sin(1.1 * point.x + .6 * point.y + uWavePhases.y);
  vFold = vec2(depth, .012 + .6 * softness * softness * softness);

  // Below the fold the field is displaced, as if one layer slid under another.
  float proximity = uFoldStrength * exp(-2.2 * depth * depth);
  vColor = sqrt(sampleField(point - .22 * proximity * vec2(.6, -.8)));
  vFoldDelta = sqrt(sampleField(point + .62 * proximity * vec2(.9, -.5))) - vColor;
  gl_Position = vec4(position.xy, 0., 1.);
}
