import { useEventListener } from '@vueuse/core'
import { defineStore } from 'pinia'
import { onScopeDispose, shallowRef } from 'vue'
import { backend } from '@/app/sign-in/backends/index.ts'
import type { Outcome, Step, User } from '@/shared/sign-in.ts'

/** Returns a string that identifies `user`. Not every backend provides an id. */
export const getUserKey = (user?: User) => user && (user.id ?? user.username ?? user.email ?? user.name)

/** The signed-in user, kept in sync with the backend and with other tabs. */
export const useSessionStore = defineStore('session', () => {
  const user = shallowRef<User>()
  /** The pending step of an unfinished sign-in. The form shows it, whichever page started the sign-in. */
  const step = shallowRef<Step>()
  /** Whether `user` is undefined because of `signOut` in this tab. */
  const hasSignedOut = shallowRef(false)
  /** Each refresh, sign-in and sign-out takes the next version, which orders their results. */
  let latestVersion = 0
  let appliedVersion = 0

  // Messages carry no data: a receiver asks the backend.
  const channel = new BroadcastChannel(`foyer.session ${new URL(document.baseURI).pathname}`)
  onScopeDispose(() => channel.close())

  /**
   * Requests the current user from the backend, and returns it.
   * @throws BackendError if the backend cannot determine it. `user` is then unchanged.
   */
  async function refresh() {
    const version = ++latestVersion
    const currentUser = await backend.currentUser()
    // A sign-in, sign-out or later refresh that completed during the request is more recent than the response.
    if (version > appliedVersion) {
      appliedVersion = version
      user.value = currentUser
      hasSignedOut.value &&= !currentUser
    }
    return user.value
  }

  function setUser(newUser?: User) {
    appliedVersion = ++latestVersion
    user.value = newUser
    hasSignedOut.value = !newUser
    channel.postMessage(null)
  }

  /** Updates the session from the outcome of any sign-in call, and follows a redirect. */
  function applyOutcome(outcome: Outcome) {
    if (outcome.kind === 'signed-in') setUser(outcome.user)
    if (outcome.kind === 'step') step.value = outcome.step
    if (outcome.kind === 'redirect') location.assign(outcome.url)
  }

  /** Returns whether the session is known to have ended. */
  async function signOut() {
    const hasEnded = await backend.signOut()
    if (hasEnded) setUser()
    return hasEnded
  }

  const refreshInBackground = () => void refresh().catch(console.warn)
  channel.addEventListener('message', refreshInBackground)
  // A message can arrive before the sender's write to localStorage is visible here.
  useEventListener('storage', ({ key }) => key?.startsWith('foyer.tokens') && refreshInBackground())
  // A session can also expire, or change on a page that sends no message.
  useEventListener(
    document,
    'visibilitychange',
    () => user.value && !document.hidden && refreshInBackground(),
  )

  return { user, step, hasSignedOut, refresh, applyOutcome, signOut }
})
