/** The event names of the audit log. They are stored, so they never change. */
export const AUDIT_EVENTS = [
  'sign-in',
  'sign-in-failed',
  'sign-out',
  'password-changed',
  'reset-requested',
  'link-issued',
  'mail-failed',
  'second-factor-added',
  'second-factor-removed',
  'recovery-codes-renewed',
  'passkey-added',
  'passkey-removed',
  'factors-reset',
  'sessions-ended',
  'user-created',
  'user-renamed',
  'user-disabled',
  'user-enabled',
  'user-deleted',
  'groups-changed',
  'admin-granted',
  'admin-revoked',
  'look-published',
  'look-withdrawn',
  'log-exported',
  'name-changed',
  'user-unlocked',
  'users-imported',
  'users-exported',
  'app-sign-in',
  'app-refused',
  'device-approved',
  'device-denied',
  'offline-access-revoked',
  'access-token-created',
  'access-token-revoked',
] as const

export type AuditEvent = (typeof AUDIT_EVENTS)[number]

/** One entry of the audit log. */
export interface AuditRecord {
  id: string
  /** ISO 8601. */
  at: string
  event: AuditEvent
  subject: string | null
  actor: string | null
  /** The client's IP address. */
  address: string | null
  detail: string | null
}

/** Conditions on the audit log. An entry must match all that are set. */
export interface AuditFilter {
  /** An email address, a username, an IP address, or words that match exactly one user. */
  search?: string
  event?: AuditEvent
  /** ISO 8601, inclusive. */
  from?: string
  /** ISO 8601, exclusive. */
  before?: string
}
