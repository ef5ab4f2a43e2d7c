import { expect, test } from 'vitest'
import { Clock } from '../../../src/backdrop/renderer/clock.ts'

/** Advances a clock whose `speed` is 2 for `seconds` at `hertz`, after calling `setUp` on it. */
function runClock(hertz, seconds, setUp = () => {}) {
  const clock = new Clock()
  clock.setRates({ speed: 2 })
  setUp(clock)
  for (let step = 0; step < hertz * seconds; step++) clock.advance(1 / hertz)
  return clock
}

test.each([30, 60, 144])('produces the same frame for the same time at %i Hz', (hertz) => {
  const { frame } = runClock(hertz, 1, (clock) => clock.setPointer({ x: 1, y: 0 }))
  expect(frame.phases).toEqual({ speed: expect.closeTo(2, 9) })
  expect(frame.pointer.x).toBeCloseTo(1 - Math.exp(-1 / 0.45), 9)
})

test('keeps a phase continuous when its rate changes', () => {
  const clock = runClock(60, 100)
  clock.setRates({ speed: 4 })
  clock.advance(0.01)
  expect(clock.frame.phases.speed).toBeCloseTo(200.04, 6)
})

test('stays precise after six weeks', () => {
  const startSeconds = 42 * 86_400
  const { frame } = runClock(60, 1, (clock) => clock.seek(startSeconds))
  expect(frame.phases.speed - 2 * startSeconds).toBeCloseTo(2, 6)
})

test('raises the disturbance briefly after a failure, and the rates after a success', () => {
  expect(runClock(60, 0.2, (clock) => clock.startSignal('failure')).frame.disturbance).toBeGreaterThan(0.9)
  expect(runClock(60, 1, (clock) => clock.startSignal('failure')).frame.disturbance).toBe(0)
  expect(runClock(60, 1, (clock) => clock.startSignal('success')).frame.phases.speed).toBeGreaterThan(6)
})

test('keeps the last four taps with their ages', () => {
  const { frame } = runClock(10, 1, (clock) => [1, 2, 3, 4, 5, 6].forEach((x) => clock.addTap({ x, y: 0 })))
  expect(frame.taps).toEqual([3, 4, 5, 6].map((x) => ({ x, y: 0, age: expect.closeTo(1, 9) })))
})
