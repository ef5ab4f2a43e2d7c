import type { User } from '../sign-in.ts'
import type { Passkey, SessionSummary } from './account.ts'

/** Failure codes of the admin routes. Their messages load with the admin pages. */
export type AdminFailureCode =
  | 'last-admin'
  | 'no-such-user'
  | 'name-taken'
  | 'invalid-groups'
  | 'managed-elsewhere'
  | 'user-disabled'
  | 'stale-version'
  | 'invalid-look'
  | 'unknown-media'
  | 'import-running'
  | 'import-conflict'

/** A user, as admins see it. */
export interface ManagedUser extends User {
  id: string
  email: string
  disabled: boolean
  /** The system that authenticates the user: `local`, `directory` or `sso:ID`. */
  source: string
  /** True for a local user who has not set a password yet. */
  invited: boolean
  /** Whether TOTP is enrolled. */
  secondFactor: boolean
  /** Increases with every change. A write of `groups` or `identity` must send the version that it is based on. */
  version: number
  /** ISO 8601. Set while failed attempts lock the user out. */
  lockedUntil?: string
  /** Set if the directory no longer admits the user. `removed` means that they have left it. */
  directoryState?: 'disabled' | 'expired' | 'locked' | 'removed' | 'not-allowed'
  /** ISO 8601. */
  lastSignInAt?: string
}

/** Whether a user can open an app, and why. */
export interface UserAppAccess {
  name: string
  url: string
  allowed: boolean
  /** `everyone` and `group` allow. `inactive` means that the account is disabled or refused by its source. */
  reason: 'everyone' | 'group' | 'no-group' | 'inactive'
  /** For `group`, the groups that admit the user. For `no-group`, the groups that would. */
  groups: string[]
  /** Whether the app also requires a second factor. */
  secondFactor: boolean
}

/** A credential that outlives a session: an access token, or an app's offline access. Times are ISO 8601. */
export interface UserToken {
  id: string
  kind: 'access-token' | 'offline-access'
  /** The token's name and its app's; for `offline-access`, only the app's. */
  name: string
  lastUsedAt?: string
  expiresAt?: string
}

/** Everything that the page of one user shows. */
export interface UserDetails extends ManagedUser {
  /** False for the fields that the user's directory or provider sets. */
  editable: { identity: boolean; groups: boolean; admin: boolean }
  passkeys: Passkey[]
  sessions: Omit<SessionSummary, 'current'>[]
  tokens: UserToken[]
  apps: UserAppAccess[]
}

export const MAX_BULK_USER_COUNT = 500

/** An action on a selection of users. It applies to all of them or to none. */
export type BulkAction =
  | { action: 'disable' | 'enable' | 'unlock' | 'end-sessions' | 'delete' }
  | { action: 'add-to-group' | 'remove-from-group'; group: string }

export interface GroupSummary {
  name: string
  /** A group with `configured` and no members is probably misspelled. */
  memberCount: number
  /** Where the memberships come from: `local`, `directory` or `sso:ID`. */
  sources: string[]
  /** The names of the apps that the group opens. */
  apps: string[]
  /** Whether foyer.yaml names the group. */
  configured: boolean
}

/** The admin's first page. */
export interface AdminOverview {
  /** The last 30 days, oldest first. `date` is `YYYY-MM-DD`, in UTC. */
  days: { date: string; signIns: number; failures: number }[]
  users: Record<'total' | 'invited' | 'disabled' | 'left', number>
  /** `eligible` counts the users who can enroll: directory users, and local users with a password. */
  secondFactor: { enrolled: number; eligible: number }
  /** The first page of the users who are locked out. */
  lockouts: CountedPage<ManagedUser>
}

export const MAX_IMPORT_BYTES = 5 * 1024 * 1024
export const MAX_IMPORT_ROW_COUNT = 50_000

export type ImportProblemCode =
  // Problems of the whole file.
  | 'not-utf8'
  | 'too-large'
  | 'no-header'
  | 'duplicate-column'
  | 'malformed-csv'
  // Problems of one row.
  | 'extra-cells'
  | 'invalid-name'
  | 'invalid-email'
  | 'invalid-username'
  | 'invalid-groups'
  | 'duplicate-email'
  | 'duplicate-username'
  | 'username-taken'
  | 'managed-elsewhere'

export interface ImportProblem {
  code: ImportProblemCode
  /** The row number that a spreadsheet shows, from 1. */
  row?: number
  /** The content of the offending cell. */
  value?: string
}

/** The columns of an import. `groups` is separated by `; `. */
export type ImportFields = Record<'name' | 'email' | 'username' | 'groups', string>

/** What an import would do. It can be applied only if `problemCount` is 0. */
export interface ImportPreview {
  createCount: number
  updateCount: number
  unchangedCount: number
  problemCount: number
  /** The first 1,000 problems. */
  problems: ImportProblem[]
  /** The first 100 changes. `before` is set for an update. */
  changes: { row: number; before?: ImportFields; after: ImportFields }[]
  /** The headers of the columns that are not imported. */
  ignoredColumns: string[]
  /** Whether `invitations: 'mail'` is available. */
  canSendMail: boolean
}

/** How the new users of an import get their password links: not yet, by email, or in `linksCsv`. */
export const IMPORT_INVITATIONS = ['none', 'mail', 'links'] as const

export type ImportInvitations = (typeof IMPORT_INVITATIONS)[number]

/**
 * A line of the NDJSON response of `POST admin/import`. Only `done` means that anything was written.
 * `refused` means that the file has problems.
 */
export type ImportEvent =
  | { type: 'progress'; doneCount: number; totalCount: number }
  | { type: 'done'; preview: ImportPreview; linksCsv?: string }
  | { type: 'refused'; preview: ImportPreview }
  | { type: 'failed'; code: 'import-running' | 'import-conflict' | 'server-error' }

/** The values of the invitation form. */
export interface Invitation {
  name: string
  email: string
  username?: string
  groups?: string[]
  admin?: boolean
}

/** `left` selects the users with a `directoryState`; `no-second-factor` those who could enroll and have not. */
export const USER_STATES = ['admin', 'invited', 'locked', 'disabled', 'left', 'no-second-factor'] as const

/** A leading `-` sorts in descending order. */
export const USER_SORTS = ['name', '-name', 'email', '-email', 'last-sign-in', '-last-sign-in'] as const

/** Conditions on users. A user must match all that are set. */
export interface UserFilter {
  /** Each word must start a word of the name, email, username or groups. */
  search?: string
  only?: (typeof USER_STATES)[number]
  group?: string
  /** `local`, `directory` or `sso:ID`. */
  source?: string
  /** Default: the closest match first with `search`, and `email` without it. */
  sort?: (typeof USER_SORTS)[number]
}

export interface Page<Item> {
  items: Item[]
  /** The cursor to send as `after` for the next page. Absent on the last page. */
  next?: string
}

export interface CountedPage<Item> extends Page<Item> {
  /** The number of items on all pages. */
  total: number
  /** True if counting stopped early, so there may be more than `total`. */
  totalIsLowerBound?: boolean
}

/** A single-use link that sets a password. */
export interface IssuedLink {
  url: string
  /** ISO 8601. */
  expiresAt: string
  /** The delivery status of the email with the link; `none` if mail is not configured. */
  mail: 'none' | 'sent' | 'pending' | 'failed'
}

export interface BackdropPublicationStatus {
  /**
   * The origin of the backdrops that visitors see. `outdated` means that a published backdrop is no longer
   * valid, so its page has fallen back to foyer.yaml.
   */
  source: 'file' | 'published' | 'outdated'
}
