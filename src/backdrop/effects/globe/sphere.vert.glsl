uniform vec3 uOceanColor;      // gamma 2
uniform vec3 uAtmosphereColor; // gamma 2
uniform vec3 uSkyColor;        // gamma 2
uniform float uGlowGain;       // 1 at rest

in vec3 position;
out vec3 vPosition; // xy: view space; z: strength of the atmosphere, which is highest toward the light
flat out vec4 vOcean; // a: uPixelRadius
flat out vec3 vAtmosphereColor;
flat out vec3 vSkyColor;

void main() {
  vec2 viewPosition = (position.xy - uCenter) / uRadius;
  vPosition = vec3(viewPosition, uGlowGain * (.56 + .5 * dot(viewPosition, LIGHT_DIRECTION.xy)));
  vOcean = vec4(uOceanColor, uPixelRadius);
  vAtmosphereColor = uAtmosphereColor;
  vSkyColor = uSkyColor;
  gl_Position = vec4(position.xy, 0., 1.);
}
