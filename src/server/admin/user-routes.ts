import { setTimeout as sleep } from 'node:timers/promises'
import { Hono, type Context } from 'hono'
import * as v from 'valibot'
import { MAX_BULK_USER_COUNT, USER_SORTS, USER_STATES, type IssuedLink } from '../../shared/portal/admin.ts'
import type { ApiQuery } from '../../shared/portal/api.ts'
import { recordAuditEvent } from '../audit/repository.ts'
import type { ServerContext } from '../context.ts'
import { fieldSchema, readBody } from '../http/body.ts'
import type { BodySchema } from '../http/route-schema.ts'
import { sendPasswordLink } from '../mail/password-link.ts'
import { requireRecentSignIn, type SessionEnv } from '../sessions/guards.ts'
import { findUsers } from '../users/search.ts'
import { queryTextSchema, readQuery } from './query.ts'
import { createUserCsvStream } from './user-csv.ts'
import { getUserDetails } from './user-details.ts'
import { createUserService, type UserService, type UserWithLink } from './user-service.ts'

/** How long a response waits for the mail server. After that, delivery continues in the background. */
const MAIL_WAIT_TIMEOUT_MS = 3000

const idSchema = v.object({ id: queryTextSchema })

const filterSchema = v.partial(
  v.object({
    search: queryTextSchema,
    only: v.picklist(USER_STATES),
    group: queryTextSchema,
    source: queryTextSchema,
    sort: v.picklist(USER_SORTS),
    after: queryTextSchema,
  }),
) satisfies v.GenericSchema<ApiQuery<'GET /admin/users'>>

const linkSchema = v.object({
  language: v.optional(fieldSchema),
}) satisfies BodySchema<'POST /admin/users/:id/link'>

const invitationSchema = v.object({
  name: fieldSchema,
  email: fieldSchema,
  username: v.optional(fieldSchema),
  groups: v.optional(v.array(fieldSchema)),
  admin: v.optional(v.boolean()),
  language: v.optional(fieldSchema),
}) satisfies BodySchema<'POST /admin/users'>

const versionSchema = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 31 - 1))

const groupsSchema = v.object({
  groups: v.array(fieldSchema),
  version: versionSchema,
}) satisfies BodySchema<'POST /admin/users/:id/groups'>

const identitySchema = v.object({
  name: fieldSchema,
  email: fieldSchema,
  username: v.optional(fieldSchema),
  version: versionSchema,
}) satisfies BodySchema<'POST /admin/users/:id/identity'>

const idsSchema = v.pipe(v.array(queryTextSchema), v.maxLength(MAX_BULK_USER_COUNT))

const bulkSchema = v.variant('action', [
  v.object({ action: v.picklist(['disable', 'enable', 'unlock', 'end-sessions', 'delete']), ids: idsSchema }),
  v.object({ action: v.picklist(['add-to-group', 'remove-from-group']), group: fieldSchema, ids: idsSchema }),
]) satisfies BodySchema<'POST /admin/bulk'>

const getUserId = (c: Context) => readQuery(c, idSchema).id

/** Creates the routes that manage users. They must be mounted behind `requireAdmin`. */
export function createUserRoutes(context: ServerContext) {
  const { db } = context
  // For routes that grant access, for which a stolen cookie or an unattended screen must not be enough.
  const recentSignIn = requireRecentSignIn(context)

  const getAuthor = (c: Context<SessionEnv>) => ({
    actor: c.var.session.user.email,
    ipAddress: context.getClientIp(c),
  })
  const createService = (c: Context<SessionEnv>) => createUserService(context, getAuthor(c))

  /** Returns a handler that applies `change` and responds with the updated user. */
  const createChangeHandler =
    (change: (users: UserService, id: string, c: Context) => Promise<unknown>) =>
    async (c: Context<SessionEnv>) => {
      const id = getUserId(c)
      await change(createService(c), id, c)
      return c.json(await getUserDetails(context, id))
    }

  async function deliverLink({ user, link }: UserWithLink, locale: string | undefined): Promise<IssuedLink> {
    const mail = context.config.mail
      ? await Promise.race([
          sendPasswordLink(context, { ...link, recipient: user, locale }),
          sleep(MAIL_WAIT_TIMEOUT_MS, 'pending' as const, { ref: false }),
        ])
      : 'none'
    return { url: link.url, expiresAt: link.expiresAt.toISOString(), mail }
  }

  return new Hono<SessionEnv>()
    .get('/users', async (c) => c.json(await findUsers(db, readQuery(c, filterSchema))))
    .get('/users.csv', async (c) => {
      const filter = readQuery(c, filterSchema)
      await recordAuditEvent(db, { ...getAuthor(c), event: 'users-exported' })
      return c.body(createUserCsvStream(db, filter), 200, {
        'Content-Type': 'text/csv; charset=utf-8',
        'Content-Disposition': `attachment; filename="users-${new Date().toISOString().slice(0, 10)}.csv"`,
      })
    })
    .post('/bulk', async (c) => {
      const { ids, ...action } = await readBody(c, bulkSchema)
      return c.json({ changedCount: await createService(c).applyBulkAction(ids, action) })
    })
    .post('/users', recentSignIn, async (c) => {
      const { language, ...invitation } = await readBody(c, invitationSchema)
      return c.json(await deliverLink(await createService(c).inviteUser(invitation), language))
    })
    .get('/users/:id', async (c) => c.json(await getUserDetails(context, getUserId(c))))
    .post('/users/:id/link', recentSignIn, async (c) => {
      const { language } = await readBody(c, linkSchema)
      return c.json(await deliverLink(await createService(c).issueLink(getUserId(c)), language))
    })
    .post(
      '/users/:id/identity',
      recentSignIn,
      createChangeHandler(async (users, id, c) => {
        const { version, ...identity } = await readBody(c, identitySchema)
        await users.setIdentity(id, identity, version)
      }),
    )
    .post(
      '/users/:id/unlock',
      createChangeHandler((users, id) => users.unlockUser(id)),
    )
    .post(
      '/users/:id/groups',
      createChangeHandler(async (users, id, c) => {
        const { groups, version } = await readBody(c, groupsSchema)
        await users.setGroups(id, groups, version)
      }),
    )
    .post(
      '/users/:id/make-admin',
      recentSignIn,
      createChangeHandler((users, id) => users.setAdmin(id, true)),
    )
    .post(
      '/users/:id/unmake-admin',
      createChangeHandler((users, id) => users.setAdmin(id, false)),
    )
    .post(
      '/users/:id/disable',
      createChangeHandler((users, id) => users.setDisabled(id, true)),
    )
    .post(
      '/users/:id/enable',
      createChangeHandler((users, id) => users.setDisabled(id, false)),
    )
    .post(
      '/users/:id/reset-factors',
      recentSignIn,
      createChangeHandler((users, id) => users.resetFactors(id)),
    )
    .post(
      '/users/:id/end-sessions',
      createChangeHandler((users, id) => users.revokeSessions(id)),
    )
    .post('/users/:id/delete', async (c) => {
      await createService(c).deleteUser(getUserId(c))
      return c.body(null, 204)
    })
}
