// The only module that creates, validates and revokes sessions.
import { randomBytes, randomUUID } from 'node:crypto'
import { sql, type Selectable } from 'kysely'
import type { SessionSummary } from '../../shared/portal/account.ts'
import type { Config } from '../config/schema.ts'
import { getSsoSessionHours } from '../config/sso.ts'
import type { ServerContext } from '../context.ts'
import { createBatchedLookup, createWriteBehind } from '../database/batch.ts'
import type { Database } from '../database/open.ts'
import type { Db, Tables } from '../database/tables.ts'
import { DAY_MS, getMaxTrustedTime, HOUR_MS, MINUTE_MS } from '../runtime/clock.ts'
import { log } from '../runtime/log.ts'
import { getAccountState, isSecondFactorRequired } from '../users/account-state.ts'
import { toUser, USER_COLUMNS, type User } from '../users/user.ts'
import { readCookie, verifySignedValue } from './cookies.ts'
import {
  getDomainCookie,
  getSessionCookieName,
  type CookieSession,
  type GateCookie,
} from './session-cookies.ts'

/** The minimum interval between two writes of a session's last use, so that nearly every lookup only reads. */
const TOUCH_INTERVAL_MS = MINUTE_MS
const RECENT_AUTHENTICATION_MS = 10 * MINUTE_MS
/** The lifetime of a session without "Keep me signed in". */
const BROWSER_SESSION_LIFETIME_MS = DAY_MS
const MAX_LISTED_SESSIONS = 100
const MAX_USER_AGENT_LENGTH = 500
/** The `method` of a session that Foyer 0.1 opened. With `cookieDomain`, its token was sent to every app's host. */
const RELEASE_0_1_METHOD = 'unknown'

/** Every way to obtain a session. `sso` is recorded with its provider, as `sso:ID`. */
export const AUTHENTICATION_METHODS = [
  'password',
  'directory',
  'totp',
  'recovery-code',
  'passkey',
  'sso',
  'link',
  'password-change',
] as const

export type AuthenticationMethod = Exclude<(typeof AUTHENTICATION_METHODS)[number], 'sso'> | `sso:${string}`

/** A valid session. `Tables['session']` documents the fields. */
export interface Session {
  id: string
  user: User
  method: string
  secondFactor: boolean
  remember: boolean
  authenticatedAt?: Date
  /** The absolute timeout, under the current config. */
  expiresAt: Date
}

export interface NewSession {
  /** The id of the same user's session that this one replaces, so that their sign-ins to apps continue. */
  id?: string
  user: User
  method: AuthenticationMethod
  remember: boolean
  secondFactor?: boolean
  /** Defaults to the current time. Null means unknown, and the session never counts as recent. */
  authenticatedAt?: Date | null
  providerSessionId?: string
  ipAddress?: string
  userAgent?: string
}

type SessionContext = Pick<ServerContext, 'config' | 'database' | 'secret' | 'url'>
type SessionTimestamps = Pick<Selectable<Tables['session']>, 'createdAt' | 'expiresAt'>

/** Returns the absolute timeout of a session of `user`. */
function getMaxLifetimeMs(config: Config, user: User): number {
  const providerHours = getSsoSessionHours(config.sso, user.source) ?? Infinity
  return Math.min(config.sessions.maxDays * DAY_MS, providerHours * HOUR_MS)
}

/** Applies the current config, so that shortening a timeout also affects open sessions. */
const getAbsoluteTimeout = (config: Config, user: User, { createdAt, expiresAt }: SessionTimestamps) =>
  Math.min(new Date(expiresAt).getTime(), new Date(createdAt).getTime() + getMaxLifetimeMs(config, user))

/**
 * Inserts a session. Only `auth/sign-in.ts` may call it, because it checks neither the account state nor MFA.
 * @returns The argument of `setSessionCookies`.
 */
