// Animation curves. `time` is in seconds since the scene started.
import { MathUtils } from 'three'

/** How long each page of a multi-page text is shown. */
export const PAGE_SECONDS = 45
const DISSOLVE_SECONDS = 1.2

/** Radians per second at radius 1. */
const SWIRL_RATE = 0.1
const MAX_TWIST = 1.25
const TWIST_OSCILLATION = { amplitude: 0.16, frequency: 0.7 }

/** Quadratic ease-out from 0 at `start` to 1 at `end`. */
const computeEaseOut = (time: number, start: number, end: number) =>
  1 - (1 - MathUtils.clamp((time - start) / (end - start), 0, 1)) ** 2

/** Returns the fraction of the barrel distortion that applies, from 0 to 1. */
export const getCurvatureProgress = (time: number) => computeEaseOut(time, 0, 3)

/** Returns the progress of the logo animation, from 0 to 1. */
export const getLogoProgress = (time: number) => computeEaseOut(time, 1, 3)

/** Returns the red and blue offset as a fraction of the width. It reaches 0, because it triples the texture reads. */
export const getChromaticAberration = (time: number) =>
  0.005 * Math.exp(-time / 1.5) * (1 - computeEaseOut(time, 1.5, 2.6))

/** Returns the current page's `index`, and the `visibleRatio` of its cells, which falls to 0 between pages. */
export function getPageState(time: number, pageCount: number) {
  const pageTime = time % PAGE_SECONDS
  const secondsFromTransition = Math.min(time < PAGE_SECONDS ? Infinity : pageTime, PAGE_SECONDS - pageTime)
  return {
    index: Math.floor(time / PAGE_SECONDS) % pageCount,
    visibleRatio: pageCount > 1 ? Math.min(1, secondsFromTransition / DISSOLVE_SECONDS) : 1,
  }
}

/**
 * Returns the swirl at `phase`: a cell at radius r is rotated by `rotation + twist / r`. An unbounded twist would
 * alias into noise, so it saturates and oscillates, and the remaining motion becomes a rigid rotation.
 */
export function getSwirl(phase: number) {
  const unboundedTwist = SWIRL_RATE * phase
  const twist = MAX_TWIST * Math.tanh(unboundedTwist / MAX_TWIST)
  const excess = unboundedTwist - twist
  return {
    twist: twist * (1 + TWIST_OSCILLATION.amplitude * Math.sin(TWIST_OSCILLATION.frequency * excess)),
    rotation: (0.8 * excess) % (2 * Math.PI),
  }
}
