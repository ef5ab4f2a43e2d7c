// Sign-in with a directory password, and changes of one.
import type { FailureCode, PasswordChangeReason } from '../../../shared/sign-in.ts'
import { recordAuditEvent } from '../../audit/repository.ts'
import type { Config } from '../../config/schema.ts'
import type { ServerContext } from '../../context.ts'
import { ApiError } from '../../http/api-error.ts'
import { revokeUserSessions } from '../../sessions/sessions.ts'
import { normalizeName } from '../../users/identity.ts'
import type { User } from '../../users/user.ts'
import { findLinkedUser } from '../external-user.ts'
import { runWithLdapConnection, throwDirectoryUnavailable, type LdapConnection } from './connection.ts'
import { getDomainInfo, getLockoutPolicy, isDomainOfEntry } from './domain.ts'
import { submitGuess, type PasswordGuess } from './guess.ts'
import { claimFirstBindRejection, getFailureWindowMs, runWithBindLimit } from './lockout.ts'
import { bindAsDummyUser, changeEntryPassword, type BindResult } from './password.ts'
import { findLdapSubject } from './recheck.ts'
import {
  syncLdapUser,
  createDenialError,
  denyLdapUser,
  LDAP_SOURCE,
  readLdapProfile,
  storePasswordStamp,
} from './sync.ts'
import { findLdapUserByName, findLdapUserBySubject, type LdapUser } from './user-search.ts'

export interface LdapAttempt {
  /** As `parseSignInName` returns them. */
  name: string
  domain?: string
  /** If empty, the exchange runs as for a wrong password, and nothing is sent or counted for the entry. */
  password: string
  /** Replaces a password that has expired or must be changed. */
  newPassword?: string
  /** Whether the user `userId` has signed in from the requesting browser before. */
  isKnownDevice?: (userId: string) => boolean
}

/** `email` identifies the account in the audit log. `cause` is for the audit log only. */
export type LdapResult =
  | { status: 'authenticated'; user: User }
  | { status: 'password-change-required'; reason: PasswordChangeReason; email?: string }
  | { status: 'refused'; code: FailureCode; cause: string; email?: string; isWrongGuess: boolean }

/** Normalizes a typed name. With a directory, it splits off the prefix of `DOMAIN\name`. */
export function parseSignInName(
  { directory }: Pick<Config, 'directory'>,
  typedName: string,
): { name: string; domain?: string } {
  const name = normalizeName(typedName)
  const match = directory && /^([\w.-]+)\\(.*)$/s.exec(name)
  return match ? { domain: match[1], name: match[2] ?? '' } : { name }
}

/**
 * Whether the lower-case `domain` is a name of the domain of `directory.base`.
 *
 * @throws {ApiError} `directory-unavailable`.
 */
export const isDirectoryDomain = (context: ServerContext, domain: string): Promise<boolean> =>
  runWithLdapConnection(context, async (connection) =>
    isDomainOfEntry(connection.config, await getDomainInfo(connection), domain, connection.config.base),
  ).catch(throwDirectoryUnavailable)

/**
 * Searches for `attempt.name`, binds as that entry, and creates or updates its account. Until the directory has
 * confirmed the password, every failure has the code `wrong-credentials` and takes the same LDAP operations.
 *
 * @throws {ApiError} `directory-unavailable`, or `throttled` for a known device at the entry's limit.
 */
export function authenticateWithLdap(context: ServerContext, attempt: LdapAttempt): Promise<LdapResult> {
  const guess: PasswordGuess = { password: attempt.password }
  return runWithLdapConnection(context, async (connection): Promise<LdapResult> => {
    const { name, domain, password } = attempt
    const domainInfo = await getDomainInfo(connection)
    const ldapUser = await findLdapUserByName(connection, name)
    const user = await findLinkedUser(context.db, { source: LDAP_SOURCE, subject: ldapUser?.subject ?? '' })
    const email = user?.email
    const createWrongGuessResult = (cause: string) =>
      ({ status: 'refused', code: 'wrong-credentials', cause, email, isWrongGuess: true }) as const

    const isOtherDomain =
      ldapUser && domain && !isDomainOfEntry(connection.config, domainInfo, domain, ldapUser.dn)
    if (!ldapUser || !password || isOtherDomain) {
      const policy = getLockoutPolicy(connection.config, domainInfo, undefined, false)
      const target = { key: `name ${name}`, policy, failureCount: 0, isLikelyOwner: false }
      await runWithBindLimit(context, target, async () => ({ isPasswordCorrect: false }))
      await bindAsDummyUser(connection)
      return createWrongGuessResult(
        !ldapUser ? 'unknown-user' : isOtherDomain ? 'unknown-domain' : 'wrong-credentials',
      )
    }

    const isKnownDevice = Boolean(user && attempt.isKnownDevice?.(user.id))
    const bindResult = await verifyLdapPassword(context, connection, ldapUser, guess, {
      userId: user?.id,
      isKnownDevice,
    })
    if (!bindResult.isPasswordCorrect) return createWrongGuessResult(bindResult.cause)
    // As for a local account, being disabled in Foyer is not revealed.
    if (user?.disabled) return createWrongGuessResult('disabled')

    return finishAuthentication(context, connection, { ldapUser, user, bindResult }, attempt).catch(
      (error) => {
        if (!(error instanceof ApiError)) throw error
        const { code, details } = error as ApiError & { code: FailureCode }
        return { status: 'refused', code, cause: details.reason ?? code, email, isWrongGuess: false }
      },
    )
  }).catch(throwDirectoryUnavailable)
}

