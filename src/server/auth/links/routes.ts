import { Hono } from 'hono'
import * as v from 'valibot'
import { MAX_PASSKEYS_PER_USER } from '../../../shared/portal/account.ts'
import type { ServerContext } from '../../context.ts'
import { ApiError } from '../../http/api-error.ts'
import { fieldSchema, readBody } from '../../http/body.ts'
import { rowIdSchema, type BodySchema } from '../../http/route-schema.ts'
import { setDeviceCookie } from '../device-cookie.ts'
import { listPasskeys } from '../passkey/repository.ts'
import { getLinkOwner } from './links.ts'
import { requestPasswordReset, resetPassword } from './password-reset.ts'

const resetRequestSchema = v.object({
  name: fieldSchema,
  language: v.optional(fieldSchema),
}) satisfies BodySchema<'POST /links/request'>

const tokenSchema = v.object({ token: fieldSchema }) satisfies BodySchema<'POST /links/owner'>

const newPasswordSchema = v.object({
  token: fieldSchema,
  password: fieldSchema,
  keepPasskeys: v.optional(v.pipe(v.array(rowIdSchema), v.maxLength(MAX_PASSKEYS_PER_USER)), []),
}) satisfies BodySchema<'POST /links/password'>

/** Creates the public routes that request and redeem password links. */
export const createLinkRoutes = (context: ServerContext) =>
  new Hono()
    .post('/links/request', async (c) => {
      const { name, language } = await readBody(c, resetRequestSchema)
      if (!context.config.mail) throw new ApiError('not-found')
      await requestPasswordReset(context, { name, locale: language, ipAddress: context.getClientIp(c) })
      return c.body(null, 204)
    })
    .post('/links/owner', async (c) => {
      const { token } = await readBody(c, tokenSchema)
      const { id, email, invited } = await getLinkOwner(context, token)
      return c.json({ email, invited, passkeys: await listPasskeys(context.db, id) })
    })
    .post('/links/password', async (c) => {
      const body = await readBody(c, newPasswordSchema)
      const user = await resetPassword(context, { ...body, ipAddress: context.getClientIp(c) })
      // A known device is also exempt from the limit per IP address, which a reset does not lift.
      setDeviceCookie(c, context, user.id)
      return c.body(null, 204)
    })
