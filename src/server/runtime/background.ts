import { setTimeout as sleep } from 'node:timers/promises'
import { log } from './log.ts'

/** Rows per statement of a background job. SQLite blocks the event loop while a statement runs. */
export const BACKGROUND_BATCH_SIZE = 250

/** The largest fraction of wall-clock time that `runInBatches` spends in batches. */
const MAX_DUTY_CYCLE = 0.2
/** A batch that waited for a lock or for the network used no CPU time, so the pause need not match it. */
const MAX_PAUSE_MS = 1000

/**
 * Calls `runBatch` until it returns false. After each batch it pauses four times as long as the batch took,
 * so requests keep most of the CPU and of the database. A pause does not keep a stopping process alive.
 *
 * @param runBatch Processes at most `BACKGROUND_BATCH_SIZE` rows, and returns whether more may remain.
 */
export async function runInBatches(runBatch: () => Promise<boolean>): Promise<void> {
  for (;;) {
    const startTime = performance.now()
    if (!(await runBatch())) return
    const pauseMs = (performance.now() - startTime) * (1 / MAX_DUTY_CYCLE - 1)
    await sleep(Math.min(pauseMs, MAX_PAUSE_MS), undefined, { ref: false })
  }
}

/**
 * Runs `job` repeatedly, `intervalMs` after the previous run ended, so runs never overlap. A failure is logged
 * as `failureEvent`. The timer does not keep the process alive.
 *
 * @returns A function that cancels later runs, and aborts the `signal` that `job` receives.
 */
export function scheduleJob(
  job: (signal: AbortSignal) => Promise<unknown>,
  { intervalMs, initialDelayMs = intervalMs, failureEvent }: JobOptions,
): () => void {
  const controller = new AbortController()
  let timer = setTimeout(runJob, initialDelayMs).unref()
  async function runJob() {
    await job(controller.signal).catch((error) => log.error(failureEvent, { error }))
    if (!controller.signal.aborted) timer = setTimeout(runJob, intervalMs).unref()
  }
  return () => {
    controller.abort()
    clearTimeout(timer)
  }
}

interface JobOptions {
  intervalMs: number
  /** Delay before the first run. Default: `intervalMs`. */
  initialDelayMs?: number
  failureEvent: string
}
