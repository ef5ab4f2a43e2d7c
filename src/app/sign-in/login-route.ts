import type { Router } from 'vue-router'
import { toPortalPath } from '@/shared/return-url.ts'

const HOME_PATH = '/apps'

/** Returns the route of the sign-in page that leads back to the route `fullPath` afterwards. */
export function getLoginRoute(router: Router, fullPath: string) {
  return { path: '/login', query: { next: router.resolve(fullPath).href } }
}

/** Returns the path to open after sign-in: `next`, unless it is off this site or a `meta.signedOut` page. */
export function getPathAfterSignIn(router: Router, next: string | undefined): string {
  const path = toPortalPath(next, document.baseURI)
  return path && !router.resolve(path).meta.signedOut ? path : HOME_PATH
}
