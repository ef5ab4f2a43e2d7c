import { createHmac } from 'node:crypto'
import type { Context, MiddlewareHandler } from 'hono'
import { sql } from 'kysely'
import type { ServerContext } from '../context.ts'
import type { Db } from '../database/tables.ts'
import { ApiError } from '../http/api-error.ts'
import { getRateLimitNetwork } from '../http/client-ip.ts'
import { getMaxTrustedTime, MINUTE_MS } from '../runtime/clock.ts'

const WINDOW_MS = 15 * MINUTE_MS
export const MAX_FAILURES_PER_ACCOUNT = 10
const MAX_FAILURES_PER_IP = 100
const MAX_CHALLENGES_PER_IP = 5000

/** A counter of failures in a fixed window of 15 minutes, which starts at the first failure. */
export interface RateLimit {
  /** What is counted, such as `address:192.0.2.1`. */
  key: string
  /** The number of failures allowed per window. */
  limit: number
  /** If true, exceeding `limit` looks like a wrong guess instead of HTTP 429, which prevents account enumeration. */
  silent?: boolean
  /** If true, a success does not clear the counter, because several users share it. */
  shared?: boolean
  /** `clearUserRateLimits` deletes the counter for this user. */
  userId?: string
}

type RateLimitContext = Pick<ServerContext, 'db' | 'secret'>
type LimitsByKey = Map<string, RateLimit>

interface Counter {
  key: string
  failures: number
  reported: boolean | number
  expiresAt: Date | string
}

/** Returns a limit on one `kind` of attempt from the client's IP address, or from its /64 for IPv6. */
export const createIpRateLimit = (c: Context, context: ServerContext, kind: string): RateLimit => ({
  key: `${kind}:${getRateLimitNetwork(context.getClientIp(c))}`,
  limit: MAX_FAILURES_PER_IP,
  shared: true,
})

/**
 * Runs one guess at a secret, and counts it if it is wrong. The counters are read again after the guess, so a burst
 * of concurrent guesses learns no more than the limit allows, while any number of correct ones can run together.
 *
 * @param guess Resolves to undefined for a wrong guess. A rejection, such as for an outage, is not counted.
 * @returns The result of `guess`, or undefined if it was wrong or a silent limit is exceeded.
 * @throws ApiError `throttled` if a limit that is not silent is exceeded.
 */
export async function runWithRateLimit<Result>(
  context: RateLimitContext,
  limits: RateLimit[],
  guess: () => Promise<Result | undefined>,
): Promise<Result | undefined> {
  await checkRateLimits(context, limits)
  const result = await guess()
  if (result !== undefined && (await acceptSuccess(context, limits))) return result
  await consumeRateLimits(context, limits)
}

/**
 * Returns whether another attempt is allowed: false if a silent limit is reached.
 * @throws ApiError `throttled` if any other limit is reached.
 */
export async function checkRateLimits({ db, secret }: RateLimitContext, limits: RateLimit[]) {
  const limitsByKey = indexByStoredKey(secret, limits)
  return isBelowLimits(db, limitsByKey, await readCounters(db, limitsByKey))
}

/** Like `checkRateLimits`, for a guess that was correct. If it is allowed, clears the counters that are not shared. */
export async function acceptSuccess({ db, secret }: RateLimitContext, limits: RateLimit[]) {
  const limitsByKey = indexByStoredKey(secret, limits)
  const counters = await readCounters(db, limitsByKey)
  if (!(await isBelowLimits(db, limitsByKey, counters))) return false
  const keys = counters.map(({ key }) => key).filter((key) => !limitsByKey.get(key)?.shared)
  if (keys.length) await db.deleteFrom('throttle').where('key', 'in', keys).execute()
  return true
}

/**
 * Increments every counter, in one statement so that no increment is lost between instances. Returns and throws as
 * `checkRateLimits` would have just before.
 */
