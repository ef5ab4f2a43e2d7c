import type { Failure } from '@/shared/sign-in.ts'

export const COOKIES_BLOCKED: Failure = { kind: 'failure', code: 'cookies-blocked' }

/** Tests with a real cookie, because `navigator.cookieEnabled` ignores per-site settings in some browsers. */
export function areCookiesBlocked(): boolean {
  document.cookie = 'foyer-test=1; SameSite=Strict'
  const isBlocked = !document.cookie.includes('foyer-test=')
  document.cookie = 'foyer-test=; SameSite=Strict; Max-Age=0'
  return isBlocked
}
