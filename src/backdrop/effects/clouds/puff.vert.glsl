// Lighting and fog vary slowly over a puff, so they are computed per vertex. Requires puff.glsl.
uniform float uTexelsPerPixel; // sprite width in texels / drawing buffer width, > 0
uniform float uPreviousWeight; // weight of the previous atlas during a cross-fade, [0, 1]
uniform float uPreviousLodOffset; // log2 of the previous atlas's relative size, [-4, 1]

in vec3 position; // relative to the camera
in vec2 uv; // in the atlas
in vec4 puff; // x: center x relative to the camera; y: width, negative if mirrored; z: opacity; w: sun exposure

out vec2 vUv;
out vec3 vAmbient, vSun;
flat out vec3 vSky; // independent of the ray, to first order
flat out float vLightSide, vOpacity, vLod;
flat out vec2 vPrevious; // x: weight; y: LOD

void main() {
  vec2 ray = position.xy / position.z;
  Lighting lighting = computeLighting(ray, position.z, puff.w);
  vAmbient = lighting.ambient;
  vSky = lighting.sky;
  vSun = lighting.sun;
  vLightSide = getLightSide(puff.x, position.z, puff.y);
  vOpacity = puff.z;
  vLod = log2(uTexelsPerPixel * 2. * uTanHalfFov.x * position.z / abs(puff.y));
  vPrevious = vec2(uPreviousWeight, vLod + uPreviousLodOffset);
  vUv = uv;
  gl_Position = vec4(rayToNdc(ray), 0., 1.);
}
