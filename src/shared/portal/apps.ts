import type { BackdropConfig } from '../page-config.ts'

/** An app behind the gate, as the launcher lists it. */
export interface AppLink {
  name: string
  url: string
  description?: string
  /** A URL relative to the page's `<base>`. */
  icon?: string
}

/** The result of an app's rule. `second-factor` means that the user is allowed after a step-up. */
export type AppAccess = 'allowed' | 'forbidden' | 'second-factor'

/** The app that a `next` URL leads to. Public: anyone who knows the app's URL can read it. */
export interface Destination {
  name: string
  /** The normalized `next` URL. */
  url: string
  backdrop?: BackdropConfig
  /** The access of the request's session. Absent without one. */
  access?: AppAccess
}

/** Why a user's groups do or do not open an app. */
export interface AppAccessReason {
  name: string
  url: string
  allowed: boolean
  /** Absent if every signed-in user is allowed. */
  requiredGroups?: string[]
  /** The members of `requiredGroups` that the user is in. */
  matchedGroups: string[]
  /** Whether the app also requires a second factor. */
  secondFactor: boolean
}
