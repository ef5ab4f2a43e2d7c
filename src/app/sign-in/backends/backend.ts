import type { Credentials, Failure, Outcome, User } from '@/shared/sign-in.ts'

/** Thrown by `Backend.currentUser` when it cannot determine whether anyone is signed in. */
export class BackendError extends Error {
  readonly failure: Failure

  constructor(failure: Failure, options?: ErrorOptions) {
    super(`The backend failed with code "${failure.code}"`, options)
    this.failure = failure
  }
}

/**
 * The service that authenticates users. Sign-in methods do not throw: they return a `Failure`.
 * The form offers only what the backend has a method for and `config.signIn` enables.
 */
export interface Backend {
  /**
   * Returns the signed-in user, or undefined if there is none.
   * @throws BackendError if the service is unreachable or fails. The app then offers a retry, not the form.
   */
  currentUser(): Promise<User | undefined>
  /** Returns whether the session is known to have ended. */
  signOut(): Promise<boolean>
  signIn?(credentials: Credentials): Promise<Outcome>
  /** Submits the user's input for the pending step: a code, a captcha's characters or a new password. */
  answer?(text: string): Promise<Outcome>
  /** Starts a sign-in at one of `config.signIn.providers`. The outcome is usually a redirect. */
  signInAt?(provider: string, remember: boolean): Promise<Outcome>
  /** Called when the form opens. Returns the outcome or pending step of a sign-in from before this page load. */
  resume?(): Promise<Outcome | undefined>
  /** Called when the user confirms having saved the `recoveryCodes` of the last outcome. */
  markRecoveryCodesSaved?(): Promise<unknown>
  /** Sends `request` to the backend's API with the user's credentials. Rejects as the global `fetch` does. */
  fetch?(request: Request): Promise<Response>
}
