import type { Step, User } from '../sign-in.ts'

export const MAX_PASSKEYS_PER_USER = 20
export const MAX_PASSKEY_NAME_LENGTH = 60
export const MAX_ACCESS_TOKENS_PER_USER = 50
export const MAX_ACCESS_TOKEN_NAME_LENGTH = 60
export const MAX_ACCESS_TOKEN_LIFETIME_DAYS = 365

/** The state of the browser's session. */
export interface SessionStatus {
  user: (User & { id: string }) | null
  /** With `user: null`: the step at which an unfinished sign-in resumes. */
  step?: Step
  /** True until the user confirms that the current recovery codes are saved. */
  recoveryCodesUnsaved?: boolean
}

/** The content of /account. Timestamps are ISO 8601. A section that does not apply to the user is absent. */
export interface AccountOverview {
  /** The system that authenticates the user. */
  managedBy: { kind: 'portal' | 'directory' } | { kind: 'provider'; id: string; name: string }
  secondFactor?: {
    enabled: boolean
    required: boolean
    recoveryCodesLeft: number
    recoveryCodesUnsaved: boolean
  }
  passkeys?: Passkey[]
  sessions: SessionSummary[]
  accessTokens?: {
    /** The apps for which the user may create a token. */
    apps: { name: string; url: string }[]
    tokens: AccessTokenSummary[]
    /** A longer lifetime is reduced to this. For an SSO user it can be less than 1. */
    maxLifetimeDays: number
  }
}

/** A personal access token, without its secret. */
export interface AccessTokenSummary {
  id: string
  name: string
  /** The app's URL, if the app is no longer listed. */
  appName: string
  createdAt: string
  expiresAt: string
  lastUsedAt?: string
}

export interface NewAccessToken {
  name: string
  appUrl: string
  lifetimeDays: number
}

export interface SessionSummary {
  id: string
  /** Whether this is the session of the request. */
  current: boolean
  userAgent: string
  ipAddress: string
  lastUsedAt: string
}

export interface Passkey {
  id: string
  name: string
  createdAt: string
}

/** A pending TOTP enrollment. The same browser gets the same key until the enrollment is confirmed. */
export type TotpEnrollment = Omit<Extract<Step, { type: 'enrol' }>, 'type'>

/** The account that a password link belongs to. */
export interface LinkOwner {
  email: string
  /** True if the user has never had a password. */
  invited: boolean
  /** Setting the password removes these, except for the ids in `keepPasskeys`. */
  passkeys: Passkey[]
}

/** The values of the setup form, which creates the first admin. */
export interface FirstAdmin {
  /** From the fragment of the setup link. */
  token: string
  name: string
  email: string
  username?: string
  password: string
}
