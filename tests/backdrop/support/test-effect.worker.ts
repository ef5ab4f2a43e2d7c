import { Color } from 'three'
import { markUserSource, Pass } from '../../../src/backdrop/renderer/index.ts'
import { startRenderer } from '../../../src/backdrop/renderer/start-renderer.ts'

const PREAMBLE = `uniform vec3 uColor;
out vec4 fragColor;
vec3 getColor();
void main() { fragColor = vec4(getColor(), 1.); }`

/** Draws black until `refine` has been called three times since the last `configure`. */
function createScene(renderer) {
  const uniforms = { uColor: { value: new Color() } }
  let pass, color, remainingStepCount
  return {
    resolution: { best: 0.5, least: 0.25 },
    configure(settings) {
      pass?.dispose()
      pass = new Pass(renderer, { uniforms, fragmentShader: PREAMBLE + markUserSource(settings.source) })
      color = settings.color
      remainingStepCount = 3
    },
    refine: () => --remainingStepCount <= 0,
    draw() {
      uniforms.uColor.value.set(remainingStepCount > 0 ? '#000000' : color)
      pass.draw()
    },
    dispose: () => pass?.dispose(),
  }
}

startRenderer(async () => createScene)
