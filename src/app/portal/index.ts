import { defineAsyncComponent, type Component } from 'vue'
import type { RouteRecordRaw } from 'vue-router'
import { config } from '@/app/config.ts'
import type { PortalExtension } from '@/app/extension.ts'
import { t, withMessages } from '@/app/i18n/index.ts'
import { portalBackend } from './sign-in/backend.ts'
import PasskeyButton from './sign-in/PasskeyButton.vue'
import { useDestination } from './sign-in/useDestination.ts'

type ComponentLoader = () => Promise<{ default: Component }>

const loadPageNotices = withMessages(() => import('./PageNotices.vue'), 'api', 'recoveryCodes', 'steps')

/** Creates a route component that loads with the message `namespaces` and the API's error messages. */
const definePage = (load: ComponentLoader, ...namespaces: string[]) =>
  withMessages(load, 'api', ...namespaces)

/** Like `definePage`, and preloads the notices, so that they neither shift the layout nor fail separately. */
const defineSignedInPage = (load: ComponentLoader, ...namespaces: string[]) =>
  definePage(async () => (await Promise.all([load(), loadPageNotices()]))[0], ...namespaces)

const routes: RouteRecordRaw[] = [
  {
    path: '/apps',
    component: defineSignedInPage(() => import('./launcher/AppsPage.vue'), 'launcher'),
    meta: { signedIn: true, link: () => t('pages.apps') },
  },
  {
    path: '/account',
    component: defineSignedInPage(() => import('./account/AccountPage.vue'), 'account'),
    meta: { signedIn: true, link: () => t('portal.account') },
  },
  {
    path: '/admin',
    component: defineSignedInPage(
      () => import('./admin/AdminPage.vue'),
      'admin',
      'users',
      'audit',
      'account',
    ),
    meta: { signedIn: true, link: ({ admin }) => admin && t('portal.admin') },
  },
  {
    path: '/forgot-password',
    component: definePage(() => import('./password-reset/ForgotPasswordPage.vue'), 'passwordReset'),
    meta: { signedOut: true },
  },
  {
    path: '/new-password',
    component: definePage(() => import('./password-reset/NewPasswordPage.vue'), 'passwordReset'),
    meta: { signedOut: true },
  },
  {
    path: '/not-permitted',
    component: definePage(() => import('./launcher/NotPermittedPage.vue'), 'launcher'),
  },
  {
    path: '/step-up',
    component: definePage(() => import('./step-up/StepUpPage.vue'), 'launcher', 'stepUp', 'steps'),
    meta: { signedIn: true },
  },
  {
    path: '/signed-out',
    component: definePage(() => import('./launcher/SignedOutPage.vue'), 'launcher'),
    meta: { signedOut: true },
  },
  {
    path: '/sign-out',
    component: definePage(() => import('./oidc/SignOutPage.vue'), 'launcher', 'oidc'),
    meta: { signedOut: true },
  },
  {
    path: '/app-error',
    component: definePage(() => import('./oidc/AppErrorPage.vue'), 'launcher', 'oidc'),
  },
  {
    path: '/device',
    component: definePage(() => import('./oidc/DevicePage.vue'), 'launcher', 'oidc'),
    meta: { signedIn: true },
  },
  {
    path: '/setup',
    component: definePage(() => import('./setup/SetupPage.vue'), 'setup'),
    meta: { signedOut: true },
  },
  {
    path: '/studio',
    component: definePage(() => import('./admin/PublishingStudioPage.vue'), 'studio', 'admin'),
    meta: { bare: true },
  },
]

/** All UI that needs Foyer's server. This module and its static imports are part of the first load. */
export const portal: PortalExtension = {
  backend: portalBackend,
  routes,
  useDestination,
  signInMethod: config.signIn?.passkeys ? { button: PasskeyButton, autocomplete: 'webauthn' } : undefined,
  pageNotice: defineAsyncComponent(loadPageNotices),
}
