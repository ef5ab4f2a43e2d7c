import { Hono } from 'hono'
import * as v from 'valibot'
import { MAX_ACCESS_TOKEN_LIFETIME_DAYS, MAX_ACCESS_TOKEN_NAME_LENGTH } from '../../shared/portal/account.ts'
import { recordAuditEvent } from '../audit/repository.ts'
import type { ServerContext } from '../context.ts'
import { createAccessToken, revokeAccessToken } from '../gate/access-tokens.ts'
import { fieldSchema, readBody } from '../http/body.ts'
import { rowIdSchema, type BodySchema } from '../http/route-schema.ts'
import { requireRecentSignIn, requireUser } from '../sessions/guards.ts'
import { revokeSessionAndGrants, revokeUserSessions } from '../sessions/sessions.ts'
import { getAccountOverview } from './overview.ts'

const revocationSchema = v.object({
  id: v.optional(rowIdSchema),
}) satisfies BodySchema<'POST /account/sessions/end'>

const newTokenSchema = v.object({
  name: v.pipe(
    fieldSchema,
    v.trim(),
    v.maxLength(MAX_ACCESS_TOKEN_NAME_LENGTH),
    v.regex(/^[^\p{Cc}\p{Cs}]+$/u),
  ),
  appUrl: fieldSchema,
  lifetimeDays: v.pipe(v.number(), v.gtValue(0), v.maxValue(MAX_ACCESS_TOKEN_LIFETIME_DAYS)),
}) satisfies BodySchema<'POST /account/access-tokens'>

const tokenRevocationSchema = v.object({
  id: rowIdSchema,
}) satisfies BodySchema<'POST /account/access-tokens/revoke'>

/** Creates the routes of the account overview, its sessions and its access tokens. Those of credentials are in `auth/`. */
export const createAccountRoutes = (context: ServerContext) =>
  new Hono()
    .get('/account', requireUser(context), async (c) =>
      c.json(await getAccountOverview(context, c.var.session)),
    )
    .post('/account/sessions/end', requireUser(context), async (c) => {
      const { db } = context
      const { id: currentId, user } = c.var.session
      const { id } = await readBody(c, revocationSchema)
      const revokedCount = await (id
        ? revokeSessionAndGrants(db, user.id, id)
        : revokeUserSessions(db, user.id, { except: currentId, keepAccessTokens: true }))
      if (revokedCount)
        await recordAuditEvent(db, {
          event: 'sessions-ended',
          subject: user.email,
          ipAddress: context.getClientIp(c),
          detail: String(revokedCount),
        })
      return c.body(null, 204)
    })
    .post('/account/access-tokens', requireRecentSignIn(context), async (c) => {
      const request = await readBody(c, newTokenSchema)
      return c.json({
        token: await createAccessToken(context, c.var.session, request, context.getClientIp(c)),
      })
    })
    .post('/account/access-tokens/revoke', requireUser(context), async (c) => {
      const { id } = await readBody(c, tokenRevocationSchema)
      await revokeAccessToken(context, c.var.session.user, id, { ipAddress: context.getClientIp(c) })
      return c.body(null, 204)
    })
