import { sql } from 'kysely'
import { deleteOldAuditEvents } from './audit/repository.ts'
import type { Config } from './config/schema.ts'
import type { ServerContext } from './context.ts'
import { runWithoutRevisionChange } from './database/revision-cache.ts'
import type { Db } from './database/tables.ts'
import { compactCounters } from './database/counters.ts'
import { BACKGROUND_BATCH_SIZE, runInBatches, scheduleJob } from './runtime/background.ts'

const CLEANUP_INTERVAL_MS = 10 * 60_000
/** Short, so that a portal that restarts often still applies `audit.keepDays`. */
const FIRST_CLEANUP_DELAY_MS = 10_000

/** The primary key of each table that has an indexed `expiresAt` column. */
const PRIMARY_KEY_BY_TABLE = {
  session: 'token',
  challenge: 'key',
  throttle: 'key',
  link: 'digest',
  accessToken: 'id',
  oidcToken: 'key',
  oidcGrant: 'id',
  oidcSession: 'id',
  oidcKey: 'id',
}

/** Runs `deleteExpiredRows` periodically. Returns a function that stops it. */
export function scheduleCleanup({ db, config }: ServerContext): () => void {
  return scheduleJob(() => deleteExpiredRows(db, config), {
    intervalMs: CLEANUP_INTERVAL_MS,
    initialDelayMs: FIRST_CLEANUP_DELAY_MS,
    failureEvent: 'sweep-failed',
  })
}

/**
 * Deletes expired rows in throttled batches, and old audit events if `config` is given. Readers check `expiresAt`
 * themselves, so this only keeps the tables small.
 */
export async function deleteExpiredRows(db: Db, config?: Pick<Config, 'audit'>): Promise<void> {
  const isExpired = sql`"expiresAt" < ${new Date()}`
  for (const [tableName, keyName] of Object.entries(PRIMARY_KEY_BY_TABLE)) {
    const [table, key] = [sql.table(tableName), sql.ref(keyName)]
    const batch = sql`select ${key} from ${table} where ${isExpired} limit ${BACKGROUND_BATCH_SIZE}`
    // The repeated condition keeps a row that a concurrent request renews while the delete waits for its lock.
    const deletion = sql`delete from ${table} where ${key} in (${batch}) and ${isExpired}`
    await runInBatches(async () => {
      const { numAffectedRows } = await runWithoutRevisionChange(db, (transaction) =>
        deletion.execute(transaction),
      )
      return Number(numAffectedRows) === BACKGROUND_BATCH_SIZE
    })
  }
  await compactCounters(db)
  if (config) await deleteOldAuditEvents(db, config.audit)
}
