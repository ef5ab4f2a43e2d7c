// The part of a sign-in that all methods share: account state, the MFA step, the session and the audit log.
import type { Context } from 'hono'
import type { Outcome, SignedIn, Step } from '../../shared/sign-in.ts'
import { recordAuditEvent } from '../audit/repository.ts'
import type { ServerContext } from '../context.ts'
import type { Db } from '../database/tables.ts'
import { ApiError } from '../http/api-error.ts'
import { MINUTE_MS } from '../runtime/clock.ts'
import { bindBrowser, getBrowserBinding, setApiCookie } from '../sessions/cookies.ts'
import { setSessionCookies } from '../sessions/session-cookies.ts'
import {
  createSession,
  findDomainSession,
  findSession,
  revokeSession,
  type NewSession,
  type Session,
} from '../sessions/sessions.ts'
import { assertAccountActive, getAccountState, isSecondFactorRequired } from '../users/account-state.ts'
import { findUserById } from '../users/repository.ts'
import { toPublicUser, type User } from '../users/user.ts'
import { consumeChallenge, createChallenge, findChallenge, generateToken } from './challenges.ts'
import { setDeviceCookie } from './device-cookie.ts'
import { isTotpEnrolled } from './totp/repository.ts'
import { beginEnrollment } from './totp/service.ts'

const MFA_COOKIE_NAME = 'mfa'
/** Enrollment gets longer, because the user may have to install an authenticator app first. */
const MFA_STEP_LIFETIME_MS = { code: 10 * MINUTE_MS, enrollment: 30 * MINUTE_MS }
const ENROLLMENT_COOKIE_MAX_AGE_SECONDS = 30 * 86_400

/** What a sign-in method has verified. */
export interface AuthenticationResult extends Omit<NewSession, 'id' | 'user' | 'ipAddress' | 'userAgent'> {
  /**
   * Runs in the transaction that stores the session or the MFA challenge. A method uses it to throw an
   * `ApiError` if its credential was revoked during verification, so that a concurrent reset wins.
   */
  onTransaction?(transaction: Db): Promise<void>
}

/** A sign-in that has passed the first factor and waits for a code. */
export interface MfaChallenge {
  token: string
  user: User
  remember: boolean
}

/**
 * Creates a session for `user`, or returns an MFA step if a second factor is required. Every sign-in ends here.
 * @throws ApiError 403 unless the account is active. Failures are written to the audit log.
 */
export async function completeSignIn(
  c: Context,
  context: ServerContext,
  user: User,
  authentication: AuthenticationResult,
): Promise<Outcome> {
  return runWithFailureAudit(c, context, { method: authentication.method, subject: user.email }, async () => {
    assertAccountActive(context.config, user)
    const previous = await findSession(context, c.req.header('cookie'), { ignoreMfaPolicy: true })
    // Reauthentication has no "Keep me signed in" checkbox, so it keeps the earlier choice.
    const result =
      previous?.user.id === user.id ? { ...authentication, remember: previous.remember } : authentication

    const isEnrolled = await isTotpEnrolled(context.db, user.id)
    if (isEnrolled ? !result.secondFactor : isSecondFactorRequired(context.config, user))
      return { kind: 'step', step: await createMfaChallenge(c, context, user, result) }

    return startSession(c, context, user, result, previous)
  })
}

/**
 * Creates a session and sets its cookies, without checking the account state or MFA. Prefer `completeSignIn`.
 * @param replacedSession The session whose cookie is overwritten. It is revoked, since signing out no longer could.
 */
export async function startSession(
  c: Context,
  context: ServerContext,
  user: User,
  { onTransaction, ...fields }: AuthenticationResult,
  replacedSession?: Session,
): Promise<SignedIn> {
  const ipAddress = context.getClientIp(c)
  const userAgent = c.req.header('user-agent')
  replacedSession ??= await findDomainSession(context, c.req.header('cookie'))
  // One transaction, because each commit waits for the disk.
  const session = await context.db.transaction().execute(async (transaction) => {
    await onTransaction?.(transaction)
    const isReplaced =
      replacedSession && (await revokeSession(transaction, replacedSession.user.id, replacedSession.id))
    const id = isReplaced && replacedSession?.user.id === user.id ? replacedSession.id : undefined
    await recordAuditEvent(transaction, {
      event: 'sign-in',
      subject: user.email,
      ipAddress,
      detail: fields.method,
    })
    return createSession(transaction, context.config, { ...fields, id, user, ipAddress, userAgent })
  })
  setSessionCookies(c, context, session)
  setDeviceCookie(c, context, user.id)
  await cancelMfaChallenge(c, context)
  return { kind: 'signed-in', user: toPublicUser(user) }
}

