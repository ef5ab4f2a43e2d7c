uniform vec3 uGlowColor;   // display space
uniform vec3 uGroundColor; // display space

in vec3 position;
out vec2 vOffset; // from the center of the glow, 1 at its edge
flat out vec3 vGlowDelta;
flat out vec3 vGroundColor;

void main() {
  vOffset = (position.xy - vec2(-.3, .4)) / 1.9;
  vGlowDelta = uGlowColor - uGroundColor;
  vGroundColor = uGroundColor;
  gl_Position = vec4(position.xy, 0., 1.);
}
