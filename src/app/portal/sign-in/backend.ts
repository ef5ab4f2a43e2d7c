import { ApiError, requestApi } from '@/app/portal/api/client.ts'
import { BackendError, type Backend } from '@/app/sign-in/backends/backend.ts'
import { PROVIDER_FAILURE_COOKIE } from '@/shared/portal/api.ts'
import type { Credentials, Failure, FailureCode, Outcome } from '@/shared/sign-in.ts'
import { getSsoReturnQuery, isReauthenticationRequested } from './reauthentication-request.ts'
import {
  consumeDeferredFailure,
  fetchSessionStatus,
  getSessionStatus,
  hasUnsavedRecoveryCodes,
  setDeferredFailure,
} from './session-status.ts'

/** The codes that an SSO callback can report. Any other cookie value is shown as `provider-failed`. */
const PROVIDER_FAILURE_CODES: FailureCode[] = [
  'provider-not-recent',
  'provider-unavailable',
  'not-allowed',
  'account-exists',
  'account-disabled',
  'server-error',
]

/** Set while the `new-password` step is pending, because its request repeats the credentials. Never stored. */
let passwordChange: { credentials: Credentials; unconfirmedPassword?: string } | undefined

/** Whether a session existed when the form opened. If so, a session does not prove that a sign-in succeeded. */
let isReauthentication = false

/** Converts an `ApiError` to a failure for the sign-in form, and rethrows any other error. */
export function toSignInFailure(error: unknown): Failure {
  if (!(error instanceof ApiError)) throw error
  const { code } = error.failure
  // The form has messages for `FailureCode` only.
  if (code === 'not-found' || code === 'body-too-large') return { kind: 'failure', code: 'bad-request' }
  return error.failure as Failure
}

async function signIn(credentials: Credentials) {
  const outcome = await requestApi('POST /sign-in/password', { body: credentials }).catch(toSignInFailure)
  passwordChange =
    outcome.kind === 'step' && outcome.step.type === 'new-password' ? { credentials } : undefined
  return outcome
}

async function submitNewPassword(change: NonNullable<typeof passwordChange>, newPassword: string) {
  const body = { ...change.credentials, newPassword }
  const outcome = await requestApi('POST /sign-in/new-password', { body }).catch(toSignInFailure)
  if (outcome.kind !== 'failure') passwordChange = undefined
  else if (outcome.code === 'unreachable') change.unconfirmedPassword = newPassword
  // The request whose response was lost did change the password, so the old one is now refused.
  else if (outcome.code === 'wrong-credentials' && change.unconfirmedPassword === newPassword)
    return signIn({ ...change.credentials, password: newPassword })
  return outcome
}

async function submitCode(code: string): Promise<Outcome> {
  const outcome = await requestApi('POST /sign-in/code', { body: { code } }).catch(toSignInFailure)
  if (outcome.kind !== 'failure' || outcome.code !== 'unreachable' || isReauthentication) return outcome
  // A code is single-use, so a retry would fail if only the body of the response was lost.
  const user = (await fetchSessionStatus().catch(() => undefined))?.user
  return user ? { kind: 'signed-in', user } : outcome
}

/** Reads and deletes the cookie that a failed SSO callback sets. */
function consumeProviderFailure(): Failure | undefined {
  const value = document.cookie.split(`${PROVIDER_FAILURE_COOKIE}=`)[1]
  if (!value) return undefined
  document.cookie = `${PROVIDER_FAILURE_COOKIE}=; max-age=0; path=${new URL(document.baseURI).pathname}`
  const code = PROVIDER_FAILURE_CODES.find((candidate) => value.startsWith(candidate))
  return { kind: 'failure', code: code ?? 'provider-failed' }
}

async function resume(): Promise<Outcome | undefined> {
  passwordChange = undefined
  // After a failed reauthentication the old session is still valid, so the form redirects at once.
  // The failure is then left for the next page to show, unless an app's request keeps the form open.
  setDeferredFailure(consumeProviderFailure() ?? consumeDeferredFailure())
  const status = await getSessionStatus().catch(() => undefined)
  isReauthentication = Boolean(status?.user)
  if (isReauthentication && !isReauthenticationRequested()) return undefined
  return consumeDeferredFailure() ?? (status?.step && { kind: 'step', step: status.step })
}

/** Resolves to whether `request` succeeded. */
const isSuccessful = (request: Promise<unknown>) =>
  request.then(
    () => true,
    () => false,
  )

/** The sign-in backend for Foyer's own server. The session is an HttpOnly cookie. */
export const portalBackend: Backend = {
  signIn,
  resume,

  async currentUser() {
    try {
      return (await fetchSessionStatus()).user ?? undefined
    } catch (error) {
      throw new BackendError(toSignInFailure(error))
    }
  },

  signOut: () => isSuccessful(requestApi('POST /sign-out')),

  answer: (text) => (passwordChange ? submitNewPassword(passwordChange, text) : submitCode(text)),

  signInAt: (provider, remember) =>
    requestApi('POST /sign-in/sso', {
      body: { provider, remember, query: getSsoReturnQuery(), reauthenticate: isReauthenticationRequested() },
    }).catch(toSignInFailure),

  async markRecoveryCodesSaved() {
    // After a failure the user is prompted again on the next page.
    if (await isSuccessful(requestApi('POST /account/second-factor/recovery-codes/saved')))
      hasUnsavedRecoveryCodes.value = false
  },
}
