import { describe, expect, test } from 'vitest'
import { FramePacer } from '../../../src/backdrop/renderer/frame-loop.ts'

/** Simulates 10 s of a screen. Returns the number of refreshes between frames, after the first second. */
function simulateScreen(refreshRate, targetFps, { roundTime = (ms) => ms, isMissed = () => false } = {}) {
  const pacer = new FramePacer()
  const frameIndexes = []
  for (let index = 0; index < 10 * refreshRate; index++) {
    const isDrawn = !isMissed(index) && pacer.isFrameDue(roundTime((1000 * index) / refreshRate), targetFps)
    if (isDrawn && index > refreshRate) frameIndexes.push(index)
  }
  return frameIndexes.slice(1).map((index, previous) => index - frameIndexes[previous])
}

describe.each([
  ['exact timestamps', undefined],
  ['timestamps rounded to 1 ms', Math.floor],
])('with %s', (_, roundTime) => {
  test.each([
    [60, 60, 1],
    [59.94, 60, 1],
    [75, 60, 1],
    [90, 60, 1],
    [120, 60, 2],
    [144, 60, 2],
    [165, 60, 2],
    [240, 60, 4],
    [60, 20, 3],
    [75, 20, 3],
    [90, 30, 3],
    [144, 20, 7],
    [165, 30, 5],
    [144, Infinity, 1],
  ])(
    'a %d Hz screen with a target of %d fps draws on every %d refreshes',
    (refreshRate, targetFps, divisor) => {
      expect(new Set(simulateScreen(refreshRate, targetFps, { roundTime }))).toEqual(new Set([divisor]))
    },
  )
})

test('holds the average frame rate when refreshes are missed', () => {
  const steps = simulateScreen(60, 20, { isMissed: (index) => index % 7 === 0 })
  expect(steps.reduce((sum, step) => sum + step) / steps.length).toBeCloseTo(3, 1)
})
