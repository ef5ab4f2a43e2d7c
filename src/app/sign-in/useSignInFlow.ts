import { computed, shallowRef } from 'vue'
import { useSessionStore } from '@/app/stores/session.ts'
import type { Failure, Outcome } from '@/shared/sign-in.ts'
import { backend } from './backends/index.ts'
import { areCookiesBlocked, COOKIES_BLOCKED } from './backends/cookies.ts'
import { describeFailure } from './describe-failure.ts'

/** Replaces `outcome` with `cookies-blocked` if its real cause is that the browser dropped a cookie. */
async function detectBlockedCookies(outcome: Outcome): Promise<Outcome> {
  const code = outcome.kind === 'failure' ? outcome.code : undefined
  if (code === 'step-expired' || code === 'provider-failed' || code === 'passkey-failed')
    return areCookiesBlocked() ? COOKIES_BLOCKED : outcome
  if (outcome.kind !== 'signed-in') return outcome
  // A session cookie is hidden from scripts, so only the backend can confirm that it was stored.
  const user = await backend.currentUser().catch(() => outcome.user)
  return user ? outcome : COOKIES_BLOCKED
}

/**
 * The state of one sign-in form. Returns the `error` text to show, `handleOutcome`, which takes the outcome of
 * every backend call, and `restartSignIn`, which leaves the pending step.
 */
export function useSignInFlow({ onFailed, onSignedIn }: Record<'onFailed' | 'onSignedIn', () => void>) {
  const session = useSessionStore()
  const failure = shallowRef<Failure>()

  function restartSignIn(reason?: Failure) {
    session.step = undefined
    failure.value = reason
  }

  async function handleOutcome(reported?: Outcome) {
    if (!reported) return
    const outcome = await detectBlockedCookies(reported)
    session.applyOutcome(outcome)
    failure.value =
      outcome.kind === 'failure' ? outcome : outcome.kind === 'step' ? outcome.failure : undefined
    const code = failure.value?.code
    if (code === 'step-expired' || code === 'cookies-blocked') restartSignIn(failure.value)
    if (code) onFailed()
    if (outcome.kind === 'signed-in') onSignedIn()
  }

  return {
    error: computed(() => failure.value && describeFailure(failure.value)),
    handleOutcome,
    restartSignIn,
  }
}
