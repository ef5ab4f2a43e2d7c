import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { AdaptiveQualityController } from '../../../src/backdrop/renderer/adaptive-quality.ts'

/** Runs a controller for `durationSeconds` against a GPU whose frames cost `getCostMs(level, seconds)`. */
function simulateGpu(getCostMs, durationSeconds, resolution = { best: 1, least: 0.5 }) {
  const controller = new AdaptiveQualityController(resolution)
  const changeTimes = []
  for (let seconds = 0; seconds < durationSeconds;) {
    const { level } = controller
    const costMs = getCostMs(level, seconds)
    controller.recordFrame(costMs)
    if (controller.level !== level) changeTimes.push(seconds)
    seconds += Math.max(1 / level.fps, costMs / 1000)
  }
  return { changeTimes, isTooSlow: controller.isTooSlow, ...controller.level }
}

const HALF_RESOLUTION = { best: 0.5, least: 0.25 }

test('keeps full resolution at 60 fps on a fast GPU', () => {
  expect(simulateGpu(() => 3, 60)).toEqual({ changeTimes: [], isTooSlow: false, fps: 60, scale: 1 })
})

test("rises to the screen's resolution within a second on a fast GPU, even if overhead dominates the cost", () => {
  const result = simulateGpu(({ scale }) => 5 + 2 * scale ** 2, 60, HALF_RESOLUTION)
  expect(result).toMatchObject({ fps: 60, scale: 1 })
  expect(Math.max(...result.changeTimes)).toBeLessThan(1)
})

test('settles between the starting and the full resolution if the GPU has only some capacity', () => {
  const result = simulateGpu(({ scale }) => 15 * scale ** 2, 600, HALF_RESOLUTION)
  expect(result).toMatchObject({ fps: 60, scale: 0.75 })
  expect(Math.max(...result.changeTimes)).toBeLessThan(10)
})

test('never tries full resolution on a GPU that cannot hold 60 fps', () => {
  const scales = new Set()
  simulateGpu(({ scale }) => (scales.add(scale), 100 * scale ** 2), 60, HALF_RESOLUTION)
  expect(Math.max(...scales)).toBe(0.5)
})

test("falls below the scene's minimum resolution as a last resort", () => {
  const result = simulateGpu(({ scale }) => 2000 * scale ** 2, 60, HALF_RESOLUTION)
  expect(result.scale).toBeLessThan(0.25)
  expect(result.isTooSlow).toBe(false)
})

test('declares a scene too slow within three frames if no level can sustain it', () => {
  expect(simulateGpu(({ scale }) => 5000 * scale ** 2, 15).isTooSlow).toBe(true)
})

test('ignores one slow frame', () => {
  expect(simulateGpu((_, seconds) => (seconds > 5 && seconds < 5.2 ? 300 : 3), 20).changeTimes).toEqual([])
})

test('restores the resolution after an expensive warm-up', () => {
  const getCostMs = ({ scale }, seconds) => 12 + (seconds < 3 ? 45 : 15) * scale ** 2
  expect(simulateGpu(getCostMs, 60)).toMatchObject({ fps: 20, scale: 1 })
})

test('restores the quality when a period of load ends', () => {
  expect(simulateGpu((_, seconds) => (seconds < 10 ? 120 : 3), 30)).toMatchObject({ fps: 60, scale: 1 })
})

test('settles on any GPU, and leaves it partly idle', async () => {
  const gpuArbitrary = fc.record({
    fixedMs: fc.integer({ min: 1, max: 40 }),
    fullScreenMs: fc.integer({ min: 0, max: 400 }),
    noise: fc.array(fc.double({ min: 0.88, max: 1.12, noNaN: true }), { minLength: 7, maxLength: 97 }),
    resolution: fc.constantFrom(undefined, HALF_RESOLUTION),
  })
  const property = fc.property(gpuArbitrary, ({ fixedMs, fullScreenMs, noise, resolution }) => {
    const getMeanCostMs = ({ scale }) => fixedMs + fullScreenMs * scale ** 2
    const getCostMs = (level, seconds) => getMeanCostMs(level) * noise[Math.floor(seconds) % noise.length]
    const result = simulateGpu(getCostMs, 300, resolution)
    expect((getMeanCostMs(result) * result.fps) / 1000).toBeLessThan(0.72)
    expect(result.changeTimes.filter((seconds) => seconds > 120).length).toBeLessThanOrEqual(1)
  })
  await fc.assert(property, { seed: 1, numRuns: 150 })
})

test('backs off from a level that looks affordable but overloads the GPU', () => {
  const { changeTimes } = simulateGpu(({ fps }) => (fps > 30 ? 14 : 5), 3600)
  expect(changeTimes.filter((seconds) => seconds > 600).length).toBeLessThanOrEqual(2)
})
