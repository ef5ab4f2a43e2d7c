// Covers the viewport with bands parallel to the tails, and culls the lights per band. Requires light.glsl.
in vec3 position; // xy: corner of a band, [-1, 1]; z: band index

out vec2 vPoint;
flat out ivec2 vLightRange; // start index, exclusive end index

float getBandStartY(int bandIndex) {
  return length(uHalfExtent) * (2. * float(bandIndex) / float(BAND_COUNT) - 1.);
}

void main() {
  int bandIndex = int(position.z);
  vec2 bounds = vec2(getBandStartY(bandIndex) - CUTOFF_RADIUS, getBandStartY(bandIndex + 1) + CUTOFF_RADIUS);
  // uLights is sorted by y, so the number of lights below a bound is an index.
  vLightRange = ivec2(0);
  for (int index = 0; index < uLightCount; index++) vLightRange += ivec2(lessThan(uLights[index].yy, bounds));
  vPoint = vec2(length(uHalfExtent) * position.x, getBandStartY(bandIndex + int(position.y > 0.)));
  gl_Position = vec4(flowToNdc(vPoint), 0., 1.);
}
