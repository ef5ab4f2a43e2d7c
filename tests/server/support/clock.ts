import { onTestFinished, vi } from 'vitest'

/** Moves `Date` by `offsetMs`, which may be negative, until the test ends. Timers are not affected. */
export function shiftClock(offsetMs) {
  vi.setSystemTime(Date.now() + offsetMs)
  onTestFinished(() => vi.useRealTimers())
}
