import type { Context } from 'hono'
import type { Credentials, Outcome, PasswordChangeReason } from '../../../shared/sign-in.ts'
import { recordAuditEvent } from '../../audit/repository.ts'
import type { ServerContext } from '../../context.ts'
import { ApiError } from '../../http/api-error.ts'
import type { Session } from '../../sessions/sessions.ts'
import { getAccountState } from '../../users/account-state.ts'
import { findUser } from '../../users/repository.ts'
import { toPublicUser, type User } from '../../users/user.ts'
import { getDeviceId } from '../device-cookie.ts'
import {
  authenticateWithLdap,
  changeLdapPassword,
  isDirectoryDomain,
  parseSignInName,
} from '../ldap/authenticate.ts'
import {
  acceptSuccess,
  checkRateLimits,
  consumeRateLimits,
  createIpRateLimit,
  MAX_FAILURES_PER_ACCOUNT,
  type RateLimit,
} from '../rate-limit.ts'
import { completeSignIn, recordSignInFailure, runWithFailureAudit, startSession } from '../sign-in.ts'
import { verifyPassword } from './hash.ts'
import { hashNewPassword } from './policy.ts'
import { assertPasswordUnchanged, storePassword } from './repository.ts'

/** The total for all known devices of a user. Someone who once had the password may hold many device cookies. */
const MAX_FAILURES_ON_KNOWN_DEVICES = 30

interface PasswordAttempt extends Omit<Credentials, 'remember'> {
  /** Replaces a directory password that has expired or must be changed. */
  newPassword?: string
}

/** `passwordHash` is set for a local user. */
type Verification =
  { user: User; passwordHash?: string } | { changeReason: PasswordChangeReason; email?: string }

/**
 * Signs in with a local password or a directory password.
 * @throws ApiError for any failure, after writing its cause to the audit log.
 */
export async function signInWithPassword(
  c: Context,
  context: ServerContext,
  { remember, ...attempt }: PasswordAttempt & Credentials,
): Promise<Outcome> {
  const verification = await verifyCredentials(c, context, attempt)
  if ('changeReason' in verification) {
    const { changeReason: reason, email } = verification
    const error = new ApiError('password-change-required', { reason: `password-change-required (${reason})` })
    await recordSignInFailure(c, context, error, {
      method: 'password',
      subject: email,
      isSubjectTrusted: true,
    })
    return { kind: 'step', step: { type: 'new-password', reason } }
  }
  // The client has disconnected, so it would never receive the session cookie.
  if (c.req.raw.signal.aborted) throw new ApiError('server-busy')

  const { user, passwordHash } = verification
  if (!passwordHash) return completeSignIn(c, context, user, { method: 'directory', remember })
  return completeSignIn(c, context, user, {
    method: 'password',
    remember,
    onTransaction: (transaction) =>
      assertPasswordUnchanged(transaction, context.database.type, user.id, passwordHash),
  })
}

/**
 * Changes the password of a signed-in local or directory user, and revokes their other sessions.
 * @throws ApiError if `currentPassword` is wrong or `newPassword` violates the policy.
 */
export async function changePassword(
  c: Context,
  context: ServerContext,
  session: Session,
  { currentPassword, newPassword }: { currentPassword: string; newPassword: string },
): Promise<Outcome> {
  const { user } = session
  const auditEntry = {
    event: 'password-changed',
    subject: user.email,
    ipAddress: context.getClientIp(c),
  } as const
  if (user.source === 'directory') {
    await changeLdapPassword(context, user, { currentPassword, newPassword, sessionId: session.id })
    await recordAuditEvent(context.db, { ...auditEntry, detail: 'directory' })
    return { kind: 'signed-in', user: toPublicUser(user) }
  }

  const verification = await verifyCredentials(c, context, { name: user.email, password: currentPassword })
  const verifiedHash = 'user' in verification && verification.passwordHash
  if (!verifiedHash) throw new ApiError('wrong-credentials')
  const passwordHash = await hashNewPassword(newPassword, user)
  // Storing the password revokes every session, so that a stolen copy of this one's cookie ends too.
  return startSession(c, context, user, {
    method: 'password-change',
    remember: session.remember,
    secondFactor: session.secondFactor,
    async onTransaction(transaction) {
      await assertPasswordUnchanged(transaction, context.database.type, user.id, verifiedHash)
      await storePassword(transaction, user.id, passwordHash)
      await recordAuditEvent(transaction, auditEntry)
    },
  })
}

