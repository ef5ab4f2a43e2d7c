// Requires puff.glsl.
uniform sampler2D uAtlas; // see createSpriteBaker
uniform sampler2D uPreviousAtlas;

in vec2 vUv;
in vec3 vAmbient, vSun;
flat in vec3 vSky;
flat in float vLightSide, vOpacity, vLod;
flat in vec2 vPrevious;

out vec4 fragColor;

void main() {
  vec4 texel = textureLod(uAtlas, vUv, vLod);
#ifdef IS_FADING
  texel = mix(texel, textureLod(uPreviousAtlas, vUv, vPrevious.y), vPrevious.x);
#endif
  fragColor = vec4(applyLighting(Lighting(vAmbient, vSky, vSun), texel, vLightSide), texel.a * vOpacity);
}