export async function createSession(
  db: Db,
  config: Config,
  { id = randomUUID(), user, authenticatedAt, userAgent, ...fields }: NewSession,
): Promise<CookieSession & { token: string }> {
  const now = new Date()
  const token = randomBytes(24).toString('base64url')
  const lifetimeMs = Math.min(
    getMaxLifetimeMs(config, user),
    fields.remember ? Infinity : BROWSER_SESSION_LIFETIME_MS,
  )
  const expiresAt = new Date(now.getTime() + lifetimeMs)
  await db
    .insertInto('session')
    .values({
      ...fields,
      id,
      token,
      userId: user.id,
      userAgent: userAgent?.slice(0, MAX_USER_AGENT_LENGTH),
      authenticatedAt: authenticatedAt === undefined ? now : authenticatedAt,
      createdAt: now,
      updatedAt: now,
      expiresAt,
    })
    .execute()
  return { id, token, remember: fields.remember, expiresAt }
}

/** Prepares the queries that run for every gate request. Concurrent calls share one statement. */
function prepareQueries(database: Database) {
  const { db } = database
  const createLookup = (keyColumn: 'session.token' | 'session.id') =>
    createBatchedLookup(database, (keys) =>
      db
        .selectFrom(keys.as('requested'))
        .innerJoin('session', keyColumn, 'requested.value')
        .innerJoin('user', 'user.id', 'session.userId')
        .select(['requested.value as key', 'session.id as sessionId', 'session.method', ...USER_COLUMNS])
        .select(['session.token', 'session.createdAt', 'session.updatedAt', 'session.expiresAt'])
        .select(['session.secondFactor', 'session.remember', 'session.authenticatedAt']),
    )
  return {
    findRow: createLookup('session.token'),
    findRowById: createLookup('session.id'),
    touchRow: createWriteBehind((tokens: string[]) =>
      // The sessions are valid, so a failed write, such as on a full disk, must not deny access.
      touchSessions(db, tokens).catch((error) => log.warn('session-touch-failed', { error })),
    ),
  }
}

const queriesByDatabase = new WeakMap<Database, ReturnType<typeof prepareQueries>>()

/** Records a use. It also discards future timestamps, which would become trusted when the clock reaches them. */
async function touchSessions(db: Db, tokens: string[]) {
  const now = new Date()
  const maxTrustedTime = new Date(getMaxTrustedTime())
  await db
    .updateTable('session')
    .set({
      updatedAt: now,
      createdAt: sql`case when "createdAt" > ${maxTrustedTime} then ${now} else "createdAt" end`,
      authenticatedAt: sql`case when "authenticatedAt" <= ${maxTrustedTime} then "authenticatedAt" end`,
    })
    .where('token', 'in', tokens)
    .execute()
}

/**
 * Returns the session of a `Cookie` header if its signature is valid, it is within its timeouts, its account is
 * active and it satisfies the MFA policy. Nothing is cached, so any change applies from the next request.
 *
 * @param options.ignoreMfaPolicy Also returns a session that lacks a required second factor. Such a session must
 *   not grant access.
 */
export async function findSession(
  context: SessionContext,
  cookieHeader: string | undefined,
  options?: { ignoreMfaPolicy: boolean },
): Promise<Session | undefined> {
  const cookieValue = readCookie(cookieHeader, getSessionCookieName(context.url))
  const row = await findRowByToken(context, cookieValue)
  if (context.config.cookieDomain && row?.method === RELEASE_0_1_METHOD) return
  return validateAndTouch(context, row, options)
}

/** Like `findSession`, for the `value` of a cookie that the gate reads. The result must not open the portal. */
export async function findGateSession(
  context: SessionContext,
  cookie: GateCookie,
  value: string | undefined,
): Promise<Session | undefined> {
  if (cookie.kind === 'portal') return validateAndTouch(context, await findRowByToken(context, value))
  const id = verifySignedValue(value, cookie.signingKey)
  if (id) return validateAndTouch(context, await getQueries(context).findRowById(id))

  const row = cookie.kind === 'domain' ? await findRowByToken(context, value) : undefined
  return row?.method === RELEASE_0_1_METHOD ? validateAndTouch(context, row) : undefined
}