/** Stores an MFA challenge for `user`, sets its cookie, and returns the step that answers it. */
export async function createMfaChallenge(
  c: Context,
  context: ServerContext,
  user: User,
  { remember, onTransaction }: Pick<AuthenticationResult, 'remember' | 'onTransaction'>,
): Promise<Step> {
  const token = generateToken()
  const isEnrolled = await isTotpEnrolled(context.db, user.id)
  const lifetimeMs = MFA_STEP_LIFETIME_MS[isEnrolled ? 'code' : 'enrollment']
  await context.db.transaction().execute(async (transaction) => {
    await onTransaction?.(transaction)
    await createChallenge(transaction, {
      kind: 'mfa',
      token,
      userId: user.id,
      data: { remember },
      lifetimeMs,
    })
  })
  setApiCookie(c, context, MFA_COOKIE_NAME, token, { maxAge: lifetimeMs / 1000 })
  return getMfaStep(c, context, user)
}

/** Returns the code step if `user` is enrolled, and otherwise the step of this browser's pending enrollment. */
export async function getMfaStep(c: Context, context: ServerContext, user: User): Promise<Step> {
  if (await isTotpEnrolled(context.db, user.id)) return { type: 'code', recovery: true }
  return { type: 'enrol', ...(await beginEnrollment(context, user, bindEnrollment(c, context))) }
}

/** Returns the value that identifies the requesting browser to `beginEnrollment`. See `bindBrowser`. */
export const bindEnrollment = (c: Context, context: ServerContext, initialValue?: string) =>
  bindBrowser(c, context, 'enrollment', ENROLLMENT_COOKIE_MAX_AGE_SECONDS, initialValue)

/** Returns the requesting browser's MFA challenge, unless it has expired or its account is not active. */
export async function findMfaChallenge(
  c: Context,
  context: ServerContext,
): Promise<MfaChallenge | undefined> {
  const token = getBrowserBinding(c, context, MFA_COOKIE_NAME)
  if (!token) return
  const challenge = await findChallenge<{ remember: boolean }>(context.db, 'mfa', token)
  if (!challenge?.userId) return
  const user = await findUserById(context.db, challenge.userId)
  if (user && getAccountState(context.config, user) === 'active') return { token, user, ...challenge.data }
}

/** Deletes the requesting browser's MFA challenge and its cookie, if it has one. */
export async function cancelMfaChallenge(c: Context, context: ServerContext): Promise<void> {
  const token = getBrowserBinding(c, context, MFA_COOKIE_NAME)
  if (!token) return
  await consumeChallenge(context.db, 'mfa', token)
  setApiCookie(c, context, MFA_COOKIE_NAME, '', { maxAge: 0 })
}

/** The context of a failed sign-in in the audit log. `subject` is an email or a username. */
interface SignInAttempt {
  method: string
  subject?: string
  /** True if a directory or a provider supplied `subject`. */
  isSubjectTrusted?: boolean
}

/** Writes `error` to the audit log as `METHOD: REASON`, or `METHOD: CODE` without a reason. Returns `error`. */
export async function recordSignInFailure(
  c: Context,
  context: ServerContext,
  error: ApiError,
  { method, subject, isSubjectTrusted }: SignInAttempt,
): Promise<ApiError> {
  await recordAuditEvent(context.db, {
    event: 'sign-in-failed',
    subject,
    isSubjectTrusted,
    ipAddress: context.getClientIp(c),
    detail: `${method}: ${error.details.reason ?? error.code}`,
  })
  return error
}

/** Runs `operation`. An `ApiError` that it throws is passed to `recordSignInFailure` and rethrown. */
export async function runWithFailureAudit<Result>(
  c: Context,
  context: ServerContext,
  attempt: SignInAttempt,
  operation: () => Promise<Result>,
): Promise<Result> {
  try {
    return await operation()
  } catch (error) {
    // Each entry costs a write, so overload is not logged, and a limit logs only its first rejection per window.
    if (
      error instanceof ApiError &&
      error.code !== 'server-busy' &&
      (error.code !== 'throttled' || error.details.isFirstRejection)
    )
      await recordSignInFailure(c, context, error, attempt)
    throw error
  }
}
