// Limits failed binds per directory entry, so that guesses made through Foyer never lock the account itself.
import { createHmac } from 'node:crypto'
import { sql } from 'kysely'
import type { ServerContext } from '../../context.ts'
import { MINUTE_MS } from '../../runtime/clock.ts'
import { claimFirstRejection, MAX_FAILURES_PER_ACCOUNT } from '../rate-limit.ts'
import type { LockoutPolicy } from './domain.ts'
import type { BindResult } from './password.ts'

const MIN_WINDOW_MS = 15 * MINUTE_MS
/** Added to the directory's window, so that its counter resets before Foyer's does. */
const CLOCK_SKEW_MS = MINUTE_MS

export interface BindTarget {
  /** Identifies the counter. It includes the time of the last password change, so that a reset lifts the limit. */
  key: string
  policy: LockoutPolicy
  /** The failures that the directory itself has counted, which include those of other applications. */
  failureCount: number
  /** The attempt probably comes from the account's owner: from a known browser, or just after a password reset. */
  isLikelyOwner: boolean
  /** The entry's account, if it has one. It lets an admin see the lockout and lift it. */
  userId?: string
}

/** Binds to one entry run serially, so that concurrent correct passwords never use up the limit. */
const lastAttempts = new Map<string, Promise<unknown>>()

/**
 * Returns how many failed binds an entry may reach. Guesses stop two below the directory's threshold, which leaves
 * one attempt for the owner. A known browser also has a limit of its own, in password/service.ts.
 */
export function getFailureLimit({ threshold }: LockoutPolicy, isLikelyOwner: boolean): number {
  return Math.max(1, isLikelyOwner ? threshold - 1 : Math.min(threshold - 2, MAX_FAILURES_PER_ACCOUNT))
}

/** Returns how long after the last failed bind Foyer forgets the failures. */
export const getFailureWindowMs = ({ windowMs }: LockoutPolicy) =>
  Number.isFinite(windowMs) ? Math.max(MIN_WINDOW_MS, windowMs + CLOCK_SKEW_MS) : MIN_WINDOW_MS

/** The key of an unknown name contains the name, and users sometimes type a password there. */
const getStoredKey = (secret: string, { key }: BindTarget) =>
  createHmac('sha256', secret).update(`ldap-bind ${key}`).digest('base64')

/** Returns true for only the first caller since the counter of `target` last grew, so that a rejection is audited once. */
export const claimFirstBindRejection = (
  { db, secret }: Pick<ServerContext, 'db' | 'secret'>,
  target: BindTarget,
) => claimFirstRejection(db, [getStoredKey(secret, target)])

/**
 * Counts an attempt and then runs `bind`. Counting first makes the limit hold for concurrent guesses, across
 * instances. The attempt is taken back unless the password was wrong, so an outage is not a failure.
 *
 * @returns The result of `bind`, or undefined if the limit was reached and `bind` did not run.
 */
export function runWithBindLimit(
  { db, secret }: Pick<ServerContext, 'db' | 'secret'>,
  target: BindTarget,
  bind: () => Promise<BindResult>,
): Promise<BindResult | undefined> {
  const key = getStoredKey(secret, target)

  async function reserveAttempt(): Promise<boolean> {
    const { policy, isLikelyOwner } = target
    const limit = getFailureLimit(policy, isLikelyOwner)
    const directoryCount = Number.isFinite(policy.threshold) ? target.failureCount : 0
    if (directoryCount >= limit) return false
    const now = new Date()
    const expiresAt = new Date(now.getTime() + getFailureWindowMs(policy))
    // A later expiry than a new row's was written before the clock stepped back.
    const maxExpiresAt = new Date(expiresAt.getTime() + CLOCK_SKEW_MS)
    const isCurrent = sql<boolean>`(throttle."expiresAt" > ${now} and throttle."expiresAt" <= ${maxExpiresAt})`
    const count = sql<number>`case when ${isCurrent} and throttle.failures >= excluded.failures then throttle.failures + 1 else excluded.failures end`
    const maxFailures = getFailureLimit(policy, false)
    const columns = { expiresAt, userId: target.userId, maxFailures, reported: false }
    const row = await db
      .insertInto('throttle')
      .values({ key, failures: directoryCount + 1, ...columns })
      .onConflict((conflict) =>
        conflict
          .column('key')
          .doUpdateSet({ failures: count, ...columns })
          .$call((update) => (Number.isFinite(limit) ? update.where(count, '<=', limit) : update)),
      )
      .returning('key')
      .executeTakeFirst()
    return Boolean(row)
  }

  const refundAttempt = () =>
    db
      .updateTable('throttle')
      .set({ failures: sql`failures - 1` })
      .where('key', '=', key)
      .execute()

  async function runAttempt() {
    if (!(await reserveAttempt())) return undefined
    const result = await bind().catch(async (error) => {
      await refundAttempt()
      throw error
    })
    // The directory resets its own count only on a successful bind.
    if (result.isBound) await db.deleteFrom('throttle').where('key', '=', key).execute()
    else if (result.isPasswordCorrect) await refundAttempt()
    return result
  }

  const previousAttempt = lastAttempts.get(key) ?? Promise.resolve()
  const attempt = previousAttempt.then(runAttempt, runAttempt).finally(() => {
    if (lastAttempts.get(key) === attempt) lastAttempts.delete(key)
  })
  lastAttempts.set(key, attempt)
  return attempt
}
