import { randomUUID } from 'node:crypto'
import type { Selectable } from 'kysely'
import { recordAuditEvent } from '../audit/repository.ts'
import type { Db, Tables } from '../database/tables.ts'
import { DAY_MS, MINUTE_MS } from '../runtime/clock.ts'
import type { Session } from '../sessions/sessions.ts'

export type Grant = Selectable<Tables['oidcGrant']>

/** The lifetime of a device code, and of a grant until its code is redeemed. */
export const PENDING_LIFETIME_MS = 10 * MINUTE_MS
/** Per user, app and kind. An app that renews its tokens with `prompt=none` creates a grant each time. */
export const MAX_GRANTS = 100
/** Longer than the maximum of `sessions.maxDays`. Reconciliation ends the row earlier. */
const APP_SESSION_LIFETIME_MS = 367 * DAY_MS

export interface NewGrant {
  session: Session
  app: { name: string; oidc: { clientId: string } }
  offline: boolean
  /** For the audit log. */
  ipAddress: string
}

/**
 * Records that `session` has authorized `app`. Beyond `MAX_GRANTS`, the least recently used grants are revoked.
 * @param db A transaction.
 * @returns The grant's id, and the `sid` claim, which is the same for all grants of one session and app.
 */
export async function createGrant(db: Db, newGrant: NewGrant): Promise<{ grantId: string; sid: string }> {
  const { session, app, offline } = newGrant
  const owner = { userId: session.user.id, clientId: app.oidc.clientId, offline }
  const grantId = randomUUID()
  const sid = await startAppSession(db, newGrant)

  const keptIds = db
    .selectFrom('oidcGrant')
    .select('id')
    .where((grant) => grant.and(owner))
    .orderBy(({ fn }) => fn.coalesce('lastUsedAt', 'createdAt'), 'desc')
    .limit(MAX_GRANTS - 1)
  await db
    .deleteFrom('oidcGrant')
    .where((grant) => grant.and(owner))
    .where('id', 'not in', keptIds)
    .execute()
  await db
    .insertInto('oidcGrant')
    .values({
      ...owner,
      id: grantId,
      sessionId: session.id,
      secondFactor: session.secondFactor,
      createdAt: new Date(),
      expiresAt: new Date(Date.now() + PENDING_LIFETIME_MS),
    })
    .execute()
  return { grantId, sid }
}

/** Returns the `sid` of `session` in `app`. Only its creation is audited, so silent renewals do not flood the log. */
async function startAppSession(db: Db, { session, app, ipAddress }: NewGrant): Promise<string> {
  const { clientId } = app.oidc
  const newId = randomUUID()
  const { id } = await db
    .insertInto('oidcSession')
    .values({
      id: newId,
      userId: session.user.id,
      clientId,
      sessionId: session.id,
      expiresAt: new Date(Date.now() + APP_SESSION_LIFETIME_MS),
    })
    .onConflict((conflict) => conflict.columns(['sessionId', 'clientId']).doUpdateSet({ clientId }))
    .returning('id')
    .executeTakeFirstOrThrow()
  if (id === newId)
    await recordAuditEvent(db, {
      event: 'app-sign-in',
      subject: session.user.email,
      ipAddress,
      detail: app.name,
    })
  return id
}

/** Whether `sid` was issued to an app in the session `sessionId`. */
export async function isSidOfSession(db: Db, sid: string, sessionId: string): Promise<boolean> {
  const query = db.selectFrom('oidcSession').select('id').where('id', '=', sid)
  return Boolean(await query.where('sessionId', '=', sessionId).executeTakeFirst())
}

/** Records that a refresh token was issued, and keeps the grant until that token's `expiresAt`. */
export async function extendGrant(db: Db, id: string, expiresAt: Date): Promise<void> {
  await db.updateTable('oidcGrant').set({ lastUsedAt: new Date(), expiresAt }).where('id', '=', id).execute()
}

/** Revokes a grant, and with it all of its codes and tokens. */
export async function revokeGrant(db: Db, id: string): Promise<void> {
  await db.deleteFrom('oidcGrant').where('id', '=', id).execute()
}

/** Lists the unexpired offline grants of `userIds`, newest first. */
export const listOfflineGrants = (db: Db, userIds: string[]): Promise<Grant[]> =>
  db
    .selectFrom('oidcGrant')
    .selectAll()
    .where('userId', 'in', userIds)
    .where('offline', '=', true)
    .where('expiresAt', '>', new Date())
    .orderBy('createdAt', 'desc')
    .execute()
