// One thin quad around the core of each light. Requires light.glsl.
in vec3 position; // xy: corner in core radii, before the tail is stretched; z: light index

out vec2 vOffset; // from the head
out vec2 vNoiseUv;
out float vTailFade; // 0 at the end of the quad, so that it leaves no edge in the tail
flat out vec4 vLight;
flat out vec3 vLightColor;
// Uniforms as flat varyings, which software WebGL reads faster.
flat out float vPixelSize, vFlicker, vTaper;

void main() {
  vLight = uLights[int(position.z)];
  vLightColor = uLightColors[int(position.z)];
  vOffset = CORE_RADIUS * vec2(max(position.x, position.x / uTaper), position.y);
  vec2 point = vLight.xy + vOffset;
  vNoiseUv = getTaperNoiseUv(point);
  vTaper = uTaper;
  vTailFade = position.x < 0. ? 4. : 0.;
  vPixelSize = uPixelSize;
  vFlicker = uFlicker;
  gl_Position = vec4(flowToNdc(point), 0., 1.);
}
