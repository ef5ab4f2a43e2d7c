import { getRefreshDivisor } from './frame-loop.ts'
import type { Scene } from './scene.ts'

export interface QualityLevel {
  /** The target frame rate. The actual one is a whole divisor of the refresh rate. */
  fps: number
  /** The drawing buffer's width as a ratio of the screen's. */
  scale: number
}

/** Estimates the ratio of time for which the GPU would be busy at `level`. */
type LoadEstimator = (level: QualityLevel) => number

const MAX_FPS = 60

/** Quality is lowered above `MAX_LOAD` and raised below `IDLE_LOAD`. The gap between them prevents oscillation. */
const MAX_LOAD = 0.63
const IDLE_LOAD = 0.46

/** A scene's first frames are its most expensive, and compete with the page load. It is reassessed after this time. */
const WARM_UP_MS = 3500

/**
 * Each decision uses the median of a sample window, so that one slow frame changes nothing. A window needs
 * `frameCount` frames and `durationMs`, or two frames and `maxDurationMs`.
 */
const SAMPLE_WINDOW = { frameCount: 5, durationMs: 400, maxDurationMs: 1500 }

/** Consecutive idle sample windows required before quality is raised. Each reverted raise multiplies the number. */
const INITIAL_IDLE_WINDOW_COUNT = 3
const BACKOFF_FACTOR = 4

/** A scene whose frames cost more than this at `resolution.least`, or below it, is too slow to show. */
const MAX_FRAME_COST_MS = 200

/** Returns the quality levels for a scene's `resolution`, highest first. */
function createQualityLevels({ best, least }: Scene['resolution']): QualityLevel[] {
  const sharperScales = best < 1 ? [1, (1 + best) / 2] : []
  return [
    ...sharperScales.map((scale) => ({ fps: MAX_FPS, scale })),
    { fps: MAX_FPS, scale: best },
    { fps: 30, scale: best },
    { fps: 20, scale: best },
    { fps: 20, scale: (best + least) / 2 },
    { fps: 20, scale: least },
    { fps: 15, scale: least },
    { fps: 10, scale: least },
    { fps: 10, scale: 0.7 * least },
    { fps: 6, scale: 0.5 * least },
    { fps: 3, scale: 0.5 * least },
  ]
}

/** Selects the frame rate and resolution from the measured cost of frames. */
export class AdaptiveQualityController {
  /** True once the scene has proved too expensive to show. */
  isTooSlow = false
  private readonly levels: QualityLevel[]
  private levelIndex: number
  private frameCosts: number[] = []
  private elapsedMs = 0
  private windowStartMs = 0
  private isWarmingUp = true
  private idleWindowCount = 0
  private requiredIdleWindowCount = INITIAL_IDLE_WINDOW_COUNT
  private wasLastChangeRaise = false
  private hasTriedFullResolution = false

  constructor(private readonly resolution: Scene['resolution']) {
    this.levels = createQualityLevels(resolution)
    this.levelIndex = this.levels.findIndex(({ scale }) => scale <= resolution.best)
  }

  get level() {
    return this.levels[this.levelIndex] as QualityLevel
  }

  /** Records that a frame at the current level occupied the GPU for `costMs`, on a screen of `refreshRate` Hz. */
  recordFrame(costMs: number, refreshRate = MAX_FPS) {
    const { frameCosts, level } = this
    const getFrameRate = (fps: number) => refreshRate / getRefreshDivisor(refreshRate, fps)
    frameCosts.push(costMs)
    this.elapsedMs += Math.max(costMs, 1000 / getFrameRate(level.fps))
    if (!this.isWindowComplete()) return
    const medianMs = frameCosts.sort((a, b) => a - b)[(frameCosts.length - 1) >> 1] as number
    this.frameCosts = []
    this.windowStartMs = this.elapsedMs

    const estimateCost = (scale: number, exponent = 2) => medianMs * (scale / level.scale) ** exponent
    const estimateLoad = ({ fps, scale }: QualityLevel, exponent?: number) =>
      (estimateCost(scale, exponent) * getFrameRate(fps)) / 1000
    this.isTooSlow = estimateCost(Math.min(level.scale, this.resolution.least)) > MAX_FRAME_COST_MS

    if (this.isWarmingUp && this.elapsedMs > WARM_UP_MS) {
      // Part of a frame's cost is fixed, so assume for now that it grows with the width instead of the area.
      const optimisticIndex = this.findSustainableIndex((candidate) => estimateLoad(candidate, 1))
      this.isWarmingUp = optimisticIndex < this.levelIndex
      if (this.isWarmingUp) this.levelIndex = optimisticIndex
    } else this.adjustLevel(estimateLoad)
  }

  private isWindowComplete() {
    const durationMs = this.elapsedMs - this.windowStartMs
    const frameCount = this.frameCosts.length
    if (frameCount >= 2 && durationMs >= SAMPLE_WINDOW.maxDurationMs) return true
    return frameCount >= SAMPLE_WINDOW.frameCount && durationMs >= SAMPLE_WINDOW.durationMs
  }

  private adjustLevel(estimateLoad: LoadEstimator) {
    const load = estimateLoad(this.level)
    const higherLevel = this.levels[this.levelIndex - 1]
    const isIdle = higherLevel && estimateLoad(higherLevel) < IDLE_LOAD
    this.idleWindowCount = isIdle ? this.idleWindowCount + 1 : 0

    if (load > MAX_LOAD) {
      if (this.wasLastChangeRaise) this.requiredIdleWindowCount *= BACKOFF_FACTOR
      this.wasLastChangeRaise = false
      this.levelIndex = this.findSustainableIndex(estimateLoad)
    } else if (this.level.fps === MAX_FPS && load < IDLE_LOAD && !this.hasTriedFullResolution) {
      // On a fast GPU the measured cost is mostly overhead, which says nothing about more pixels. So try them once.
      this.hasTriedFullResolution = true
      this.levelIndex = 0
    } else if (this.idleWindowCount >= this.requiredIdleWindowCount) {
      this.levelIndex = this.levels.findIndex((level) => estimateLoad(level) < IDLE_LOAD)
      this.idleWindowCount = 0
      this.wasLastChangeRaise = true
    }
  }

  /** Returns the index of the highest level whose load is within `MAX_LOAD`, or else of the lowest level. */
  private findSustainableIndex(estimateLoad: LoadEstimator) {
    const index = this.levels.findIndex((level) => estimateLoad(level) <= MAX_LOAD)
    return index < 0 ? this.levels.length - 1 : index
  }
}
