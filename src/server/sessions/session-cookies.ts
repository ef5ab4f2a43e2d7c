// The portal's cookie holds a session's token, and stays on the portal's host. The cookies that apps' hosts receive
// hold the session's id, signed with a key for their scope, so they are valid neither at the portal nor elsewhere.
import type { Context } from 'hono'
import { generateCookie } from 'hono/cookie'
import type { ServerContext } from '../context.ts'
import { MINUTE_MS } from '../runtime/clock.ts'
import { getCookieName, signValue } from './cookies.ts'

type CookieContext = Pick<ServerContext, 'config' | 'secret' | 'url'>

/** The cookie that identifies a session to the gate. */
export interface GateCookie {
  /**
   * `domain`: shared by every host under `cookieDomain`. `portal`: the portal's own, for an app on its host.
   * `app`: valid for one origin, and set through a redirect.
   */
  kind: 'domain' | 'portal' | 'app'
  name: string
  signingKey: string
  secure: boolean
  domain?: string
}

/** Returns the name of the portal's own cookie. */
export const getSessionCookieName = (url: URL) => getCookieName(url, 'session_token')

const getPortalCookie = ({ secret, url }: CookieContext): GateCookie => ({
  kind: 'portal',
  name: getSessionCookieName(url),
  signingKey: secret,
  secure: url.protocol === 'https:',
})

/** Returns the cookie of `cookieDomain`, if that key is set. */
export function getDomainCookie({ config, secret, url }: CookieContext): GateCookie | undefined {
  const domain = config.cookieDomain
  if (!domain) return
  return {
    kind: 'domain',
    // The name contains the domain, so that a cookie set before that key changed cannot shadow the current one.
    name: getCookieName(url, `session_token.${domain}`),
    signingKey: signValue(`gate cookie ${domain}`, secret),
    secure: url.protocol === 'https:',
    domain,
  }
}

/** Returns the cookie that the gate reads for the app at `appUrl`. */
export function getGateCookie(context: CookieContext, appUrl: URL): GateCookie {
  const { secret, url } = context
  const secure = appUrl.protocol === 'https:'
  if (secure || url.protocol === 'http:') {
    const domainCookie = getDomainCookie(context)
    if (domainCookie && `.${appUrl.hostname}`.endsWith(`.${domainCookie.domain}`)) return domainCookie
    if (appUrl.hostname === url.hostname) return getPortalCookie(context)
  }
  return {
    kind: 'app',
    name: getAppCookieName(appUrl, 'app'),
    signingKey: signValue(`gate cookie ${appUrl.origin}`, secret),
    secure,
  }
}

/** `__Host-` keeps other subdomains from setting the cookie. Cookies ignore ports, so the name contains the port. */
export const getAppCookieName = ({ protocol, port }: URL, name: string) =>
  `${protocol === 'https:' ? '__Host-' : ''}foyer.${name}${port && `.${port}`}`

/**
 * Returns the `Set-Cookie` value that stores `value` under the name and attributes of `cookie`.
 * @param maxAge In seconds. If it is undefined, the cookie ends with the browser; 0 deletes it.
 */
export const formatCookie = (
  { name, secure, domain }: Pick<GateCookie, 'name' | 'secure' | 'domain'>,
  value: string,
  maxAge: number | undefined,
) => generateCookie(name, value, { maxAge, domain, secure, path: '/', httpOnly: true, sameSite: 'Lax' })

/** Returns the `Set-Cookie` value of a `domain` or `app` cookie, which lasts as long as the portal's. */
export const formatGateCookie = (cookie: GateCookie, session: CookieSession) =>
  formatCookie(cookie, signValue(session.id, cookie.signingKey), getCookieMaxAge(session))

/** The fields of a session that its cookies depend on. */
export interface CookieSession {
  id: string
  remember: boolean
  expiresAt: Date
}

/** In seconds, rounded up to a minute. */
const getCookieMaxAge = ({ remember, expiresAt }: CookieSession) =>
  remember ? Math.max(0, Math.ceil((expiresAt.getTime() - Date.now()) / MINUTE_MS) * 60) : undefined

const appendCookie = (c: Context, cookie: string) => c.header('Set-Cookie', cookie, { append: true })

/** Sets the cookie of `cookieDomain`, if that key is set. */
export function setDomainCookie(c: Context, context: CookieContext, session: CookieSession): void {
  const cookie = getDomainCookie(context)
  if (cookie) appendCookie(c, formatGateCookie(cookie, session))
}

/** Sets the portal's cookie and that of `cookieDomain` for a new session. */
export function setSessionCookies(
  c: Context,
  context: CookieContext,
  session: CookieSession & { token: string },
): void {
  const value = signValue(session.token, context.secret)
  appendCookie(c, formatCookie(getPortalCookie(context), value, getCookieMaxAge(session)))
  setDomainCookie(c, context, session)
}

/** Deletes the cookies of `setSessionCookies`. Those of apps stay in the browser, and end with the session. */
export function deleteSessionCookies(c: Context, context: CookieContext): void {
  for (const cookie of [getPortalCookie(context), getDomainCookie(context)])
    if (cookie) appendCookie(c, formatCookie(cookie, '', 0))
}