/**
 * Changes the directory password of a signed-in user, and ends their sessions other than `sessionId`.
 *
 * @throws {ApiError} `wrong-credentials`, `throttled`, `password-rejected`, the reason for a denial, or `directory-unavailable`.
 */
export async function changeLdapPassword(
  context: ServerContext,
  user: User,
  { sessionId, ...passwords }: { currentPassword: string; newPassword: string; sessionId: string },
): Promise<void> {
  const subject = await findLdapSubject(context.db, user.id)
  if (!passwords.currentPassword) throw new ApiError('wrong-credentials')

  const guess: PasswordGuess = { password: passwords.currentPassword }
  await runWithLdapConnection(context, async (connection) => {
    const ldapUser = subject ? await findLdapUserBySubject(connection, subject) : undefined
    if (!ldapUser || ldapUser.state.denial) throw createDenialError(ldapUser?.state.denial ?? 'removed')
    // The session proves who is asking, so the lockout can be named.
    if (ldapUser.state.isLockedOut) throw createDenialError('locked')
    // A session does not get the known device's limit, which relies on a second limit in password/service.ts.
    const bindResult = await verifyLdapPassword(context, connection, ldapUser, guess, {
      userId: user.id,
      isKnownDevice: false,
    })
    if (!bindResult.isPasswordCorrect)
      throw bindResult.cause === 'rate-limited'
        ? createThrottledError(ldapUser)
        : new ApiError('wrong-credentials')
    if (bindResult.failureCode) throw new ApiError(bindResult.failureCode)

    await changeEntryPassword(connection, ldapUser.dn, bindResult, passwords)
    await revokeUserSessions(context.db, user.id, { except: sessionId })
    const { state } = await reloadLdapUser(connection, ldapUser)
    await storePasswordStamp(context.db, ldapUser.subject, state)
  }).catch(throwDirectoryUnavailable)
}

/** Binds as `ldapUser` within the entry's limit. `cause` is why a password was not confirmed. */
async function verifyLdapPassword(
  context: ServerContext,
  connection: LdapConnection,
  ldapUser: LdapUser,
  guess: PasswordGuess,
  { userId, isKnownDevice }: { userId?: string; isKnownDevice: boolean },
): Promise<BindResult & { cause: string }> {
  const { subject, state } = ldapUser
  const { passwordChangeTime, lockoutPolicy: policy, failureCount } = state
  const isLikelyOwner = isKnownDevice || Boolean(state.isResetSinceFailure)
  const target = {
    key: `entry ${subject} ${passwordChangeTime}`,
    policy,
    failureCount,
    isLikelyOwner,
    userId,
  }
  const result = state.isLockedOut
    ? { isPasswordCorrect: false, failureCode: 'account-locked' as const }
    : await submitGuess(context, connection, ldapUser.dn, target, guess)
  if (!result && isKnownDevice)
    throw createThrottledError(ldapUser, await claimFirstBindRejection(context, target))
  if (!result || state.isLockedOut) await bindAsDummyUser(connection)
  if (!result) return { isPasswordCorrect: false, cause: 'rate-limited' }
  // OpenLDAP refuses a denied account as it does a wrong password, so the cause comes from the entry.
  const denial = connection.config.kind === 'ldap' && state.denial && `account-${state.denial}`
  return { ...result, cause: result.failureCode ?? (denial || 'wrong-credentials') }
}

const createThrottledError = ({ state }: LdapUser, isFirstRejection?: boolean) =>
  new ApiError('throttled', {
    retryAfter: Math.ceil(getFailureWindowMs(state.lockoutPolicy) / 1000),
    isFirstRejection,
  })

/** The part of a sign-in after the directory has confirmed the password. A failure is thrown as an `ApiError`. */
async function finishAuthentication(
  context: ServerContext,
  connection: LdapConnection,
  { ldapUser, user, bindResult }: { ldapUser: LdapUser; user?: User; bindResult: BindResult },
  { password, newPassword }: LdapAttempt,
): Promise<LdapResult> {
  const { failureCode, changeReason } = bindResult
  // Users are often not allowed to read groups. A password change needs the user's bind, and a second bind would use
  // up a grace login, so it reads them on another connection.
  const readProfile = (serviceConnection: LdapConnection) =>
    readLdapProfile(context, serviceConnection, ldapUser, user)
  let profile =
    newPassword === undefined
      ? await connection.bindServiceAccount().then(() => readProfile(connection))
      : await runWithLdapConnection(context, readProfile)

  if (profile.denial) {
    if (user) await denyLdapUser(context, user, profile.denial)
    throw createDenialError(profile.denial)
  }
  if (failureCode) throw new ApiError(failureCode)
  if (newPassword === undefined) {
    const { user: syncedUser } = await syncLdapUser(context, profile)
    return changeReason
      ? { status: 'password-change-required', reason: changeReason, email: syncedUser.email }
      : { status: 'authenticated', user: syncedUser }
  }

  // This request needs no second factor, so it may change only a password that the directory refuses.
  if (!changeReason) throw new ApiError('step-expired')
  await changeEntryPassword(connection, ldapUser.dn, bindResult, { currentPassword: password, newPassword })
  profile = { ...profile, state: (await reloadLdapUser(connection, ldapUser)).state }
  const { user: syncedUser } = await syncLdapUser(context, profile)
  await recordAuditEvent(context.db, {
    event: 'password-changed',
    subject: syncedUser.email,
    detail: LDAP_SOURCE,
  })
  return { status: 'authenticated', user: syncedUser }
}

async function reloadLdapUser(connection: LdapConnection, ldapUser: LdapUser): Promise<LdapUser> {
  await connection.bindServiceAccount()
  return (await findLdapUserBySubject(connection, ldapUser.subject)) ?? ldapUser
}
