import { randomUUID } from 'node:crypto'
import {
  MAX_ACCESS_TOKEN_LIFETIME_DAYS,
  MAX_ACCESS_TOKENS_PER_USER,
  type AccessTokenSummary,
  type NewAccessToken,
} from '../../shared/portal/account.ts'
import { recordAuditEvent, type AuditEntry } from '../audit/repository.ts'
import { generateToken, hashToken } from '../auth/challenges.ts'
import type { Config } from '../config/schema.ts'
import { getSsoSessionHours } from '../config/sso.ts'
import type { ServerContext } from '../context.ts'
import { createBatchedLookup, createWriteBehind } from '../database/batch.ts'
import { ApiError } from '../http/api-error.ts'
import { DAY_MS, MINUTE_MS } from '../runtime/clock.ts'
import { log } from '../runtime/log.ts'
import { lockSession, type Session } from '../sessions/sessions.ts'
import { getAccountState, isSecondFactorRequired } from '../users/account-state.ts'
import { toUser, USER_COLUMNS, type User } from '../users/user.ts'
import { getAppAccess } from './match-app.ts'

type TokenContext = Pick<ServerContext, 'config' | 'db'>

/** Distinguishes Foyer's tokens from an app's own, and lets secret scanners find them. */
const TOKEN_PREFIX = 'foyer_pat_'
const AUTHORIZATION_PATTERN = /^(bearer|basic) +(\S+)$/i
const TOUCH_INTERVAL_MS = MINUTE_MS

/** A token that is unexpired, and whose user is active. */
export interface ValidAccessToken {
  user: User
  appUrl: string
  secondFactor: boolean
  expiresAt: Date
}

/** Returns Foyer's token in an `Authorization` header: the Bearer token, or the Basic password or username. */
export function readAccessToken(authorization: string): string | undefined {
  const [, scheme = '', credentials = ''] = AUTHORIZATION_PATTERN.exec(authorization) ?? []
  const values =
    scheme.toLowerCase() === 'basic'
      ? Buffer.from(credentials, 'base64').toString().split(':')
      : [credentials]
  return values.findLast((value) => value.startsWith(TOKEN_PREFIX))
}

/** Foyer learns that an SSO provider has removed a user only at the next sign-in, so `sessionHours` applies too. */
export const getMaxTokenLifetimeDays = (config: Config, user: User) =>
  Math.min(MAX_ACCESS_TOKEN_LIFETIME_DAYS, (getSsoSessionHours(config.sso, user.source) ?? Infinity) / 24)

/**
 * Stores a token for the user of `session`, and returns it. Only its hash is kept.
 * @throws ApiError `forbidden`, `second-factor-required`, `too-many-tokens`, or `signed-out` after a revocation.
 */
export async function createAccessToken(
  { config, db }: TokenContext,
  session: Session,
  { name, appUrl, lifetimeDays }: NewAccessToken,
  ipAddress: string,
): Promise<string> {
  const { user, secondFactor } = session
  const app = config.apps.find(({ url, accessTokens }) => accessTokens && url === appUrl)
  const access = app && getAppAccess(session, app)
  if (!app || access !== 'allowed')
    throw new ApiError(access === 'second-factor' ? 'second-factor-required' : 'forbidden')

  const token = TOKEN_PREFIX + generateToken()
  const createdAt = new Date()
  const lifetimeMs = Math.min(lifetimeDays, getMaxTokenLifetimeDays(config, user)) * DAY_MS
  await db.transaction().execute(async (transaction) => {
    // A concurrent revocation either ends the session first, or waits for the lock and then deletes the token.
    if (!(await lockSession(transaction, session.id))) throw new ApiError('signed-out')
    if ((await listAccessTokens({ config, db: transaction }, user.id)).length >= MAX_ACCESS_TOKENS_PER_USER)
      throw new ApiError('too-many-tokens')
    await transaction
      .insertInto('accessToken')
      .values({
        id: randomUUID(),
        digest: hashToken(token),
        userId: user.id,
        name,
        appUrl,
        secondFactor,
        createdAt,
        expiresAt: new Date(createdAt.getTime() + lifetimeMs),
      })
      .execute()
    await recordAuditEvent(transaction, {
      event: 'access-token-created',
      subject: user.email,
      ipAddress,
      detail: `${app.name}: ${name}`,
    })
  })
  return token
}

