import { Color } from 'three'
import { expect, test } from 'vitest'
import { createRenderer } from '../../../src/backdrop/renderer/create-renderer.ts'
import { Pass } from '../../../src/backdrop/renderer/pass.ts'
import { createSeededRandom } from '../../../src/backdrop/renderer/random.ts'
import { readFramePixels } from '../../support/scene-harness.ts'

test('reproduces a hex color exactly through a shader', () => {
  const renderer = createRenderer(new OffscreenCanvas(8, 8))
  const pass = new Pass(renderer, {
    uniforms: { uColor: { value: new Color('#1e4877') } },
    fragmentShader: `#include <display>
      uniform vec3 uColor;
      out vec4 fragColor;
      void main() { fragColor = vec4(linearToSrgb(uColor), 1.); }`,
  })
  pass.draw()
  expect([...readFramePixels(renderer).data.slice(-4)]).toEqual([0x1e, 0x48, 0x77, 255])
})

test('creates seeded generators that are deterministic and independent', () => {
  const expected = Array.from({ length: 5 }, createSeededRandom(7))
  const [first, second] = [createSeededRandom(7), createSeededRandom(8)]
  expect(expected.map(() => (second(), first()))).toEqual(expected)
  expect(new Set(expected).size).toBe(5)
})