/** Applies `findGateSession` to the cookie of `cookieDomain` in a `Cookie` header. */
export async function findDomainSession(context: SessionContext, cookieHeader: string | undefined) {
  const cookie = getDomainCookie(context)
  return cookie && findGateSession(context, cookie, readCookie(cookieHeader, cookie.name))
}

const getQueries = ({ database }: SessionContext) =>
  queriesByDatabase.getOrInsertComputed(database, prepareQueries)

async function findRowByToken(context: SessionContext, cookieValue: string | undefined) {
  const token = verifySignedValue(cookieValue, context.secret)
  return token ? getQueries(context).findRow(token) : undefined
}

async function validateAndTouch(
  context: SessionContext,
  row: SessionRow | undefined,
  options?: { ignoreMfaPolicy: boolean },
) {
  const session = row && toValidSession(context.config, row, options)
  if (session && Math.abs(Date.now() - new Date(row.updatedAt).getTime()) > TOUCH_INTERVAL_MS)
    await getQueries(context).touchRow(row.token)
  return session
}

/** Like `findSession`, but by the session's `id`, and without recording a use. */
export async function findSessionById(context: SessionContext, id: string): Promise<Session | undefined> {
  const row = await getQueries(context).findRowById(id)
  return row && toValidSession(context.config, row)
}

type SessionRow = NonNullable<Awaited<ReturnType<ReturnType<typeof prepareQueries>['findRow']>>>

function toValidSession(
  config: Config,
  row: SessionRow,
  options?: { ignoreMfaPolicy: boolean },
): Session | undefined {
  const user = toUser(row)
  const expiresAt = getAbsoluteTimeout(config, user, row)
  const idleTimeout = new Date(row.updatedAt).getTime() + config.sessions.idleHours * HOUR_MS
  const isUnexpired = Date.now() < Math.min(expiresAt, idleTimeout)
  if (!isUnexpired || getAccountState(config, user) !== 'active') return
  if (!row.secondFactor && !options?.ignoreMfaPolicy && isSecondFactorRequired(config, user)) return
  return {
    id: row.sessionId,
    user,
    method: row.method,
    secondFactor: Boolean(row.secondFactor),
    remember: Boolean(row.remember),
    authenticatedAt: row.authenticatedAt ? new Date(row.authenticatedAt) : undefined,
    expiresAt: new Date(expiresAt),
  }
}

/** Whether the user presented a credential within the last 10 minutes. A future timestamp does not count. */
export function isRecentlyAuthenticated({ authenticatedAt }: Session): boolean {
  const time = authenticatedAt?.getTime() ?? 0
  return time > Date.now() - RECENT_AUTHENTICATION_MS && time <= getMaxTrustedTime()
}

/** Lists the unexpired sessions of `user`: that with `currentId` first, then by last use. */
export async function listSessions(
  db: Db,
  config: Config,
  user: User,
  currentId = '',
): Promise<SessionSummary[]> {
  const now = Date.now()
  const rows = await db
    .selectFrom('session')
    .select(['id', 'userAgent', 'ipAddress', 'updatedAt'])
    .where('userId', '=', user.id)
    .where('expiresAt', '>', new Date(now))
    .where('updatedAt', '>', new Date(now - config.sessions.idleHours * HOUR_MS))
    .where('createdAt', '>', new Date(now - getMaxLifetimeMs(config, user)))
    .orderBy((session) => session('id', '=', currentId), 'desc')
    .orderBy('updatedAt', 'desc')
    .limit(MAX_LISTED_SESSIONS)
    .execute()
  return rows.map((row) => ({
    id: row.id,
    current: row.id === currentId,
    userAgent: row.userAgent ?? '',
    ipAddress: row.ipAddress ?? '',
    lastUsedAt: new Date(row.updatedAt).toISOString(),
  }))
}