const getAppName = ({ apps }: Config, appUrl: string) =>
  apps.find(({ url }) => url === appUrl)?.name ?? appUrl

/** Lists the unexpired tokens of a user, newest first. */
export async function listAccessTokens(
  { config, db }: TokenContext,
  userId: string,
): Promise<AccessTokenSummary[]> {
  const rows = await db
    .selectFrom('accessToken')
    .select(['id', 'name', 'appUrl', 'createdAt', 'expiresAt', 'lastUsedAt'])
    .where('userId', '=', userId)
    .where('expiresAt', '>', new Date())
    .orderBy('createdAt', 'desc')
    .execute()
  return rows.map(({ id, name, appUrl, createdAt, expiresAt, lastUsedAt }) => ({
    id,
    name,
    appName: getAppName(config, appUrl),
    createdAt: new Date(createdAt).toISOString(),
    expiresAt: new Date(expiresAt).toISOString(),
    lastUsedAt: lastUsedAt ? new Date(lastUsedAt).toISOString() : undefined,
  }))
}

/** Deletes the token `id` if it belongs to `user`, and writes the audit event. Returns whether it existed. */
export function revokeAccessToken(
  { config, db }: TokenContext,
  user: Pick<User, 'id' | 'email'>,
  id: string,
  { actor, ipAddress }: Pick<AuditEntry, 'actor' | 'ipAddress'>,
): Promise<boolean> {
  return db.transaction().execute(async (transaction) => {
    const row = await transaction
      .deleteFrom('accessToken')
      .where('userId', '=', user.id)
      .where('id', '=', id)
      .returning(['name', 'appUrl'])
      .executeTakeFirst()
    if (!row) return false
    await recordAuditEvent(transaction, {
      event: 'access-token-revoked',
      subject: user.email,
      actor,
      ipAddress,
      detail: `${getAppName(config, row.appUrl)}: ${row.name}`,
    })
    return true
  })
}

/** Creates a function that finds a valid token by its hash, and records the use. */
export function createAccessTokenFinder({ config, database, db }: ServerContext) {
  const findRow = createBatchedLookup(database, (digests) =>
    db
      .selectFrom(digests.as('requested'))
      .innerJoin('accessToken', 'accessToken.digest', 'requested.value')
      .innerJoin('user', 'user.id', 'accessToken.userId')
      .select(['requested.value as key', 'accessToken.appUrl', 'accessToken.secondFactor', ...USER_COLUMNS])
      .select(['accessToken.createdAt', 'accessToken.lastUsedAt', 'accessToken.expiresAt']),
  )
  const touchRow = createWriteBehind((digests: string[]) =>
    db
      .updateTable('accessToken')
      .set({ lastUsedAt: new Date() })
      .where('digest', 'in', digests)
      .execute()
      .catch((error) => log.warn('access-token-touch-failed', { error })),
  )

  return async (digest: string): Promise<ValidAccessToken | undefined> => {
    const row = await findRow(digest)
    if (!row) return
    const user = toUser(row)
    const secondFactor = Boolean(row.secondFactor)
    const expiresAt = Math.min(
      new Date(row.expiresAt).getTime(),
      new Date(row.createdAt).getTime() + getMaxTokenLifetimeDays(config, user) * DAY_MS,
    )
    if (Date.now() >= expiresAt || getAccountState(config, user) !== 'active') return
    if (!secondFactor && isSecondFactorRequired(config, user)) return
    if (Date.now() - new Date(row.lastUsedAt ?? 0).getTime() > TOUCH_INTERVAL_MS) await touchRow(digest)
    return { user, appUrl: row.appUrl, secondFactor, expiresAt: new Date(expiresAt) }
  }
}
