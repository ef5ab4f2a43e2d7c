/** The signed-in user, as pages see it. */
export interface User {
  /** A stable identifier that survives a rename. Foyer's server always sends it; other backends may not. */
  id?: string
  /** The display name. */
  name: string
  email?: string
  username?: string
  groups: string[]
  admin: boolean
}

/** The values of the sign-in form. */
export interface Credentials {
  /** An email address or a username, not normalized. */
  name: string
  password: string
  /** Whether "Keep me signed in" is checked. */
  remember: boolean
}

/** The options that the sign-in form offers besides a password. */
export interface SignInMethods {
  /** Whether a password reset can be requested by email. */
  reset?: boolean
  /** False hides "Keep me signed in", for a backend that ignores it. */
  remember?: boolean
  passkeys?: boolean
  /** Identity providers. Each gets a button that redirects to it. */
  providers?: { id: string; name: string }[]
}

/** The allowed length of a new password, in code points. */
export const PASSWORD_LENGTH = { min: 15, max: 256 }

/** The reason for a failure. Every locale has a message for each code. */
export type FailureCode =
  | 'wrong-credentials'
  | 'wrong-code'
  | 'step-expired'
  | 'passkey-failed'
  | 'directory-unavailable'
  | 'provider-unavailable'
  | 'provider-failed'
  | 'provider-not-recent'
  | 'not-allowed'
  | 'account-exists'
  | 'account-disabled'
  | 'account-expired'
  | 'account-locked'
  | 'stale-session'
  | 'throttled'
  | 'wrong-origin'
  | 'link-expired'
  | 'invalid-name'
  | 'invalid-email'
  | 'invalid-username'
  | 'password-too-short'
  | 'password-too-long'
  | 'password-too-common'
  | 'password-rejected'
  | 'password-change-required'
  | 'password-expired'
  | 'signed-out'
  | 'forbidden'
  | 'bad-request'
  | 'server-busy'
  | 'server-error'
  | 'cookies-blocked'
  | 'unreachable'

export interface Failure<Code = FailureCode> {
  kind: 'failure'
  code: Code
  /** With `throttled` and `server-busy`: the delay before a retry, in seconds. */
  retryAfter?: number
  /** An error message from a third-party API, shown as plain text instead of the message for `code`. */
  message?: string
}

/** Why a password must be replaced before the sign-in can complete. */
export type PasswordChangeReason = 'expired' | 'must-change'

/** A further input that the sign-in requires. Each step takes one line of text. */
export type Step =
  /** A one-time code. If `recovery` is true, a recovery code is accepted too. */
  | { type: 'code'; recovery?: boolean }
  /** The characters in the image at the URL `image`. */
  | { type: 'captcha'; image: string }
  /**
   * The first TOTP code for the `otpauth:` URI `uri`. If `replacesKey` is true, a key from an unfinished
   * enrollment is no longer valid, and the user should delete it from the authenticator app.
   */
  | { type: 'enrol'; uri: string; replacesKey?: boolean }
  /** A new password. */
  | { type: 'new-password'; reason: PasswordChangeReason }

export interface SignedIn {
  kind: 'signed-in'
  user: User
  /** Set only by the sign-in that completes an enrollment. */
  recoveryCodes?: string[]
}

/** The result of every sign-in call, and the only input from which the form renders. */
export type Outcome =
  | SignedIn
  /** `failure` is the reason that a step is repeated, such as a wrong answer that replaced the captcha. */
  | { kind: 'step'; step: Step; failure?: Failure }
  | { kind: 'redirect'; url: string }
  | Failure
