import { createRouter, createWebHistory, type LocationQueryRaw, type RouteRecordRaw } from 'vue-router'
import type { User } from '@/shared/sign-in.ts'
import { config } from './config.ts'
import { portal } from './extension.ts'
import { t, withMessages } from './i18n/index.ts'
import LandingPage from './pages/LandingPage.vue'
import LoginPage from './pages/LoginPage.vue'
import { getLoginRoute } from './sign-in/login-route.ts'
import { useSessionStore } from './stores/session.ts'

declare module 'vue-router' {
  interface RouteMeta {
    /** Redirects a signed-out visitor to the sign-in page, and back here afterwards. */
    signedIn?: boolean
    /** The page is for signed-out visitors, so a sign-in never returns to it. */
    signedOut?: boolean
    /** Returns the label of the page's link in the navigation bar, or false if `user` gets no link. */
    link?(user: User): string | false
    /** The page lays out the whole window, including the backdrop. */
    bare?: boolean
  }
}

const standaloneRoutes: RouteRecordRaw[] = [
  {
    path: '/apps',
    component: () => import('./pages/HomePage.vue'),
    meta: { signedIn: true, link: () => t('pages.apps') },
  },
  { path: '/signed-out', redirect: '/login', meta: { signedOut: true } },
  {
    path: '/studio',
    component: withMessages(() => import('./studio/StudioPage.vue'), 'studio'),
    meta: { bare: true },
  },
]

/** The default leaves `/` and `?` unescaped, so an encoded `next` could not be told from an unencoded one. */
function stringifyQuery(query: LocationQueryRaw = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().map((value) => [name, String(value ?? '')]),
  )
  return new URLSearchParams(pairs).toString()
}

export const router = createRouter({
  history: createWebHistory(),
  stringifyQuery,
  // The first two pages are in the first load. Every other page is downloaded when it is opened.
  routes: [
    { path: '/', component: LandingPage, meta: { signedOut: true } },
    { path: '/login', component: LoginPage, meta: { signedOut: true } },
    ...(portal?.routes ?? standaloneRoutes).filter(({ path }) => path !== '/studio' || config.studio),
    { path: '/:unknown(.*)', component: () => import('./pages/NotFoundPage.vue') },
  ],
})

router.beforeEach(async (to) => {
  if (!to.meta.signedIn || (await useSessionStore().refresh())) return true
  return getLoginRoute(router, to.fullPath)
})
