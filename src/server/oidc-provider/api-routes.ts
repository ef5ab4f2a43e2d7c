import { Hono, type Context } from 'hono'
import * as v from 'valibot'
import type { DeviceRequest, OfflineGrant } from '../../shared/portal/oidc.ts'
import { recordAuditEvent } from '../audit/repository.ts'
import { MAX_FAILURES_PER_ACCOUNT, runWithRateLimit } from '../auth/rate-limit.ts'
import type { ServerContext } from '../context.ts'
import { getAppAccess } from '../gate/match-app.ts'
import { ApiError } from '../http/api-error.ts'
import { fieldSchema, readBody } from '../http/body.ts'
import { requireUser, type SessionEnv } from '../sessions/guards.ts'
import { findGrantUser, findOidcApp } from './access.ts'
import { approveDevice, denyDevice, findPendingDevice } from './device.ts'
import { listOfflineGrants, revokeGrant } from './grants.ts'

const userCodeBodySchema = v.object({ userCode: fieldSchema })
const grantBodySchema = v.object({ id: fieldSchema })

/** Creates the routes of the device flow's consent page, and of the offline grants on the account page. */
export function createOidcApiRoutes(context: ServerContext) {
  const { db } = context
  const getAppName = (clientId: string) => findOidcApp(context, clientId)?.name ?? clientId

  async function requireDevice(c: Context<SessionEnv>) {
    const { userCode } = await readBody(c, userCodeBodySchema)
    // A correct code does not reset the counter, because anyone can obtain one from a public client.
    const limit = { key: `user-code:${c.var.session.user.id}`, limit: MAX_FAILURES_PER_ACCOUNT, shared: true }
    const device = await runWithRateLimit(context, [limit], () => findPendingDevice(context, userCode))
    if (!device) throw new ApiError('not-found')
    return device
  }

  return new Hono()
    .post('/oidc/device/lookup', requireUser(context), async (c) => {
      const { app, userCode, offline, payload } = await requireDevice(c)
      return c.json({
        appName: app.name,
        userCode: `${userCode.slice(0, 4)}-${userCode.slice(4)}`,
        ipAddress: payload.deviceInfo.ipAddress,
        offline,
        access: getAppAccess(c.var.session, app),
      } satisfies DeviceRequest)
    })
    .post('/oidc/device/approve', requireUser(context), async (c) => {
      await approveDevice(db, await requireDevice(c), c.var.session, context.getClientIp(c))
      return c.body(null, 204)
    })
    .post('/oidc/device/deny', requireUser(context), async (c) => {
      await denyDevice(db, await requireDevice(c), c.var.session, context.getClientIp(c))
      return c.body(null, 204)
    })
    .get('/account/offline-grants', requireUser(context), async (c) => {
      const grants: OfflineGrant[] = []
      for (const grant of await listOfflineGrants(db, [c.var.session.user.id]))
        if (grant.lastUsedAt && (await findGrantUser(context, grant)))
          grants.push({
            id: grant.id,
            appName: getAppName(grant.clientId),
            createdAt: new Date(grant.createdAt).toISOString(),
            lastUsedAt: new Date(grant.lastUsedAt).toISOString(),
          })
      return c.json({ grants })
    })
    .post('/account/offline-grants/revoke', requireUser(context), async (c) => {
      const { user } = c.var.session
      const { id } = await readBody(c, grantBodySchema)
      const grant = (await listOfflineGrants(db, [user.id])).find((candidate) => candidate.id === id)
      if (grant) {
        await revokeGrant(db, id)
        await recordAuditEvent(db, {
          event: 'offline-access-revoked',
          subject: user.email,
          ipAddress: context.getClientIp(c),
          detail: getAppName(grant.clientId),
        })
      }
      return c.body(null, 204)
    })
}
