// Looks users up again without their password: for open sessions, passkeys and second-factor steps.
import type { ServerContext } from '../../context.ts'
import type { Db } from '../../database/tables.ts'
import { ApiError } from '../../http/api-error.ts'
import { runInBatches, scheduleJob } from '../../runtime/background.ts'
import { MINUTE_MS } from '../../runtime/clock.ts'
import { log } from '../../runtime/log.ts'
import { toUser, USER_COLUMNS, type User } from '../../users/user.ts'
import {
  getBindPassword,
  getDirectoryConfig,
  runWithLdapConnection,
  throwDirectoryUnavailable,
  type LdapConnection,
} from './connection.ts'
import { getDomainInfo } from './domain.ts'
import {
  syncLdapUser,
  createDenialError,
  denyLdapUser,
  LDAP_SOURCE,
  readLdapProfile,
  type LdapProfile,
} from './sync.ts'
import { findLdapUserBySubject } from './user-search.ts'

/** Users per connection. It is also the number of searches in flight. */
const BATCH_SIZE = 20
/** A row in one of these gives a user access without a new sign-in. */
const ACCESS_TABLES = ['session', 'oidcGrant', 'accessToken'] as const

const selectLinkedUsers = (db: Db) =>
  db
    .selectFrom('credential')
    .innerJoin('user', 'user.id', 'credential.userId')
    .select([...USER_COLUMNS, 'credential.subject'])
    .where('credential.source', '=', LDAP_SOURCE)

/** Returns the id of the directory entry that the account `userId` is linked to. */
export const findLdapSubject = async (db: Db, userId: string) =>
  (await selectLinkedUsers(db).where('credential.userId', '=', userId).executeTakeFirst())?.subject

const fetchProfile = async (
  context: ServerContext,
  connection: LdapConnection,
  user: User,
  subject: string,
) => readLdapProfile(context, connection, await findLdapUserBySubject(connection, subject), user)

/**
 * Asks the directory whether `user` may sign in now, and returns the updated account.
 *
 * @param options.afterPassword The sign-in began with a password, so it is void if that has changed since.
 * @throws {ApiError} The reason for a denial, `password-change-required`, `step-expired` or `directory-unavailable`.
 */
export async function recheckLdapUser(
  context: ServerContext,
  user: User,
  { afterPassword = false } = {},
): Promise<User> {
  const subject = await findLdapSubject(context.db, user.id)
  if (!context.config.directory || !subject) throw createDenialError('removed')
  const profile = await runWithLdapConnection(context, (connection) =>
    fetchProfile(context, connection, user, subject),
  ).catch(throwDirectoryUnavailable)
  if (profile.denial) {
    await denyLdapUser(context, user, profile.denial)
    throw createDenialError(profile.denial)
  }
  const { user: updatedUser, hasPasswordChanged } = await syncLdapUser(context, profile)
  if (afterPassword && hasPasswordChanged) throw new ApiError('step-expired', { reason: 'password-reset' })
  // After an administrator's reset, only the holder of the temporary password may sign in.
  if (!afterPassword && profile.state.mustChangePassword) throw new ApiError('password-change-required')
  return updatedUser
}

/**
 * Rechecks every directory user who has a session, an OIDC grant or an access token, in throttled batches.
 * A user who cannot be looked up keeps their sessions, and does not hold up the others. The round stops if the
 * directory is unreachable, or when `signal` is aborted.
 */
export async function recheckLdapSessions(context: ServerContext, signal?: AbortSignal): Promise<void> {
  const { timeoutSeconds } = getDirectoryConfig(context)
  let lastSubject = ''

  await runInBatches(async () => {
    if (signal?.aborted) return false
    const rows = await selectLinkedUsers(context.db)
      .where('credential.subject', '>', lastSubject)
      .where(({ exists, or, selectFrom }) =>
        or(
          ACCESS_TABLES.map((table) =>
            exists(
              selectFrom(table)
                .select('userId')
                .whereRef(`${table}.userId`, '=', 'user.id')
                .where('expiresAt', '>', new Date()),
            ),
          ),
        ),
      )
      .orderBy('credential.subject')
      .limit(BATCH_SIZE)
      .execute()
    if (!rows.length) return false
    lastSubject = rows.at(-1)?.subject ?? ''

    // Filled as lookups finish, so that those before a timeout still count.
    const profiles = new Map<User, LdapProfile>()
    let isReachable = false
    async function fetchProfiles(connection: LdapConnection) {
      await getDomainInfo(connection)
      isReachable = true
      await Promise.all(
        rows.map(async (row) => {
          const user = toUser(row)
          await fetchProfile(context, connection, user, row.subject).then(
            (profile) => profiles.set(user, profile),
            (error) => logFailure(error, user),
          )
        }),
      )
    }
    // Each user gets the time of one sign-in.
    await runWithLdapConnection(context, fetchProfiles, timeoutSeconds * rows.length).catch(logFailure)

    for (const [user, profile] of profiles)
      await (
        profile.denial ? denyLdapUser(context, user, profile.denial) : syncLdapUser(context, profile)
      ).catch((error) => logFailure(error, user))
    return isReachable && rows.length === BATCH_SIZE
  })
}

const logFailure = (error: unknown, user?: User) =>
  log.error('directory-failed', { user: user?.email, error })

/**
 * Runs `recheckLdapSessions` now, and again `directory.recheckMinutes` after each round ends.
 *
 * @returns A function that stops the schedule.
 * @throws {ConfigError} If the bind password is missing, so that it stops the start and not the first sign-in.
 */
export function scheduleLdapRecheck(context: ServerContext): () => void {
  const { directory } = context.config
  if (!directory) return () => {}
  getBindPassword(context)
  return scheduleJob((signal) => recheckLdapSessions(context, signal), {
    intervalMs: directory.recheckMinutes * MINUTE_MS,
    initialDelayMs: 0,
    failureEvent: 'recheck-failed',
  })
}
