import { setTimeout as sleep } from 'node:timers/promises'

/** Called between the batches of a long job. It resolves when the next batch may start. */
export type Pacer = () => Promise<void>

/** The largest fraction of wall-clock time that a paced job spends in its batches. */
const MAX_DUTY_CYCLE = 0.35
const MIN_PAUSE_MS = 5
/** A batch that waited for a lock used no CPU time, so the pause need not match it. */
const MAX_PAUSE_MS = 250

/** Creates a pacer that pauses in proportion to the time since its last pause, so requests keep most of the CPU. */
export function createPacer(): Pacer {
  let startTime = performance.now()
  return async () => {
    const pauseMs = (performance.now() - startTime) * (1 / MAX_DUTY_CYCLE - 1)
    if (pauseMs < MIN_PAUSE_MS) return
    await sleep(Math.min(pauseMs, MAX_PAUSE_MS))
    startTime = performance.now()
  }
}

/** Yields `items` in batches of `batchSize`, and calls `pace` after each. */
export async function* iterateBatches<Item>(items: Item[], batchSize: number, pace: Pacer) {
  for (let offset = 0; offset < items.length; offset += batchSize) {
    yield items.slice(offset, offset + batchSize)
    await pace()
  }
}
