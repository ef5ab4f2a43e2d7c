// Brings a Foyer account in line with its directory entry. Sign-in and the recheck share this.
import { recordAuditEvent } from '../../audit/repository.ts'
import type { ServerContext } from '../../context.ts'
import type { Db } from '../../database/tables.ts'
import { ApiError } from '../../http/api-error.ts'
import { getMaxTrustedTime } from '../../runtime/clock.ts'
import { revokeUserSessions } from '../../sessions/sessions.ts'
import { isInAnyGroup, listConfiguredGroups } from '../../users/groups.ts'
import { updateUser } from '../../users/repository.ts'
import type { DirectoryState, User } from '../../users/user.ts'
import { createPlaceholderEmails, syncExternalUser, type ExternalUser } from '../external-user.ts'
import type { LdapAccountState } from './account-state.ts'
import type { LdapConnection } from './connection.ts'
import { listUserGroups } from './group-search.ts'
import { listEmailCandidates, type LdapUser } from './user-search.ts'

/** The `source` of directory users and of their credentials. */
export const LDAP_SOURCE = 'directory'

const MUST_CHANGE_STAMP = 'must-change'

/** What the directory says about a user: why they are denied, or else their current attributes. */
export type LdapProfile =
  { denial: DirectoryState } | { denial?: undefined; external: ExternalUser; state: LdapAccountState }

/**
 * Reads the groups and the email of `ldapUser`, on a connection that is bound as the service account.
 *
 * @param ldapUser Undefined if the entry no longer exists or no longer matches `directory.filter`.
 * @param user The linked account, if there is one.
 */
export async function readLdapProfile(
  context: ServerContext,
  connection: LdapConnection,
  ldapUser: LdapUser | undefined,
  user: User | undefined,
): Promise<LdapProfile> {
  if (!ldapUser) return { denial: 'removed' }
  const { subject, username, name, state } = ldapUser
  if (state.denial) return { denial: state.denial }

  const groups = await listUserGroups(connection, ldapUser, listConfiguredGroups(context.config))
  const { allowedGroups } = connection.config
  if (allowedGroups && !isInAnyGroup(groups, allowedGroups)) return { denial: 'not-allowed' }

  const [email = '', ...fallbackEmails] = [
    ...(await listEmailCandidates(connection, ldapUser, user?.email)),
    ...createPlaceholderEmails(username, subject),
  ]
  return { state, external: { source: LDAP_SOURCE, subject, username, name, email, fallbackEmails, groups } }
}

/** Returns the error for a denied account. Its owner has authenticated, so it can name the reason. */
export const createDenialError = (denial: DirectoryState) =>
  denial === 'removed' || denial === 'not-allowed'
    ? new ApiError('not-allowed', { reason: denial === 'removed' ? 'directory-removed' : undefined })
    : new ApiError(`account-${denial}`)

/** Stores `denial` on the account, which the gate reads, and ends its sessions. */
export async function denyLdapUser({ db }: ServerContext, user: User, denial: DirectoryState): Promise<void> {
  await db.transaction().execute(async (transaction) => {
    if (user.directoryState !== denial) await updateUser(transaction, user.id, { directoryState: denial })
    await endSessions(transaction, user, `directory-${denial}`)
  })
}

/**
 * Creates or updates the account of an allowed user. If the password has changed since Foyer last saw the entry,
 * the sessions end.
 *
 * @throws {ApiError} As `syncExternalUser`.
 */
export async function syncLdapUser(
  context: ServerContext,
  { external, state }: Exclude<LdapProfile, { denial: DirectoryState }>,
): Promise<{ user: User; hasPasswordChanged: boolean }> {
  const { db } = context
  let user = await syncExternalUser(context, external)
  if (user.directoryState) user = await updateUser(db, user.id, { directoryState: null })

  const { passwordStamp } = await db
    .selectFrom('credential')
    .select('passwordStamp')
    .where('source', '=', LDAP_SOURCE)
    .where('subject', '=', external.subject)
    .executeTakeFirstOrThrow()
  const hasPasswordChanged = isNewerPassword(state, passwordStamp)
  if (hasPasswordChanged || passwordStamp === null)
    await db.transaction().execute(async (transaction) => {
      await storePasswordStamp(transaction, external.subject, state)
      if (hasPasswordChanged) await endSessions(transaction, user, 'password-reset')
    })
  return { user, hasPasswordChanged }
}

/** Records the entry's current password as seen, so that the recheck does not treat it as a reset. */
export async function storePasswordStamp(db: Db, subject: string, state: LdapAccountState): Promise<void> {
  await db
    .updateTable('credential')
    .set({ passwordStamp: getPasswordStamp(state) })
    .where('source', '=', LDAP_SOURCE)
    .where('subject', '=', subject)
    .execute()
}

const getPasswordStamp = ({ mustChangePassword, passwordChangeTime }: LdapAccountState) =>
  mustChangePassword ? `${MUST_CHANGE_STAMP} ${passwordChangeTime}` : String(passwordChangeTime)

/** @param storedStamp Null for a new account, or for one that an earlier release stored. */
function isNewerPassword(state: LdapAccountState, storedStamp: string | null): boolean {
  if (storedStamp === getPasswordStamp(state)) return false
  if (state.mustChangePassword || storedStamp?.startsWith(MUST_CHANGE_STAMP)) return true
  if (storedStamp === null) return false
  // An older time comes from a replica that lags, unless the stored one came from a clock that was ahead.
  const storedTime = Number(storedStamp)
  return state.passwordChangeTime > storedTime || storedTime > getMaxTrustedTime()
}

async function endSessions(db: Db, user: User, cause: string): Promise<void> {
  if (await revokeUserSessions(db, user.id))
    await recordAuditEvent(db, {
      event: 'sessions-ended',
      subject: user.email,
      actor: LDAP_SOURCE,
      detail: cause,
    })
}
