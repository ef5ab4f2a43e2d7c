// Accounts whose identity comes from a directory or an SSO provider.
import { createHash } from 'node:crypto'
import { recordAuditEvent } from '../audit/repository.ts'
import { listChangeEntries } from '../audit/user-changes.ts'
import type { ServerContext } from '../context.ts'
import type { Db } from '../database/tables.ts'
import { ApiError } from '../http/api-error.ts'
import { findAdminGroups, isInAnyGroup } from '../users/groups.ts'
import { validateIdentity, type Identity } from '../users/identity.ts'
import {
  findUser,
  findUserByCredential,
  insertCredential,
  insertUser,
  isUniqueViolation,
  updateUser,
} from '../users/repository.ts'
import type { User } from '../users/user.ts'

const MAX_NAME_LENGTH = 100
/** A directory user has at most four email candidates, and a conflict rules one out. */
const MAX_SYNC_ATTEMPTS = 5

/** A user as a directory or an SSO provider describes them. */
export interface ExternalUser extends Identity {
  source: string
  /** The source's stable id, which survives a rename and is never reassigned. */
  subject: string
  /** If omitted, administrators manage the user's groups. */
  groups?: string[]
  /** The source has not verified `email`, so a change of it is not applied. */
  emailUnverified?: boolean
  /**
   * For a source whose users do not sign in by email. If `email` is invalid or belongs to another account of the same
   * source, the first available of these replaces it, and the account is created anyway.
   */
  fallbackEmails?: string[]
}

/** `admin` is undefined unless the config makes admin rights follow the source's groups. */
type SyncedUser = ExternalUser & { admin?: boolean }

/** Finds the account that is linked to `subject` at `source`. */
export const findLinkedUser = (db: Db, { source, subject }: Pick<ExternalUser, 'source' | 'subject'>) =>
  findUserByCredential(db, source, subject)

/** Returns emails in a reserved domain, for a user who has none. The last one is unique to `subject`. */
export const createPlaceholderEmails = (username: string, subject: string) =>
  [username, createHash('sha256').update(subject).digest('hex').slice(0, 16)].map(
    (localPart) => `${localPart}@directory.invalid`,
  )

/**
 * Creates or updates the account of `external`. It is found by `source` and `subject` alone: a matching email or
 * username never links two identities, and is never taken from another account.
 *
 * @throws {ApiError} `account-exists` if another account has the email or username of a new user, or `invalid-email`.
 */
export async function syncExternalUser(
  { db, config }: Pick<ServerContext, 'db' | 'config'>,
  profile: ExternalUser,
): Promise<User> {
  const adminGroups = findAdminGroups(config, profile.source)
  const external = { ...profile, admin: adminGroups && isInAnyGroup(profile.groups ?? [], adminGroups) }
  for (let attemptCount = 1; ; attemptCount++) {
    const user = await findLinkedUser(db, external)
    try {
      return await (user ? updateExternalUser(db, user, external) : createExternalUser(db, external))
    } catch (error) {
      // A concurrent sign-in can take the same subject, email or username first. The next attempt sees its result.
      const isConflict =
        error instanceof ApiError ? error.code === 'account-exists' : isUniqueViolation(error)
      if (!isConflict || attemptCount === MAX_SYNC_ATTEMPTS) throw error
    }
  }
}

async function createExternalUser(db: Db, external: SyncedUser): Promise<User> {
  const { source, subject, groups, fallbackEmails } = external
  const { name, emails, username } = normalizeIdentity(external)
  const [preferredEmail] = emails
  for (const identifier of [preferredEmail, username]) {
    const owner = await findOwner(db, identifier)
    // A local or SSO account with this name is probably the same person, and only an administrator can confirm that.
    if (owner && (owner.source !== source || !fallbackEmails))
      throw new ApiError('account-exists', { reason: `account-exists (${identifier})` })
  }
  const email = await findAvailable(db, emails)
  if (!email) throw new ApiError('account-exists')
  const identity = { name, email, username: await findAvailable(db, [username]) }

  return db.transaction().execute(async (transaction) => {
    const user = await insertUser(transaction, { ...identity, groups, source, admin: external.admin })
    await insertCredential(transaction, { userId: user.id, source, subject })
    await recordAuditEvent(transaction, { event: 'user-created', subject: email, detail: source })
    if (user.admin)
      await recordAuditEvent(transaction, { event: 'admin-granted', subject: email, actor: source })
    return user
  })
}

async function updateExternalUser(db: Db, user: User, external: SyncedUser): Promise<User> {
  const { name, emails, username } = normalizeIdentity(external)
  const changes = {
    name,
    email: (external.emailUnverified ? undefined : await findAvailable(db, emails, user)) ?? user.email,
    username: (await findAvailable(db, [username], user)) ?? user.username,
    groups: external.groups ?? user.groups,
    admin: external.admin ?? user.admin,
  }
  const updatedUser = { ...user, ...changes }
  const auditEntries = listChangeEntries(user, updatedUser)
  if (!auditEntries.length) return user

  return db.transaction().execute(async (transaction) => {
    for (const entry of auditEntries)
      await recordAuditEvent(transaction, { ...entry, actor: external.source })
    return updateUser(transaction, user.id, { ...changes, admin: external.admin })
  })
}

const findOwner = async (db: Db, identifier: string | undefined) =>
  identifier ? (await findUser(db, identifier))?.user : undefined

/** Returns the first of `identifiers` (emails or usernames) that belongs to `user` or to no account. */
async function findAvailable(db: Db, identifiers: (string | undefined)[], user?: User) {
  for (const identifier of identifiers) {
    if (!identifier) continue
    if (identifier === user?.email || identifier === user?.username) return identifier
    if (!(await findOwner(db, identifier))) return identifier
  }
}

/**
 * Keeps what Foyer can store. A source may allow more, such as a username with a space: its owner is then
 * identified to apps by email.
 *
 * @throws {ApiError} `invalid-email` if no email is valid.
 */
function normalizeIdentity({ name, email, username, fallbackEmails = [] }: ExternalUser) {
  function validateField(field: Partial<Identity>) {
    try {
      return validateIdentity({ name: 'valid', email: 'valid@example.com', ...field })
    } catch (error) {
      if (!(error instanceof ApiError)) throw error
    }
  }
  const emails = [email, ...fallbackEmails].flatMap((email) => validateField({ email })?.email ?? [])
  if (!emails[0]) throw new ApiError('invalid-email')
  const toDisplayName = (text: string) =>
    [...text.replace(/[\p{Cc}\p{Cs}]+/gu, ' ').trim()].slice(0, MAX_NAME_LENGTH).join('').trim()
  return {
    name: toDisplayName(name) || toDisplayName(emails[0]),
    emails,
    username: validateField({ username })?.username,
  }
}
