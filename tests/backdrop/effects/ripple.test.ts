import { afterAll, beforeAll, expect, test } from 'vitest'
import {
  createSceneHarness,
  computePsnr,
  resizeImage,
  SIX_WEEKS_SECONDS,
} from '../../support/scene-harness.ts'

const FLAT = { tilt: 0, turn: 0, grid: false }

let harness
beforeAll(async () => (harness = await createSceneHarness('ripple')))
afterAll(() => harness.dispose())

/** Returns the x of each ring's outer edge, along the getRow from the center to the right. */
function findRingEdges({ data, width, height }) {
  const getBlue = (x) => data[4 * ((height / 2) * width + x) + 2]
  const isFalling = (x) => getBlue(x + 2) < 0.6 * getBlue(x)
  return Array.from({ length: width / 2 - 4 }, (_, index) => width / 2 + index).filter(
    (x) => isFalling(x) && !isFalling(x - 1),
  )
}

test('doubles the ring count with the frequency, and moves the rings outward', () => {
  const getEdges = (frequency, time) =>
    findRingEdges(harness.renderFrame({ width: 640, height: 360, time, settings: { ...FLAT, frequency } }))
  const getSpacing = (positions) => positions.at(-1) - positions.at(-2)
  expect(getSpacing(getEdges(10, 8)) / getSpacing(getEdges(20, 8))).toBeCloseTo(2, 0)
  expect(getEdges(10, 8.4)[1] - getEdges(10, 8)[1]).toBeCloseTo(0.12 * getSpacing(getEdges(10, 8)), -0.5)
})

test('anti-aliases the ring boundary', () => {
  const [before, after] = [8, 8.004].map((time) => harness.renderFrame({ time, settings: FLAT }).data)
  const differences = before.map((value, index) => Math.abs(value - after[index]))
  // The rings have moved by 1/30 pixel. An aliased edge would flip some pixels from lit to dark.
  expect(differences.reduce((max, step) => Math.max(max, step))).toSatisfy((max) => max > 2 && max < 50)
})

test('renders the same image at any pixel ratio and after six weeks', () => {
  const highDensity = harness.renderFrame({ width: 640, height: 360, pixelRatio: 2 })
  expect(
    computePsnr(resizeImage(highDensity, 640, 360), harness.renderFrame({ width: 640, height: 360 })),
  ).toBeGreaterThan(30)
  expect(
    computePsnr(
      harness.renderFrame({ time: SIX_WEEKS_SECONDS + 1 / 60 }),
      harness.renderFrame({ time: 1 / 60 }),
    ),
  ).toBeGreaterThan(60)
})

test.each([0, 58])('emits a ring from the position of a tap at tilt %i', (tilt) => {
  const renderTaps = (taps) => harness.renderFrame({ settings: { tilt }, frame: { taps } })
  const baseline = renderTaps([])
  function measureChange(age) {
    const { data, width } = renderTaps([{ x: -0.5, y: -0.4, age }])
    const pixels = [...Array(data.length / 4).keys()].filter(
      (index) => data[4 * index + 1] - baseline.data[4 * index + 1] > 12,
    )
    const getMean = (getValue) => pixels.reduce((sum, index) => sum + getValue(index), 0) / pixels.length
    return {
      count: pixels.length,
      x: getMean((index) => index % width),
      y: getMean((index) => index / width),
    }
  }
  const early = measureChange(0.08)
  expect(Math.hypot(early.x - 80, early.y - 126)).toBeLessThan(3)
  expect(measureChange(0.4).count).toBeGreaterThan(3 * early.count)
  expect(measureChange(3).count).toBe(0)
})

test('centers the rings above the card on a phone', () => {
  const phone = { width: 130, height: 280, settings: FLAT }
  const occludedRect = { x: 4, y: 110, width: 122, height: 160 }
  const { data } = harness.renderFrame({ ...phone, occludedRect })
  // Untilted rings are symmetric about their center, at y = 63.
  const getRow = (y) => ({ width: 130, height: 1, data: data.slice(4 * 130 * y, 4 * 130 * (y + 1)) })
  expect(computePsnr(getRow(63 - 21), getRow(63 + 20))).toBeGreaterThan(35)
})
