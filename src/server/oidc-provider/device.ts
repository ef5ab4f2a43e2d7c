// The user's side of the device authorization grant (RFC 8628). The library serves the device's side.
import { recordAuditEvent } from '../audit/repository.ts'
import type { ServerContext } from '../context.ts'
import type { Db } from '../database/tables.ts'
import { getAppAccess } from '../gate/match-app.ts'
import { ApiError } from '../http/api-error.ts'
import type { Session } from '../sessions/sessions.ts'
import { findOidcApp, type OidcApp } from './access.ts'
import { getAuthenticationClaims, OFFLINE_SCOPE, SCOPES } from './claims.ts'
import { createGrant } from './grants.ts'

/** The fields of the library's `DeviceCode` that Foyer reads. */
interface DevicePayload {
  clientId: string
  params: { scope?: string; nonce?: string }
  deviceInfo: { ipAddress: string }
}

/** A device code that waits for a decision. */
export interface PendingDevice {
  userCode: string
  app: OidcApp
  scopes: string[]
  offline: boolean
  payload: DevicePayload
}

/** Finds a pending request by the code that the user typed, ignoring case, width, spaces and punctuation. */
export async function findPendingDevice(
  context: ServerContext,
  typedCode: string,
): Promise<PendingDevice | undefined> {
  const userCode = typedCode.normalize('NFKC').toUpperCase().replace(/\W/g, '')
  const row = await context.db
    .selectFrom('oidcToken')
    .select('payload')
    .where('userCode', '=', userCode)
    .where('expiresAt', '>', new Date())
    .executeTakeFirst()
  if (!row) return
  const payload: DevicePayload = JSON.parse(row.payload)
  const app = findOidcApp(context, payload.clientId)
  const requestedScopes = payload.params.scope?.split(' ') ?? []
  const supportedScopes = SCOPES.filter((scope) => requestedScopes.includes(scope))
  const scopes = supportedScopes.length ? supportedScopes : ['openid']
  return app && { userCode, app, scopes, offline: scopes.includes(OFFLINE_SCOPE), payload }
}

/**
 * Lets `device` redeem its code as the user of `session`.
 * @throws ApiError `forbidden` unless the app's rule admits `session`; `not-found` if it was already decided.
 */
export async function approveDevice(db: Db, device: PendingDevice, session: Session, ipAddress: string) {
  const { app, offline, scopes, payload } = device
  if (getAppAccess(session, app) !== 'allowed') throw new ApiError('forbidden')
  await db.transaction().execute(async (transaction) => {
    const { grantId, sid } = await createGrant(transaction, { session, app, offline, ipAddress })
    await storeDecision(transaction, device, {
      ...getAuthenticationClaims(session),
      accountId: session.user.id,
      grantId,
      sid,
      scope: scopes.join(' '),
      nonce: payload.params.nonce,
    })
    const subject = session.user.email
    await recordAuditEvent(transaction, { event: 'device-approved', subject, ipAddress, detail: app.name })
  })
}

/**
 * Makes the next poll of `device` fail with `access_denied`.
 * @throws ApiError `not-found` if it was already decided.
 */
export async function denyDevice(db: Db, device: PendingDevice, session: Session, ipAddress: string) {
  await storeDecision(db, device, { error: 'access_denied', errorDescription: 'End-User denied the request' })
  const subject = session.user.email
  await recordAuditEvent(db, { event: 'device-denied', subject, ipAddress, detail: device.app.name })
}

/** Adds `fields` to the payload, and clears the user code so that it works once, across instances. */
async function storeDecision(
  db: Db,
  { userCode, payload }: PendingDevice,
  fields: Record<string, unknown> & { grantId?: string },
) {
  const { numUpdatedRows } = await db
    .updateTable('oidcToken')
    .set({ userCode: null, grantId: fields.grantId, payload: JSON.stringify({ ...payload, ...fields }) })
    .where('userCode', '=', userCode)
    .executeTakeFirst()
  if (!numUpdatedRows) throw new ApiError('not-found')
}
