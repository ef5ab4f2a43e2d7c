import { Hono } from 'hono'
import * as v from 'valibot'
import type { ServerContext } from '../../context.ts'
import { fieldSchema, readBody } from '../../http/body.ts'
import type { BodySchema } from '../../http/route-schema.ts'
import { completeSignIn } from '../sign-in.ts'
import { createFirstAdmin, isSetupTokenValid } from './first-admin.ts'

const tokenSchema = v.object({ token: fieldSchema }) satisfies BodySchema<'POST /setup/status'>

const firstAdminSchema = v.object({
  token: fieldSchema,
  name: fieldSchema,
  email: fieldSchema,
  username: v.optional(fieldSchema),
  password: fieldSchema,
}) satisfies BodySchema<'POST /setup'>

/** Creates the public routes of the setup link. */
export const createSetupRoutes = (context: ServerContext) =>
  new Hono()
    .post('/setup/status', async (c) => {
      const { token } = await readBody(c, tokenSchema)
      return c.json({ valid: await isSetupTokenValid(context.db, token) })
    })
    .post('/setup', async (c) => {
      const admin = await createFirstAdmin(
        context.db,
        await readBody(c, firstAdminSchema),
        context.getClientIp(c),
      )
      return c.json(await completeSignIn(c, context, admin, { method: 'link', remember: true }))
    })
