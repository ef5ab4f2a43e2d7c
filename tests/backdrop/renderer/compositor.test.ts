import { Vector3 } from 'three'
import { expect, test } from 'vitest'
import { Compositor } from '../../../src/backdrop/renderer/compositor.ts'
import { createRenderer } from '../../../src/backdrop/renderer/create-renderer.ts'
import { Pass } from '../../../src/backdrop/renderer/pass.ts'
import { readFramePixels } from '../../support/scene-harness.ts'

const LAYOUT = { width: 40, height: 20, pixelRatio: 2 }
const SETTINGS = {}

function createSolidScene(renderer, ...rgb) {
  const pass = new Pass(renderer, {
    uniforms: { uColor: { value: new Vector3(...rgb) } },
    fragmentShader: 'uniform vec3 uColor; out vec4 fragColor; void main() { fragColor = vec4(uColor, 1.); }',
  })
  const viewports = []
  return { viewports, configure: (_, viewport) => viewports.push(viewport), draw: () => pass.draw() }
}

test('cross-fades between scenes of different resolutions, and then frees the copy', () => {
  const renderer = createRenderer(new OffscreenCanvas(1, 1))
  const compositor = new Compositor(renderer)
  const [redScene, blueScene] = [createSolidScene(renderer, 1, 0, 0), createSolidScene(renderer, 0, 0, 1)]
  compositor.configure(redScene, SETTINGS, LAYOUT, 1)
  compositor.draw(redScene, {})
  compositor.startFade()

  function readColorAfter(deltaSeconds) {
    compositor.advanceFade(deltaSeconds)
    compositor.configure(blueScene, SETTINGS, LAYOUT, 0.5)
    compositor.draw(blueScene, {})
    return [...readFramePixels(renderer).data.slice(0, 3)]
  }
  expect(readColorAfter(0)).toEqual([255, 0, 0])
  expect(readColorAfter(0.35)).toEqual([expect.closeTo(128, -0.5), 0, expect.closeTo(128, -0.5)])
  expect(readColorAfter(0.4)).toEqual([0, 0, 255])
  expect(renderer.info.memory.textures).toBe(0)
  expect(blueScene.viewports).toEqual([{ ...LAYOUT, pixelWidth: 40, pixelHeight: 20 }])
})
