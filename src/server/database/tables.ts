import type { ColumnType, Generated, Kysely } from 'kysely'
import type { AuditRecord } from '../../shared/portal/audit.ts'
import type { OidcTables } from './oidc-tables.ts'

/** SQLite returns ISO 8601 text and PostgreSQL a `Date`, so read the value with `new Date()`. */
export type Timestamp = ColumnType<Date | string, Date, Date>

/** SQLite returns 0 or 1, so read the value with `Boolean()`. */
export type Flag = ColumnType<boolean | number, boolean, boolean>

/** A `Flag` that defaults to false. */
type OptionalFlag = ColumnType<boolean | number, boolean | undefined, boolean>

/** Why the directory no longer admits a user. `locked` is a permanent lock, not a temporary lockout. */
export type DirectoryState = 'disabled' | 'expired' | 'locked' | 'removed' | 'not-allowed'

/** The schema after the latest migration. */
export interface Tables extends OidcTables {
  user: {
    id: string
    name: string
    email: string
    username: string | null
    /** A JSON array of group names. */
    groups: string
    admin: Flag
    /** Set by an admin. */
    disabled: Flag
    /** The system that authenticates the user: `local`, `directory` or `sso:ID`. */
    source: string
    /** The result of the latest directory lookup; null if the directory admits the user. */
    directoryState: DirectoryState | null
    /** Incremented by every update, for optimistic concurrency control. */
    version: Generated<number>
    /** `name`, folded for sorting. Empty until the user's `userTerm` and `userGroup` rows are built. */
    sortName: Generated<string>
    /** True for a local user until a password is stored, when a trigger clears it. */
    invited: OptionalFlag
    /** Set by a trigger on `audit`. The epoch means never. */
    lastSignInAt: ColumnType<Date | string, never, never>
    createdAt: Timestamp
    updatedAt: Timestamp
  }

  /** The search index. A B-tree matches prefixes only, so every word of a user's fields starts a term. */
  userTerm: { term: string; email: string; userId: string }

  /** The index of `user.groups`. `key` is `name` in lower case, and `source` is the user's. */
  userGroup: { key: string; userId: string; name: string; source: string }

  /** Row counts, as deltas that triggers append. Migration 008 defines the `key` of each `kind`. */
  counter: { kind: 'users' | 'members' | 'totp' | 'sign-in' | 'sign-in-failed'; key: string; delta: number }

  /** A local password, or a user's identity in the directory or at a provider. */
  credential: {
    userId: string
    /** The same values as `user.source`. */
    source: string
    /** The source's stable id for the user. For `local`, it equals `userId`. */
    subject: string
    /** Argon2id; only for `local`. */
    passwordHash: string | null
    /** Identifies the directory's last password change, as of the latest lookup. */
    passwordStamp: string | null
    updatedAt: Timestamp
  }

  totp: {
    userId: string
    encryptedSecret: string
    /** An encrypted JSON array of the unused codes; empty until `verified`. */
    encryptedRecoveryCodes: string
    /** False while the enrollment is pending. */
    verified: Flag
    /** A hash that identifies the browser which started the pending enrollment. */
    enrollmentId: string | null
    /** Whether the pending key replaced that of an earlier pending enrollment. */
    replacesKey: OptionalFlag
    recoveryCodesUnsaved: OptionalFlag
  }

  passkey: {
    id: string
    userId: string
    name: string | null
    /** Base64url. */
    credentialId: string
    /** A COSE key, in base64. */
    publicKey: string
    counter: number
    /** Comma-separated. */
    transports: string | null
    createdAt: Timestamp
  }

  session: {
    id: string
    /** Useless without the signature that the cookie adds. */
    token: string
    userId: string
    /** An `AuthenticationMethod`, or `unknown` for a session that predates this column. */
    method: Generated<string>
    /** Whether the user presented a TOTP code, a recovery code or a passkey. */
    secondFactor: OptionalFlag
    /** Whether "Keep me signed in" was checked. */
    remember: OptionalFlag
    /** When the user last presented a credential; null if that is unknown. */
    authenticatedAt: Timestamp | null
    /** The `sid` claim of the identity provider, for back-channel logout. */
    providerSessionId: string | null
    ipAddress: string | null
    userAgent: string | null
    createdAt: Timestamp
    /** The time of the last use. */
    updatedAt: Timestamp
    expiresAt: Timestamp
  }

  /** A personal access token, which opens one app through the gate. */
  accessToken: {
    id: string
    /** The hash of the token. */
    digest: string
    userId: string
    name: string
    appUrl: string
    /** Whether the session that created the token had a second factor. */
    secondFactor: Flag
    createdAt: Timestamp
    lastUsedAt: Timestamp | null
    expiresAt: Timestamp
  }

  /** One row. Triggers raise `value` with every change that the gate's cache depends on. */
  revision: {
    id: string
    /** PostgreSQL returns it as text. */
    value: number | string
    /** On PostgreSQL, the transaction that last raised `value`. */
    transactionId: string | null
  }

  /** Short-lived, single-use state of an authentication flow. */
  challenge: {
    /** The hash of the token. */
    key: string
    kind: string
    userId: string | null
    /** JSON. */
    data: string | null
    createdAt: Timestamp
    expiresAt: Timestamp
  }

  /** A single-use link that sets a password. */
  link: {
    /** The hash of the token. */
    digest: string
    userId: string
    createdAt: Timestamp | null
    expiresAt: Timestamp
    /** The undelivered email with the link, encrypted with the secret. */
    mail: string | null
    mailAttemptCount: number | null
    /** When to send the email next. */
    mailDueAt: Timestamp | null
  }

  /** Rate limit counters. */
  throttle: {
    key: string
    failures: number
    /** The limit, for listing lockouts. */
    maxFailures: number | null
    /** Whether a rejection in this window has been written to the audit log. */
    reported: OptionalFlag
    /** A reset of this user's password or factors deletes the counter. */
    userId: string | null
    expiresAt: Timestamp
  }

  audit: Omit<AuditRecord, 'at'> & { at: Timestamp }

  /** At most one row. `backdrops` is JSON, and `version` changes with it. */
  publishedBackdrop: { id: string; version: string; backdrops: string }

  /** Values that describe the installation, such as the fingerprint of its secret. */
  metadata: { key: string; value: string }
}

export type Db = Kysely<Tables>
