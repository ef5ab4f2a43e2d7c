import * as fc from 'fast-check'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { getLightState } from '../../../src/backdrop/effects/streaks/light-field.ts'
import { createSceneHarness, computePsnr, SIX_WEEKS_SECONDS } from '../../support/scene-harness.ts'
import { createReferenceStreaks } from './streaks-reference.ts'

let harness, reference
beforeAll(async () => {
  harness = await createSceneHarness('streaks')
  reference = await createSceneHarness('streaks', createReferenceStreaks)
})
afterAll(() => {
  harness.dispose()
  reference.dispose()
})

const getMaxError = (a, b) =>
  a.data.reduce((max, value, index) => Math.max(max, Math.abs(value - b.data[index])), 0)

test.for([
  { preset: 'midnight', width: 1280, height: 720, time: 8 },
  { preset: 'ember', width: 390, height: 844, time: 100 },
  { preset: 'aurora', width: 1280, height: 360, time: SIX_WEEKS_SECONDS },
  {
    preset: 'classic',
    width: 480,
    height: 360,
    time: 31,
    settings: { count: 96, brightness: 2, flicker: 1 },
  },
])('$preset at $width×$height matches the reference renderer', async (options, { annotate }) => {
  const images = [harness.renderFrame(options), reference.renderFrame(options)]
  await annotate(`${computePsnr(...images).toFixed(1)} dB, max error ${getMaxError(...images)}`)
  expect(computePsnr(...images)).toBeGreaterThan(38)
  // The cores have too few pixels to affect the PSNR, so an oversized or missing core is detected here.
  expect(getMaxError(...images)).toBeLessThan(40)
})

test('moves by even steps between frames after six weeks', () => {
  const frames = [0, 1, 2, 3].map((index) => harness.renderFrame({ time: SIX_WEEKS_SECONDS + index / 144 }))
  const steps = frames.slice(1).map((frame, index) => computePsnr(frame, frames[index]))
  expect(Math.min(...steps)).toBeGreaterThan(35)
  expect(Math.max(...steps) - Math.min(...steps)).toBeLessThan(2)
})

test('respawns a light only while it is invisible', async () => {
  const [indices, startTimes] = [fc.nat(95), fc.nat(SIX_WEEKS_SECONDS)]
  const property = fc.property(indices, startTimes, (index, time) => {
    const states = Array.from({ length: 14 * 60 }, (_, frame) => getLightState(index, time + frame / 60))
    const respawnIndex = states.findIndex(({ normalizedY }) => normalizedY !== states[0].normalizedY)
    expect(states[respawnIndex - 1].intensity + states[respawnIndex].intensity).toBeLessThan(1 / 1000)
  })
  await fc.assert(property, { seed: 1, numRuns: 40 })
})

test.for([
  [32, 9],
  [9, 20],
])('distributes lights over the length of a %i:%i viewport', ([aspectX, aspectY]) => {
  const [width, height] = [20 * aspectX, 20 * aspectY]
  const litBins = new Set()
  for (const time of [5, 15, 25, 35]) {
    const { data } = harness.renderFrame({ width, height, time })
    for (let index = 0; index < width * height; index++)
      if (data[4 * index + 2] > 200)
        litBins.add(Math.floor(5 * (aspectX > aspectY ? (index % width) / width : index / width / height)))
  }
  expect(litBins.size).toBe(5)
})

test('renders the sky in the configured color', () => {
  const { data } = harness.renderFrame({ settings: { sky: '#1e4877', wash: 0, brightness: 0 } })
  for (const [channel, byte] of [0x1e, 0x48, 0x77].entries())
    expect(Math.abs(data[channel] - byte)).toBeLessThanOrEqual(1)
})