/** Verifies a password under the rate limits. A failure has the same response and duration for any `name`. */
async function verifyCredentials(
  c: Context,
  context: ServerContext,
  { name: typedName, password, newPassword }: PasswordAttempt,
): Promise<Verification> {
  const { name, domain } = parseSignInName(context.config, typedName)
  const account = await findUser(context.db, name)
  const isLocal = account?.user.source === 'local'
  const deviceId = account && getDeviceId(c, context, account.user.id, account.passwordSetAt)
  const limits = createPasswordRateLimits(c, context, { name, user: account?.user, deviceId })
  const auditContext = { method: 'password', subject: name, isSubjectTrusted: false }

  /** Counts a wrong guess, and returns the error for it. */
  async function countWrongGuess(reason: string | undefined) {
    await consumeRateLimits(context, limits)
    return new ApiError('wrong-credentials', { reason })
  }

  /** Returns the account if the local password is accepted, and otherwise the reason for the audit log. */
  async function verifyLocalPassword(): Promise<Verification | string> {
    const isMatch = await verifyPassword(password, account?.passwordHash, c.req.raw.signal)
    if (!account) return 'unknown-user'
    if (!isLocal || !account.passwordHash) return 'no-local-password'
    if (!isMatch) return 'wrong-credentials'
    const state = getAccountState(context.config, account.user)
    if (state !== 'active') return state
    if (domain && !(await isDirectoryDomain(context, domain))) return 'unknown-domain'
    return (await acceptSuccess(context, limits)) ? account : 'rate-limited'
  }

  return runWithFailureAudit(c, context, auditContext, async () => {
    const isBelowLimits = await checkRateLimits(context, limits)
    const localResult = await verifyLocalPassword()
    if (typeof localResult !== 'string') return localResult
    if (!context.config.directory) throw await countWrongGuess(localResult)

    // The directory gets neither a local user's password nor a guess beyond a silent limit. The exchange still runs,
    // with an empty password, so that it takes as long.
    const result = await authenticateWithLdap(context, {
      name,
      domain,
      ...(isLocal || !isBelowLimits ? { password: '' } : { password, newPassword }),
      isKnownDevice: (userId) => getDeviceId(c, context, userId) !== undefined,
    }).catch(async (error) => {
      if (!isLocal) throw error
      // An outage is no failure, but a wrong local password is. It counts only against limits that cannot reveal
      // which names are local: the silent ones, or those of a device that knows its user anyway.
      await consumeRateLimits(context, deviceId ? limits : limits.filter(({ silent }) => silent))
      throw error instanceof ApiError
        ? new ApiError(error.code, { ...error.details, reason: localResult })
        : error
    })

    if (isLocal) throw await countWrongGuess(localResult)
    if (!isBelowLimits) throw await countWrongGuess('rate-limited')
    const directoryEmail = result.status === 'authenticated' ? result.user.email : result.email
    if (directoryEmail) Object.assign(auditContext, { subject: directoryEmail, isSubjectTrusted: true })
    if (result.status === 'refused' && result.isWrongGuess) throw await countWrongGuess(result.cause)
    // Any other result can reveal that the password is correct, so it must be within the limits.
    const isAllowed = await (result.status === 'refused' ? checkRateLimits : acceptSuccess)(context, limits)
    if (!isAllowed) throw await countWrongGuess('rate-limited')
    if (result.status === 'refused') throw new ApiError(result.code, { reason: result.cause })
    if (result.status === 'password-change-required')
      return { changeReason: result.reason, email: result.email }
    return { user: result.user }
  })
}

function createPasswordRateLimits(
  c: Context,
  context: ServerContext,
  { name, user, deviceId }: { name: string; user?: User; deviceId?: string },
): RateLimit[] {
  const userId = user?.id
  const limit = MAX_FAILURES_PER_ACCOUNT

  // A known device has its own limits, so that an attacker's guesses cannot lock the owner out of it.
  if (deviceId)
    return [
      { key: `browser:${deviceId}`, limit, userId },
      { key: `browsers:${userId}`, limit: MAX_FAILURES_ON_KNOWN_DEVICES, userId },
    ]

  return [
    createIpRateLimit(c, context, 'address'),
    { key: `name:${name}`, limit, userId },
    // Shared by a user's email and username. It is silent, because HTTP 429 would reveal that they belong together.
    { key: userId ? `user:${userId}` : `nobody:${name}`, limit, userId, silent: true },
    // Bounds password spraying across local accounts while the directory is down.
    ...(user?.source === 'local' && context.config.directory
      ? [{ ...createIpRateLimit(c, context, 'local-address'), silent: true }]
      : []),
  ]
}
