const DEFAULT_REFRESH_RATE = 60

/** The refresh rate is estimated from this many intervals between animation frames. */
const MIN_SAMPLE_COUNT = 5
const MAX_SAMPLE_COUNT = 60

/** A frame rate may fall short of its target by this factor, so that a 59.94 Hz screen counts as 60 Hz. */
const TARGET_TOLERANCE = 0.975

/** After a longer gap, such as system sleep, the animation resumes where it stopped. */
const MAX_STEP_MS = 1100

/** Returns the number of refreshes per frame: the highest at which `refreshRate` still yields `targetFps`. */
export const getRefreshDivisor = (refreshRate: number, targetFps: number) =>
  Math.max(1, Math.floor(refreshRate / (TARGET_TOLERANCE * targetFps)))

/** Selects the screen refreshes on which to draw, so that the frame rate is a whole divisor of the refresh rate. */
export class FramePacer {
  /** The estimated refresh rate, in Hz. */
  refreshRate = DEFAULT_REFRESH_RATE
  private readonly intervals: number[] = []
  private lastRefreshTime?: number
  private dueTime?: number

  /** Call it on every refresh, with its timestamp `now`. Returns whether to draw. */
  isFrameDue(now: number, targetFps: number): boolean {
    if (this.lastRefreshTime !== undefined) this.recordInterval(now - this.lastRefreshTime)
    this.lastRefreshTime = now

    const refreshMs = 1000 / this.refreshRate
    const lateRefreshCount = Math.round((now - (this.dueTime ?? now)) / refreshMs)
    if (lateRefreshCount < 0) return false
    // One missed refresh is made up, which holds the average rate without a burst of frames.
    const refreshCount = getRefreshDivisor(this.refreshRate, targetFps) - Math.min(lateRefreshCount, 1)
    this.dueTime = now + refreshCount * refreshMs
    return true
  }

  private recordInterval(intervalMs: number) {
    const { intervals } = this
    if (intervalMs > 0) intervals.push(intervalMs)
    if (intervals.length > MAX_SAMPLE_COUNT) intervals.shift()
    if (intervals.length < MIN_SAMPLE_COUNT) return
    // Missed refreshes give multiples of the interval, and timestamps may be rounded to a millisecond.
    // So average the samples that are close to the 20th percentile.
    const referenceMs = [...intervals].sort((a, b) => a - b)[Math.floor(intervals.length / 5)] ?? intervalMs
    const samples = intervals.filter((sample) => Math.abs(sample - referenceMs) < 0.4 * referenceMs)
    this.refreshRate = (1000 * samples.length) / samples.reduce((sum, sample) => sum + sample)
  }
}

/**
 * Calls `onFrame` at about `getTargetFps()`, with the seconds since its previous call and the refresh rate in Hz.
 * @returns a function that stops the loop.
 */
export function startFrameLoop(
  getTargetFps: () => number,
  onFrame: (deltaSeconds: number, refreshRate: number) => void,
): () => void {
  const pacer = new FramePacer()
  let lastFrameTime: number | undefined
  let requestId = requestAnimationFrame(function onRefresh(now) {
    requestId = requestAnimationFrame(onRefresh)
    if (!pacer.isFrameDue(now, getTargetFps())) return
    const deltaMs = Math.min(now - (lastFrameTime ?? now), MAX_STEP_MS)
    lastFrameTime = now
    onFrame(deltaMs / 1000, pacer.refreshRate)
  })
  return () => cancelAnimationFrame(requestId)
}
