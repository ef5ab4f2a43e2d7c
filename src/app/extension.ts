import type { Component, Ref } from 'vue'
import type { RouteRecordRaw } from 'vue-router'
import type { BackdropConfig } from '@/shared/page-config.ts'
import type { Backend } from './sign-in/backends/backend.ts'

/** The app outside this site that the sign-in page's `next` parameter leads to, if any. */
export interface Destination {
  /** If true, the form is shown to a signed-in user too, and only a new sign-in continues. */
  requiresNewSignIn: boolean
  /** The initial value of the username field. */
  loginHint?: string
  /** Replaces the text under the page's heading. */
  lead: Readonly<Ref<string | undefined>>
  /** Replaces the page's backdrop. */
  backdrop: Readonly<Ref<BackdropConfig | undefined>>
  /** Returns the URL to open after sign-in, or undefined to stay on this site. */
  resolveUrl(): Promise<string | undefined>
}

/** What `portal/index.ts` adds to the app. */
export interface PortalExtension {
  backend: Backend
  /** Replace the standalone routes in `router.ts`. */
  routes: RouteRecordRaw[]
  /** Called in the setup of the sign-in page. */
  useDestination(): Destination
  /** A further way to sign in, below the password form. */
  signInMethod?: {
    /** Takes the boolean props `remember` and `preview`, and emits `outcome`. */
    button: Component
    /** A token that is appended to the `autocomplete` attribute of the username field. */
    autocomplete: string
  }
  /** Rendered at the top of every `PortalPage`. */
  pageNotice?: Component
}

/**
 * The app's only reference to the `portal` directory. It is undefined in the static build, and when the
 * directory does not exist, in which case the glob matches nothing.
 */
export const portal: PortalExtension | undefined = Object.values(
  import.meta.glob<PortalExtension>('./portal/index.ts', { eager: true, import: 'portal' }),
)[0]
