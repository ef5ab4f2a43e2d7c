import { MathUtils } from 'three'

/** The state increment of Mulberry32, the generator behind `MathUtils.seededRandom`. */
const STATE_INCREMENT = 0x6d2b79f5

/** Returns a deterministic generator of numbers in [0, 1) for `seed`. It is not cryptographically secure. */
export function createSeededRandom(seed: number): () => number {
  // three.js has one global state. Reseeding on every call keeps generators independent.
  let state = seed
  return () => MathUtils.seededRandom((state = (state + STATE_INCREMENT) | 0))
}