export async function consumeRateLimits({ db, secret }: RateLimitContext, limits: RateLimit[]) {
  const limitsByKey = indexByStoredKey(secret, limits)
  const expiresAt = new Date(Date.now() + WINDOW_MS)
  const isActive = isWindowActive()
  const counters = await db
    .insertInto('throttle')
    .values(
      [...limitsByKey].map(([key, { limit, userId = null }]) => ({
        key,
        failures: 1,
        maxFailures: limit,
        userId,
        expiresAt,
      })),
    )
    .onConflict((conflict) =>
      conflict.column('key').doUpdateSet({
        failures: sql`case when ${isActive} then throttle.failures + 1 else 1 end`,
        expiresAt: sql`case when ${isActive} then throttle."expiresAt" else excluded."expiresAt" end`,
        reported: sql`${isActive} and throttle.reported`,
        maxFailures: sql`excluded."maxFailures"`,
        userId: sql`excluded."userId"`,
      }),
    )
    .returningAll()
    .execute()
  return isBelowLimits(
    db,
    limitsByKey,
    counters.map((counter) => ({ ...counter, failures: counter.failures - 1 })),
  )
}

/** Lifts every lockout of a user. Limits per IP address remain. */
export async function clearUserRateLimits(db: Db, userId: string): Promise<void> {
  await db.deleteFrom('throttle').where('userId', '=', userId).execute()
}

/** Middleware that counts every request, for the public routes that store a challenge. */
export const limitChallenges =
  (context: ServerContext): MiddlewareHandler =>
  async (c, next) => {
    const limits = [{ ...createIpRateLimit(c, context, 'challenge'), limit: MAX_CHALLENGES_PER_IP }]
    // Checking first keeps a client that is over the limit from causing writes.
    await checkRateLimits(context, limits)
    await consumeRateLimits(context, limits)
    await next()
  }

/**
 * Keys are stored as HMACs, because users sometimes type a password into the username field. They are sorted, so that
 * concurrent statements lock rows in the same order.
 */
const indexByStoredKey = (secret: string, limits: RateLimit[]): LimitsByKey =>
  new Map(
    limits
      .map(
        (limit) =>
          [createHmac('sha256', secret).update(`throttle ${limit.key}`).digest('base64'), limit] as const,
      )
      .sort(([first], [second]) => (first < second ? -1 : 1)),
  )

/** An SQL condition. A window that starts in the future was opened while the clock was ahead, and is ignored. */
const isWindowActive = () =>
  sql<boolean>`(throttle."expiresAt" > ${new Date()} and throttle."expiresAt" <= ${new Date(getMaxTrustedTime() + WINDOW_MS)})`

const readCounters = (db: Db, limitsByKey: LimitsByKey): Promise<Counter[]> =>
  db
    .selectFrom('throttle')
    .select(['key', 'failures', 'reported', 'expiresAt'])
    .where('key', 'in', [...limitsByKey.keys()])
    .where(isWindowActive())
    .execute()

/** Marks the counters with the stored `keys` as reported. Returns true for only one caller per counter and window. */
export async function claimFirstRejection(db: Db, keys: string[]): Promise<boolean> {
  // Reading first keeps a client that is over the limit from causing writes.
  const unreported = db
    .selectFrom('throttle')
    .select('key')
    .where('key', 'in', keys)
    .where('reported', '=', false)
  const counter = await unreported.executeTakeFirst()
  if (!counter) return false
  const { numUpdatedRows } = await db
    .updateTable('throttle')
    .set({ reported: true })
    .where('key', '=', counter.key)
    .where('reported', '=', false)
    .executeTakeFirst()
  return numUpdatedRows > 0
}

async function isBelowLimits(db: Db, limitsByKey: LimitsByKey, counters: Counter[]): Promise<boolean> {
  const exhausted = counters.filter(({ key, failures }) => failures >= (limitsByKey.get(key)?.limit ?? 0))
  const refusing = exhausted.filter(({ key }) => !limitsByKey.get(key)?.silent)
  if (!refusing.length) return exhausted.length === 0
  const expiryTime = Math.max(...refusing.map(({ expiresAt }) => new Date(expiresAt).getTime()))
  const unreportedKeys = refusing.filter(({ reported }) => !reported).map(({ key }) => key)
  throw new ApiError('throttled', {
    retryAfter: Math.max(1, Math.ceil((expiryTime - Date.now()) / 1000)),
    isFirstRejection: unreportedKeys.length > 0 && (await claimFirstRejection(db, unreportedKeys)),
  })
}
