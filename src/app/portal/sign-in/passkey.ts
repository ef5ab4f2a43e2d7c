import {
  browserSupportsWebAuthnAutofill,
  startAuthentication,
  WebAuthnAbortService,
} from '@simplewebauthn/browser'
import { ApiError, requestApi } from '@/app/portal/api/client.ts'
import type { Outcome } from '@/shared/sign-in.ts'
import { toSignInFailure } from './backend.ts'

/** The server keeps only a browser's latest challenge, for five minutes. */
const CHALLENGE_RENEWAL_MS = 4 * 60_000

interface PasskeyRequest {
  /** Offers passkeys in the username field's autofill list (conditional UI) instead of opening a prompt. */
  autofill: boolean
  signal: AbortSignal
  /** Returns the state of "Keep me signed in". Called after the user has selected a passkey. */
  shouldRemember(): boolean
}

const cancelCeremony = () => WebAuthnAbortService.cancelCeremony()

/** Cancels the ceremony before its challenge expires, or when the tab is hidden. Returns a cleanup function. */
function scheduleCancellation() {
  const timer = setTimeout(cancelCeremony, CHALLENGE_RENEWAL_MS)
  document.addEventListener('visibilitychange', cancelCeremony)
  return () => {
    clearTimeout(timer)
    document.removeEventListener('visibilitychange', cancelCeremony)
  }
}

/**
 * Runs a WebAuthn authentication ceremony.
 *
 * @returns The outcome, or undefined if `signal` is aborted or an autofill request ends with no selection.
 */
export async function signInWithPasskey({
  autofill,
  signal,
  shouldRemember,
}: PasskeyRequest): Promise<Outcome | undefined> {
  if (autofill && !(await browserSupportsWebAuthnAutofill())) return undefined
  signal.addEventListener('abort', cancelCeremony)

  while (!signal.aborted) {
    // A background tab would replace the challenge of the foreground tab.
    if (autofill && document.hidden) {
      await new Promise((resolve) => document.addEventListener('visibilitychange', resolve, { once: true }))
      continue
    }

    let clearCancellation
    try {
      const optionsJSON = await requestApi('POST /sign-in/passkey/options')
      if (signal.aborted) break
      if (autofill) clearCancellation = scheduleCancellation()
      const response = await startAuthentication({ optionsJSON, useBrowserAutofill: autofill })
      const body = { response, remember: shouldRemember() }
      return await requestApi('POST /sign-in/passkey', { body }).catch(toSignInFailure)
    } catch (error) {
      const isAborted = (error as Error).name === 'AbortError'
      if (autofill && isAborted) continue
      if (autofill || isAborted || signal.aborted) break
      // Browsers do not distinguish a dismissed prompt from one that had no passkey to offer.
      return error instanceof ApiError ? toSignInFailure(error) : { kind: 'failure', code: 'passkey-failed' }
    } finally {
      clearCancellation?.()
    }
  }
  return undefined
}
