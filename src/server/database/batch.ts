import { setImmediate as yieldToEventLoop, setTimeout as sleep } from 'node:timers/promises'
import { sql, type Compilable, type RawBuilder } from 'kysely'
import { BACKGROUND_BATCH_SIZE } from '../runtime/background.ts'
import type { Database } from './open.ts'

const MAX_WRITE_BEHIND_WAIT_MS = 100
/** Longer than a query on a local network. After it, a hung batch no longer delays the next one. */
const MAX_BATCH_WAIT_MS = 2

/**
 * Coalesces the calls of one event loop iteration into one call of `runBatch`, whose result they all receive.
 * The batch starts after the last of them, so unlike a cache it never returns data older than the call.
 * While a batch is running, the next one collects calls a little longer, which saves round trips under load.
 */
export function createBatcher<Key, Result>(runBatch: (keys: Key[]) => Result | Promise<Result>) {
  let batch: { keys: Key[]; result: Promise<Result> } | undefined
  let runningResult: Promise<Result> | undefined

  async function runWhenIdle(keys: Key[]) {
    if (runningResult) await Promise.race([runningResult.catch(() => {}), sleep(MAX_BATCH_WAIT_MS)])
    await yieldToEventLoop()
    const result = (runningResult = batch?.result)
    batch = undefined
    try {
      return await runBatch(keys)
    } finally {
      if (runningResult === result) runningResult = undefined
    }
  }

  return (key: Key): Promise<Result> => {
    if (!batch) {
      const keys: Key[] = []
      batch = { keys, result: runWhenIdle(keys) }
    }
    batch.keys.push(key)
    return batch.result
  }
}

/**
 * Creates a function that finds a row by its `key` column. A round trip costs more than an index lookup, so
 * concurrent calls share one prepared query.
 *
 * @param createQuery Receives the requested keys as a table with the column `value`.
 */
export function createBatchedLookup<Row extends { key: string }>(
  { type, prepare }: Database,
  createQuery: (keys: RawBuilder<{ value: string }>) => Compilable<Row>,
): (key: string) => Promise<Row | undefined> {
  const tableFunction = sql.raw(type === 'sqlite' ? 'json_each' : 'json_array_elements_text')
  const selectRows = prepare((keys) => createQuery(sql`${tableFunction}(${keys})`))
  const selectBatch = createBatcher(async (keys: string[]) => {
    const rows = await selectRows(JSON.stringify([...new Set(keys)]))
    return new Map(rows.map((row) => [row.key, row]))
  })
  return async (key) => (await selectBatch(key)).get(key)
}

/**
 * Queues keys for a write that a request must not block on, such as a session's last activity. Keys are
 * deduplicated, and one write runs at a time. The returned function resolves when the queue is empty, but at
 * most 100 ms after the queue was last empty, so a locked database delays no later caller.
 *
 * @param writeBatch Must handle its own errors.
 */
export function createWriteBehind<Key>(writeBatch: (keys: Key[]) => Promise<unknown>) {
  const queue = new Set<Key>()
  let flush: Promise<void> | undefined

  async function drainQueue() {
    try {
      while (queue.size) {
        await yieldToEventLoop()
        const keys = queue.values().take(BACKGROUND_BATCH_SIZE).toArray()
        await writeBatch(keys).finally(() => keys.forEach((key) => queue.delete(key)))
      }
    } finally {
      flush = undefined
    }
  }

  return (key: Key): Promise<void> => {
    queue.add(key)
    flush ??= Promise.race([drainQueue(), sleep(MAX_WRITE_BEHIND_WAIT_MS, undefined, { ref: false })])
    return flush
  }
}
