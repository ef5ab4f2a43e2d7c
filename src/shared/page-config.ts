import type { Brand } from '../backdrop/core/effect.ts'
import type { BackdropConfig } from '../backdrop/effects/resolve-config.ts'
import type { BackendConfig } from './backend-schema.ts'
import type { SignInMethods } from './sign-in.ts'

export type { BackdropConfig }

/** The pages that have a backdrop of their own in foyer.yaml. */
export const BACKDROP_PAGES = ['landing', 'login'] as const

export type BackdropPage = (typeof BACKDROP_PAGES)[number]

/** What a page shows of a backdrop before any effect's code has loaded. */
export interface BackdropPlaceholder {
  /** A CSS `background`. */
  background: string
  /** URL of a small prerendered frame. */
  posterUrl?: string
  /** Whether the effect draws the brand's name. */
  showsLogo: boolean
  /** Whether text directly on the backdrop should be dark. */
  isLight: boolean
}

/**
 * The validated config that the browser receives. It is inlined in index.html, so it is public.
 * File URLs are relative to the page's `<base>`.
 */
export interface PageConfig {
  brand: Brand & { css?: string }
  backdrop: Record<BackdropPage, BackdropConfig> & { visitorsMayChoose: boolean }
  /** Added by `renderPage`. */
  placeholders?: Record<BackdropPage, BackdropPlaceholder>
  studio: boolean
  signIn?: SignInMethods
  /** Only in a static build. */
  backend?: BackendConfig
}