/** Locks the row of a session until `transaction` ends. Returns false if the session has been revoked. */
export async function lockSession(transaction: Db, sessionId: string): Promise<boolean> {
  // SQLite has no `select for update`.
  const { numUpdatedRows } = await transaction
    .updateTable('session')
    .set({ updatedAt: sql.ref('updatedAt') })
    .where('id', '=', sessionId)
    .executeTakeFirst()
  return numUpdatedRows > 0n
}

/** Records that the user of a session has presented a TOTP code in it. */
export async function markSecondFactor(db: Db, sessionId: string): Promise<void> {
  await db.updateTable('session').set({ secondFactor: true }).where('id', '=', sessionId).execute()
}

/** Records that the TOTP codes presented in a user's sessions no longer count, because TOTP was removed. */
export async function unmarkSecondFactor(db: Db, userId: string): Promise<void> {
  await db
    .updateTable('session')
    .set({ secondFactor: false })
    .where('userId', '=', userId)
    .where('method', '!=', 'passkey')
    .execute()
}

/** Deletes one session if it belongs to `userId`. Returns the number of deleted sessions. */
export async function revokeSession(db: Db, userId: string, sessionId: string): Promise<number> {
  const { numDeletedRows } = await db
    .deleteFrom('session')
    .where('userId', '=', userId)
    .where('id', '=', sessionId)
    .executeTakeFirst()
  return Number(numDeletedRows)
}

/** Like `revokeSession`, for a device that the user no longer trusts: its offline OIDC grants end too. */
export async function revokeSessionAndGrants(db: Db, userId: string, sessionId: string): Promise<number> {
  const revokedCount = await revokeSession(db, userId, sessionId)
  await db.deleteFrom('oidcGrant').where('userId', '=', userId).where('sessionId', '=', sessionId).execute()
  return revokedCount
}

/**
 * Deletes a user's sessions, OIDC grants, access tokens and challenges, such as sign-ins that wait for a code.
 * @param options.except The id of a session to keep.
 * @param options.keepChallenges Lets sign-ins that are in progress continue.
 * @param options.keepAccessTokens For a revocation that implies no compromise of the account.
 * @returns The number of deleted sessions.
 */
export async function revokeUserSessions(
  db: Db,
  userId: string,
  { except = '', keepChallenges = false, keepAccessTokens = false } = {},
): Promise<number> {
  // Challenges first: this waits for a transaction that is exchanging one for a session, which is then deleted too.
  if (!keepChallenges) await db.deleteFrom('challenge').where('userId', '=', userId).execute()
  const { numDeletedRows } = await db
    .deleteFrom('session')
    .where('userId', '=', userId)
    .where('id', '!=', except)
    .executeTakeFirst()
  await db.deleteFrom('oidcGrant').where('userId', '=', userId).where('sessionId', '!=', except).execute()
  if (!keepAccessTokens) await db.deleteFrom('accessToken').where('userId', '=', userId).execute()
  return Number(numDeletedRows)
}

/**
 * Deletes the sessions that a provider's logout token names by `sid`, `subject` or both. With both, it includes the
 * subject's sessions that have no recorded `sid`.
 * @returns The users who lost a session.
 */
export async function revokeProviderSessions(
  db: Db,
  { source, sid, subject }: { source: string; sid?: string; subject?: string },
): Promise<Pick<User, 'id' | 'email'>[]> {
  if (!sid && !subject) return []
  let query = db.deleteFrom('session').returning('userId')
  if (subject)
    query = query.where(
      'userId',
      'in',
      db
        .selectFrom('credential')
        .select('userId')
        .where('source', '=', source)
        .where('subject', '=', subject),
    )
  else query = query.where('method', '=', source)
  if (sid)
    query = query.where((session) => {
      const hasSid = session('providerSessionId', '=', sid)
      return subject ? hasSid.or('providerSessionId', 'is', null) : hasSid
    })

  const userIds = (await query.execute()).map(({ userId }) => userId)
  if (!userIds.length) return []
  return db
    .selectFrom('user')
    .select(['id', 'email'])
    .where('id', 'in', [...new Set(userIds)])
    .execute()
}
