// Compares sign-ins to apps with Foyer's sessions, so that every way in which access ends leads to a logout.
import type { ServerContext } from '../context.ts'
import type { Db } from '../database/tables.ts'
import { runInBatches } from '../runtime/background.ts'
import { DAY_MS } from '../runtime/clock.ts'
import { findGrantUser, findOidcApp, findSessionUser } from './access.ts'
import { listOfflineGrants, revokeGrant } from './grants.ts'

const USERS_PER_BATCH = 50
const LOGOUT_RETRY_PERIOD_MS = DAY_MS

/** Reconciles the users that the triggers have queued. `reconcileAllUsers` covers a batch that a crash loses. */
export function reconcileQueuedUsers(context: ServerContext): Promise<void> {
  const { db } = context
  return runInBatches(async () => {
    const rows = await db.selectFrom('oidcRecheck').select('userId').limit(USERS_PER_BATCH).execute()
    if (!rows.length) return false
    const userIds = rows.map(({ userId }) => userId)
    // Deleting first keeps the entry of a change that is committed during the check.
    await db.deleteFrom('oidcRecheck').where('userId', 'in', userIds).execute()
    await reconcileUsers(context, userIds)
    return rows.length === USERS_PER_BATCH
  })
}

/** Reconciles every user, for the changes that write no row: a session's timeouts, and the config. */
export async function reconcileAllUsers(context: ServerContext, signal?: AbortSignal): Promise<void> {
  for (const table of ['oidcSession', 'oidcGrant'] as const) {
    let lastUserId = ''
    await runInBatches(async () => {
      // After a reload, this context has the old config, and would revoke what the new one allows.
      if (signal?.aborted) return false
      const rows = await context.db
        .selectFrom(table)
        .select('userId')
        .distinct()
        .where('userId', '>', lastUserId)
        .$if(table === 'oidcGrant', (query) => query.where('offline', '=', true))
        .orderBy('userId')
        .limit(USERS_PER_BATCH)
        .execute()
      const userIds = rows.map(({ userId }) => userId)
      if (userIds.length) await reconcileUsers(context, userIds)
      lastUserId = userIds.at(-1) ?? ''
      return userIds.length === USERS_PER_BATCH
    })
  }
}

/** Deletes the grants that are no longer valid, so that they stay ended if access returns, and queues the logouts. */
async function reconcileUsers(context: ServerContext, userIds: string[]) {
  const { db } = context
  const appSessions = await db
    .selectFrom('oidcSession')
    .select(['id', 'userId', 'clientId', 'sessionId'])
    .where('userId', 'in', userIds)
    .where('sessionId', 'is not', null)
    .$narrowType<{ sessionId: string }>()
    .execute()
  const users = await Promise.all(
    appSessions.map(({ sessionId, clientId }) => findSessionUser(context, sessionId, clientId)),
  )
  const endedSessions = appSessions.filter((_, index) => !users[index])
  if (endedSessions.length)
    await db.transaction().execute(async (transaction) => {
      // A fixed order keeps two instances from deadlocking.
      for (const appSession of endedSessions.toSorted((first, second) => first.id.localeCompare(second.id)))
        await endAppSession(transaction, appSession, findOidcApp(context, appSession.clientId)?.oidc)
    })

  for (const grant of await listOfflineGrants(db, userIds))
    if (!(await findGrantUser(context, grant))) await revokeGrant(db, grant.id)
}

async function endAppSession(
  db: Db,
  { id, ...owner }: { id: string; userId: string; clientId: string; sessionId: string },
  client: { backchannelLogoutUri?: string } | undefined,
) {
  if (client?.backchannelLogoutUri)
    await db
      .updateTable('oidcSession')
      .set({
        sessionId: null,
        logoutAt: new Date(),
        expiresAt: new Date(Date.now() + LOGOUT_RETRY_PERIOD_MS),
      })
      .where('id', '=', id)
      .where('sessionId', 'is not', null)
      .execute()
  else await db.deleteFrom('oidcSession').where('id', '=', id).execute()
  await db
    .deleteFrom('oidcGrant')
    .where((grant) => grant.and({ ...owner, offline: false }))
    .execute()
}
