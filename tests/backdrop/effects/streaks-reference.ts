import { createLightField, MAX_LIGHTS } from '../../../src/backdrop/effects/streaks/light-field.ts'
import lightChunk from '../../../src/backdrop/effects/streaks/light.glsl?raw'
import { Pass } from '../../../src/backdrop/renderer/pass.ts'

const FRAGMENT_SHADER = `
  in vec2 vUv;
  out vec4 fragColor;
  void main() {
    vec2 point = (2. * vUv - 1.) * uHalfExtent * mat2(uTailDirection, -uTailDirection.y, uTailDirection.x);
    float taper = getTaper(point);
    vec3 radiance = vec3(0.);
    for (int index = 0; index < uLightCount; index++) {
      vec2 offset = point - uLights[index].xy;
      float distanceSquared = getDistanceSquared(offset, taper);
      float shimmer = getShimmer(offset, uLights[index], distanceSquared, uFlicker);
      radiance += uLightColors[index] * getFalloff(distanceSquared, uPixelSize) * shimmer;
    }
    fragColor = vec4(blendOverSky(applyToneMapping(radiance), point), 1.);
  }`

/** Unoptimized streaks: every light with its shimmer is summed at every pixel, and tone mapped once. */
export function createReferenceStreaks(renderer) {
  const lightField = createLightField()
  const pass = new Pass(renderer, {
    defines: { MAX_LIGHTS },
    uniforms: lightField.uniforms,
    fragmentShader: lightChunk + FRAGMENT_SHADER,
  })
  return {
    resolution: { best: 1, least: 1 },
    configure: lightField.configure,
    draw(frame) {
      lightField.update(frame)
      pass.draw()
    },
    dispose: () => [pass, lightField].forEach((resource) => resource.dispose()),
  }
}
