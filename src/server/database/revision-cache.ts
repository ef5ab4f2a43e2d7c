import { PostgresIntrospector, sql } from 'kysely'
import { createBatcher } from './batch.ts'
import type { Database } from './open.ts'
import type { Db } from './tables.ts'

interface Entry<Value> {
  value: Value
  size: number
  storedAt: number
  expiresAt: number
}

/** The cached values of one revision of the database. */
export class RevisionCache<Value> {
  readonly #entries = new Map<string, Entry<Value>>()
  readonly #maxSize: number
  #size = 0

  constructor(maxSize: number) {
    this.#maxSize = maxSize
  }

  /** Returns the value of `key`, unless it has expired or the clock has moved back since it was stored. */
  get(key: string): Value | undefined {
    const entry = this.#entries.get(key)
    const now = Date.now()
    return entry && now >= entry.storedAt && now < entry.expiresAt ? entry.value : undefined
  }

  /** Stores `value`, which must have been read after this cache was obtained. A full cache is emptied first. */
  set(key: string, value: Value, { size, expiresAt }: Pick<Entry<Value>, 'size' | 'expiresAt'>): void {
    this.#size += size - (this.#entries.get(key)?.size ?? 0)
    if (this.#size > this.#maxSize) {
      this.#entries.clear()
      this.#size = size
    }
    // Copies the key, because V8 keeps the whole string of which it is a slice, such as a Cookie header.
    this.#entries.set(Buffer.from(key).toString(), { value, size, storedAt: Date.now(), expiresAt })
  }
}

/**
 * Creates a function that returns the cache of the current revision. Triggers raise the revision with every change
 * to a user, a session or an access token, and it is read after each call, so no process gets a stale value.
 * Concurrent calls share one query.
 *
 * @param maxSize The limit on the sum of the entries' `size`.
 */
export function createRevisionCacheLoader<Value>({ db, prepare }: Database, maxSize: number) {
  const selectRevision = prepare((id) => db.selectFrom('revision').select('value').where('id', '=', id))
  let current: { revision: unknown; cache: RevisionCache<Value> } | undefined
  return createBatcher<void, RevisionCache<Value>>(async () => {
    const revision = (await selectRevision('access'))[0]?.value
    // Without the row, no change would be noticed.
    if (!current || revision === undefined || revision !== current.revision)
      current = { revision, cache: new RevisionCache(maxSize) }
    return current.cache
  })
}

/**
 * Runs `write` in a transaction that leaves the revision unchanged, so that no cache is emptied. Use it only for a
 * change that cannot affect a cached value, such as deleting rows that have expired.
 */
export const runWithoutRevisionChange = <Result>(db: Db, write: (transaction: Db) => Promise<Result>) =>
  db.transaction().execute(async (transaction) => {
    const selectRevision = transaction.selectFrom('revision').select('value')
    let revision, result
    if (db.introspection instanceof PostgresIntrospector) {
      // The triggers are deferred, and the revision row must be the last lock that a transaction takes.
      result = await write(transaction)
      revision = await selectRevision.forUpdate().executeTakeFirst()
      await sql`set constraints all immediate`.execute(transaction)
    } else {
      revision = await selectRevision.executeTakeFirst()
      result = await write(transaction)
    }
    if (revision) await transaction.updateTable('revision').set(revision).execute()
    return result
  })
