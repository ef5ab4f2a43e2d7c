// Users as admins see them.
import { expressionBuilder, sql } from 'kysely'
import type { ManagedUser } from '../../shared/portal/admin.ts'
import type { Db, Tables } from '../database/tables.ts'
import { ApiError } from '../http/api-error.ts'
import { toUser, USER_COLUMNS } from './user.ts'

const eb = expressionBuilder<Tables, 'user'>()

/** An SQL condition on `user`: TOTP is enrolled. */
export const isEnrolled = eb.exists(
  eb
    .selectFrom('totp')
    .select('totp.userId')
    .whereRef('totp.userId', '=', 'user.id')
    .where('verified', '=', true),
)

/** Builds a query on the rate limit counters that currently lock a user out. */
export const selectLockouts = () =>
  eb
    .selectFrom('throttle')
    // The condition of the partial index `throttle_lockout`.
    .where(sql<boolean>`failures >= "maxFailures" and throttle."userId" is not null`)
    .where('throttle.expiresAt', '>', new Date())

/** Returns the users with these `ids`, in the same order. An unknown id is skipped. */
export async function findManagedUsers(db: Db, ids: string[]): Promise<ManagedUser[]> {
  if (!ids.length) return []
  const rows = await db
    .selectFrom('user')
    .select([
      ...USER_COLUMNS,
      'user.version',
      'user.invited',
      'user.lastSignInAt',
      isEnrolled.as('secondFactor'),
      selectLockouts()
        .select(({ fn }) => fn.max('throttle.expiresAt').as('expiresAt'))
        .whereRef('throttle.userId', '=', 'user.id')
        .as('lockedUntil'),
    ])
    .where('user.id', 'in', ids)
    .execute()
  const userById = new Map(
    rows.map((row) => [
      row.id,
      {
        ...toUser(row),
        version: row.version,
        invited: Boolean(row.invited),
        secondFactor: Boolean(row.secondFactor),
        lockedUntil: formatTime(row.lockedUntil),
        lastSignInAt: formatTime(row.lastSignInAt),
      },
    ]),
  )
  return ids.flatMap((id) => userById.get(id) ?? [])
}

/**
 * Returns the user with this `id`.
 * @throws ApiError `no-such-user`.
 */
export async function getManagedUser(db: Db, id: string): Promise<ManagedUser> {
  const [user] = await findManagedUsers(db, [id])
  if (!user) throw new ApiError('no-such-user')
  return user
}

/** Returns `time` as ISO 8601, or undefined for null and for the epoch, which both mean never. */
export function formatTime(time: Date | string | null): string | undefined {
  const date = new Date(time ?? 0)
  return date.getTime() ? date.toISOString() : undefined
}
