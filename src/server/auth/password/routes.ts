import { Hono } from 'hono'
import * as v from 'valibot'
import type { ServerContext } from '../../context.ts'
import { fieldSchema, readBody } from '../../http/body.ts'
import type { BodySchema } from '../../http/route-schema.ts'
import { requireLocalFactors, requireRecentSignIn } from '../../sessions/guards.ts'
import { changePassword, signInWithPassword } from './service.ts'

const credentialsSchema = v.object({
  name: fieldSchema,
  password: fieldSchema,
  remember: v.optional(v.boolean(), false),
}) satisfies BodySchema<'POST /sign-in/password'>

const newPasswordSchema = v.object({
  ...credentialsSchema.entries,
  newPassword: v.pipe(fieldSchema, v.nonEmpty()),
}) satisfies BodySchema<'POST /sign-in/new-password'>

const passwordChangeSchema = v.object({
  current: fieldSchema,
  password: fieldSchema,
}) satisfies BodySchema<'POST /account/password'>

/** Creates the routes that sign in with a password and change it. */
export const createPasswordRoutes = (context: ServerContext) =>
  new Hono()
    .post('/sign-in/password', async (c) =>
      c.json(await signInWithPassword(c, context, await readBody(c, credentialsSchema))),
    )
    .post('/sign-in/new-password', async (c) =>
      c.json(await signInWithPassword(c, context, await readBody(c, newPasswordSchema))),
    )
    .post('/account/password', requireRecentSignIn(context), requireLocalFactors, async (c) => {
      const { current: currentPassword, password: newPassword } = await readBody(c, passwordChangeSchema)
      return c.json(await changePassword(c, context, c.var.session, { currentPassword, newPassword }))
    })
