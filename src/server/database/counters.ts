// Row counts that triggers maintain. A trigger only appends a delta, so writers never wait for a shared counter.
import { runInBatches } from '../runtime/background.ts'
import type { Db, Tables } from './tables.ts'

/** The number of days for which sign-ins and failures are counted. */
export const COUNTER_DAY_COUNT = 30

const DAY_MS = 86_400_000

/** Returns the UTC dates of the counted days, oldest first, as `YYYY-MM-DD`. */
export const listCounterDates = () =>
  Array.from({ length: COUNTER_DAY_COUNT }, (_, index) =>
    new Date(Date.now() - (COUNTER_DAY_COUNT - 1 - index) * DAY_MS).toISOString().slice(0, 10),
  )

/** Returns the nonzero counts of `kind`, in key order, whose keys start with `keyPrefix`. */
export async function readCounters(db: Db, kind: Tables['counter']['kind'], keyPrefix = '') {
  const rows = await db
    .selectFrom('counter')
    .select(({ fn }) => ['key', fn.sum('delta').as('count')])
    .where('kind', '=', kind)
    .where('key', '>=', keyPrefix)
    .where('key', '<', `${keyPrefix}\u{10ffff}`)
    .groupBy('key')
    .orderBy('key')
    .execute()
  return rows.map(({ key, count }) => ({ key, count: Number(count) })).filter(({ count }) => count !== 0)
}

export const sumCounts = (counters: { count: number }[]) =>
  counters.reduce((sum, { count }) => sum + count, 0)

/**
 * Replaces the deltas of each key with their sum, and deletes the days that are no longer counted.
 * @param runBatches Calls its argument, which compacts one key, until it returns false.
 */
export async function compactCounters(db: Db, runBatches = runInBatches): Promise<void> {
  await db
    .deleteFrom('counter')
    .where('kind', 'in', ['sign-in', 'sign-in-failed'])
    .where('key', '<', listCounterDates()[0] ?? '')
    .execute()
  const keys = await db
    .selectFrom('counter')
    .select(['kind', 'key'])
    .groupBy(['kind', 'key'])
    .having(({ fn }) => fn.countAll(), '>', 1)
    .execute()
  await runBatches(async () => {
    const counter = keys.pop()
    if (!counter) return false
    await db.transaction().execute(async (transaction) => {
      const rows = await transaction
        .deleteFrom('counter')
        .where(({ and }) => and(counter))
        .returning('delta as count')
        .execute()
      const delta = sumCounts(rows)
      if (delta)
        await transaction
          .insertInto('counter')
          .values({ ...counter, delta })
          .execute()
    })
    return keys.length > 0
  })
}
