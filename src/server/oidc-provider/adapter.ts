// The storage behind oidc-provider. A code or token is found only while its grant's user has access to the app.
import { errors, Provider, type Adapter, type AdapterPayload } from 'oidc-provider'
import { hashToken } from '../auth/challenges.ts'
import type { ServerContext } from '../context.ts'
import { createBatchedLookup } from '../database/batch.ts'
import type { Database } from '../database/open.ts'
import type { User } from '../users/user.ts'
import { findGrantUser } from './access.ts'
import { SCOPES } from './claims.ts'
import { extendGrant, revokeGrant, type Grant } from './grants.ts'

const TOKEN_KINDS = ['AuthorizationCode', 'DeviceCode', 'AccessToken', 'RefreshToken']

/** The grant of the code or token that each request presented, once it has been checked. */
const accessByRequest = new WeakMap<object, { grant: Grant; user: User }>()

/** Returns the checked grant and user of the code or token in the request that the library is handling. */
export const getRequestAccess = () => Provider.ctx && accessByRequest.get(Provider.ctx)

const resolveUndefined = () => Promise.resolve(undefined)

/** Stores nothing. The library's sessions and interactions last for one request. */
const NULL_ADAPTER: Adapter = {
  upsert: resolveUndefined,
  find: resolveUndefined,
  findByUid: resolveUndefined,
  findByUserCode: resolveUndefined,
  consume: resolveUndefined,
  destroy: resolveUndefined,
  revokeByGrantId: resolveUndefined,
}

const toEpochSeconds = (time: Date | string) => Math.floor(new Date(time).getTime() / 1000)

/** Prepares the lookups of every token and userinfo request. Concurrent calls share one statement. */
const prepareQueries = (database: Database) => ({
  findToken: createBatchedLookup(database, (keys) =>
    database.db
      .selectFrom(keys.as('requested'))
      .innerJoin('oidcToken', 'oidcToken.key', 'requested.value')
      .selectAll('oidcToken'),
  ),
  findGrant: createBatchedLookup(database, (ids) =>
    database.db
      .selectFrom(ids.as('requested'))
      .innerJoin('oidcGrant', 'oidcGrant.id', 'requested.value')
      .selectAll('oidcGrant')
      .select('oidcGrant.id as key'),
  ),
})

const queriesByDatabase = new WeakMap<Database, ReturnType<typeof prepareQueries>>()

/** Returns the library's `adapter` option: a function from a model's name to its storage. */
export function createAdapterFactory(context: ServerContext) {
  return (kind: string): Adapter => {
    if (kind === 'Grant') return createGrantAdapter(context)
    return TOKEN_KINDS.includes(kind) ? createTokenAdapter(context, kind) : NULL_ADAPTER
  }
}

/** The library reads a grant only after its token, so it needs no query. Each token limits its own scope. */
const createGrantAdapter = ({ db }: ServerContext): Adapter => ({
  ...NULL_ADAPTER,
  async find(id) {
    const grant = getRequestAccess()?.grant
    if (grant?.id !== id) return
    const { userId, clientId, expiresAt } = grant
    const openid = { scope: SCOPES.join(' ') }
    return { jti: id, accountId: userId, clientId, exp: toEpochSeconds(expiresAt), openid }
  },
  destroy: (id) => revokeGrant(db, id),
})

function createTokenAdapter(context: ServerContext, kind: string): Adapter {
  const { db, database } = context
  const { findToken, findGrant } = queriesByDatabase.getOrInsertComputed(database, prepareQueries)

  return {
    ...NULL_ADAPTER,

    async upsert(token, payload, lifetimeSeconds = 0) {
      const { grantId, userCode } = payload
      const expiresAt = new Date(Date.now() + lifetimeSeconds * 1000)
      // `jti` is the token itself, of which only the hash is stored.
      const json = JSON.stringify({ ...payload, jti: undefined })
      await db
        .insertInto('oidcToken')
        .values({ key: hashToken(token), kind, grantId, userCode, payload: json, expiresAt })
        .execute()
      if (kind === 'RefreshToken' && grantId) await extendGrant(db, grantId, expiresAt)
    },

    async find(token) {
      const request = Provider.ctx
      const row = await findToken(hashToken(token))
      if (row?.kind !== kind) return
      if (row.grantId) {
        const grant = await findGrant(row.grantId)
        const user = grant && (await findGrantUser(context, grant))
        if (!user || !request) return
        accessByRequest.set(request, { grant, user })
      }
      const consumed = row.consumedAt ? toEpochSeconds(row.consumedAt) : undefined
      return { ...(JSON.parse(row.payload) as AdapterPayload), jti: token, consumed }
    },

    /** The library checks `consumed` before this call, so only the condition here stops a concurrent replay. */
    async consume(token) {
      const { numUpdatedRows } = await db
        .updateTable('oidcToken')
        .set({ consumedAt: new Date() })
        .where('key', '=', hashToken(token))
        .where('consumedAt', 'is', null)
        .executeTakeFirst()
      if (numUpdatedRows) return
      const grant = getRequestAccess()?.grant
      if (grant) await revokeGrant(db, grant.id)
      throw new errors.InvalidGrant(`${kind} already consumed`)
    },

    async destroy(token) {
      await db.deleteFrom('oidcToken').where('key', '=', hashToken(token)).execute()
    },
  }
}
