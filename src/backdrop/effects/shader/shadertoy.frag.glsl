// The Shadertoy inputs, followed by the user's source. Other names start with `foyer`, to avoid collisions.
uniform vec3 iResolution; // drawing buffer size in pixels; z is 1
uniform float iTime;      // seconds, [0, 2000 pi)
uniform vec4 iMouse;      // xy: pointer; zw: last click, negated; in pixels
uniform sampler2D iChannel0;
uniform vec3 iChannelResolution[4];
uniform vec3 iBrandColor; // display space
uniform float foyerShakeOffset; // pixels

// Derived from iTime, so that a frame remains a function of time.
#define iFrameRate 60.
#define iTimeDelta (1. / iFrameRate)
#define iFrame int(iTime * iFrameRate)

out vec4 foyerFragColor;

void mainImage(out vec4 fragColor, in vec2 fragCoord);

void main() {
  vec4 color = vec4(0.);
  mainImage(color, gl_FragCoord.xy + vec2(foyerShakeOffset, 0.));
  float dither = (fract(dot(gl_FragCoord.xy, vec2(.7548776662, .5698402910))) - .5) / 256.;
  foyerFragColor = vec4(color.rgb + dither, 1.);
}
