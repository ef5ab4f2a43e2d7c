// Delivers the logouts that reconciliation has queued. The queue is in the database, so retries survive a restart.
import type { ServerContext } from '../context.ts'
import type { Db } from '../database/tables.ts'
import { HOUR_MS } from '../runtime/clock.ts'
import { log } from '../runtime/log.ts'

const MAX_CONCURRENT_REQUESTS = 10
/** Longer than the timeout of a request, so that no other instance repeats one that is in progress. */
const FIRST_RETRY_DELAY_MS = 10_000
const MAX_RETRY_DELAY_MS = HOUR_MS

interface Logout {
  id: string
  userId: string
  clientId: string
  attemptCount: number
}

const selectDueLogouts = (db: Db) =>
  db.selectFrom('oidcSession').where('logoutAt', '<=', new Date()).where('expiresAt', '>', new Date())

/** Lists the clients for which a logout is due. */
export async function listDueClientIds(db: Db): Promise<string[]> {
  const rows = await selectDueLogouts(db).select('clientId').distinct().execute()
  return rows.map(({ clientId }) => clientId)
}

/** Sends the due logouts of one client, until none is left or `signal` aborts. A failed one is retried later. */
export async function sendDueLogouts(context: ServerContext, clientId: string, signal?: AbortSignal) {
  while (!signal?.aborted) {
    const logouts = await selectDueLogouts(context.db)
      .select(['id', 'userId', 'clientId', 'attemptCount'])
      .where('clientId', '=', clientId)
      .orderBy('logoutAt')
      .limit(MAX_CONCURRENT_REQUESTS)
      .execute()
    if (!logouts.length) return
    await Promise.all(logouts.map((logout) => sendLogout(context, logout)))
  }
}

async function sendLogout(context: ServerContext, { id, userId, clientId, attemptCount }: Logout) {
  const { db } = context
  const { provider } = await (await import('./provider.ts')).getProvider(context)
  const retryDelayMs = Math.min(FIRST_RETRY_DELAY_MS * 2 ** attemptCount, MAX_RETRY_DELAY_MS)
  // Scheduling the retry first also claims the attempt for this instance.
  const { numUpdatedRows } = await db
    .updateTable('oidcSession')
    .set({ logoutAt: new Date(Date.now() + retryDelayMs), attemptCount: attemptCount + 1 })
    .where('id', '=', id)
    .where('attemptCount', '=', attemptCount)
    .executeTakeFirst()
  if (!numUpdatedRows) return

  try {
    const client = (await provider.Client.find(clientId)) as LogoutClient | undefined
    if (client?.backchannelLogoutUri) await client.backchannelLogout(userId, id)
  } catch (error) {
    return log.warn('backchannel-logout-failed', { clientId, attemptCount: attemptCount + 1, error })
  }
  await db.deleteFrom('oidcSession').where('id', '=', id).execute()
}

/** The library's type declarations omit this method. */
interface LogoutClient {
  backchannelLogoutUri?: string
  backchannelLogout(sub: string, sid: string): Promise<void>
}
