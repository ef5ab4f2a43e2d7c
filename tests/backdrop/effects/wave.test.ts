import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import definition from '../../../src/backdrop/effects/wave/definition.ts'
import { createSceneHarness, computePsnr, SIX_WEEKS_SECONDS } from '../../support/scene-harness.ts'

let harness
beforeAll(async () => (harness = await createSceneHarness('wave')))
afterAll(() => harness.dispose())

test('covers the viewport for any size, displacement and rotation', async () => {
  const ranges = ['amplitude', 'frequency', 'spin', 'tilt', 'turn'].map((name) => {
    const { min, max } = definition.settings[name]
    return [name, fc.oneof(fc.constantFrom(min, max), fc.integer({ min, max }))]
  })
  const settingSets = fc.record({ ...Object.fromEntries(ranges), axis: fc.constantFrom('x', 'y', 'z') })
  const sizes = fc.constantFrom([256, 72], [160, 90], [65, 140])
  await fc.assert(
    fc.property(
      settingSets,
      sizes,
      fc.nat(1000),
      fc.constantFrom(-1, 1),
      (waveSettings, [width, height], time, pointerOffset) => {
        const settings = { ...waveSettings, from: '#ffffff', to: '#ffffff' }
        const frame = { disturbance: 1, pointer: { x: pointerOffset, y: pointerOffset } }
        harness.renderer.clear()
        const { data } = harness.renderFrame({ width, height, time, settings, frame })
        // A white surface is brighter than 100 even in a trough. The cleared canvas is 0.
        expect(data.every((value) => value > 100)).toBe(true)
      },
    ),
    { seed: 1, numRuns: 60 },
  )
})

test.each([
  [0, [160, 178], [160, 1]],
  [90, [1, 90], [318, 90]],
  [225, [318, 1], [1, 178]],
])('orients the gradient as CSS does at %i degrees', (direction, start, end) => {
  const { data } = harness.renderFrame({
    settings: { direction, amplitude: 0, from: '#ff0000', to: '#0000ff' },
  })
  const getRedMinusBlue = ([x, y]) => data[4 * (320 * y + x)] - data[4 * (320 * y + x) + 2]
  expect(getRedMinusBlue(start)).toBeGreaterThan(100)
  expect(getRedMinusBlue(end)).toBeLessThan(-100)
})

test.each(['x', 'y', 'z'])('rotates about %s at speed 0', (axis) => {
  const renderSpin = (spin, time) => harness.renderFrame({ time, settings: { axis, spin, speed: 0 } })
  expect(computePsnr(renderSpin(5, 0), renderSpin(5, 4))).toBeLessThan(35)
  expect(computePsnr(renderSpin(0, 0), renderSpin(0, 4))).toBe(Infinity)
})

test('moves by even steps between frames after six weeks', () => {
  const frames = [0, 1, 2, 3].map((frame) => harness.renderFrame({ time: SIX_WEEKS_SECONDS + frame / 60 }))
  const steps = [1, 2, 3].map((index) => computePsnr(frames[index], frames[index - 1]))
  expect(Math.min(...steps)).toBeGreaterThan(40)
  expect(Math.max(...steps) - Math.min(...steps)).toBeLessThan(1)
})
