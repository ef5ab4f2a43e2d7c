import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto'
import { unescape } from 'node:querystring'
import type { Context } from 'hono'
import { getCookie, setCookie } from 'hono/cookie'
import type { CookieOptions } from 'hono/utils/cookie'
import type { ServerContext } from '../context.ts'

/** Returns the full name of a Foyer cookie. Browsers accept the `__Secure-` prefix only over HTTPS. */
export const getCookieName = (url: URL, name: string) =>
  `${url.protocol === 'https:' ? '__Secure-' : ''}foyer.${name}`

/**
 * Appends an HMAC-SHA-256 signature to `value`. It is synchronous because Web Crypto, which Hono's signed cookies
 * use, queues behind password hashing on the libuv thread pool.
 */
export const signValue = (value: string, secret: string) =>
  `${value}.${createHmac('sha256', secret).update(value).digest('base64')}`

/** Returns the undecoded value of the first cookie called `name` in a `Cookie` header. */
export function readCookie(cookieHeader: string | undefined, name: string): string | undefined {
  // A cookie parser would validate every cookie of the domain, which costs a tenth of a gate request.
  const pair = cookieHeader?.split(';').find((candidate) => candidate.trimStart().startsWith(`${name}=`))
  return pair?.trim().slice(name.length + 1)
}

/** Returns the value that `signValue` signed, if the signature in `cookieValue` is valid. */
export function verifySignedValue(cookieValue: string | undefined, secret: string): string | undefined {
  if (!cookieValue) return
  const signedValue = unescape(cookieValue)
  const value = signedValue.slice(0, signedValue.lastIndexOf('.'))
  const actual = Buffer.from(signedValue)
  const expected = Buffer.from(signValue(value, secret))
  return actual.length === expected.length && timingSafeEqual(actual, expected) ? value : undefined
}

/** Returns the value of the first cookie called `name` in a `Cookie` header, if its signature is valid. */
export const readSignedCookie = (cookieHeader: string | undefined, name: string, secret: string) =>
  verifySignedValue(readCookie(cookieHeader, name), secret)

/** Sets an `HttpOnly` cookie that browsers send only to the portal's API. `maxAge: 0` deletes it. */
export function setApiCookie(
  c: Context,
  { url }: Pick<ServerContext, 'url'>,
  name: string,
  value: string,
  options: Pick<CookieOptions, 'maxAge' | 'sameSite'>,
): void {
  setCookie(c, getCookieName(url, name), value, {
    path: `${url.pathname}api`,
    httpOnly: true,
    sameSite: 'Lax',
    secure: url.protocol === 'https:',
    ...options,
  })
}

/** Returns the value that `bindBrowser` stored in the cookie `name`, if the request has it. */
export const getBrowserBinding = (c: Context, { url }: Pick<ServerContext, 'url'>, name: string) =>
  getCookie(c, getCookieName(url, name)) || undefined

/**
 * Returns a secret value that ties a flow to the requesting browser, and stores it in the cookie `name`. An existing
 * value is reused, so that flows in several tabs do not invalidate each other.
 * @param initialValue The value for a browser that has none yet. The default is random.
 */
export function bindBrowser(
  c: Context,
  context: Pick<ServerContext, 'url'>,
  name: string,
  maxAgeSeconds: number,
  initialValue = randomBytes(24).toString('base64url'),
): string {
  const binding = getBrowserBinding(c, context, name) ?? initialValue
  setApiCookie(c, context, name, binding, { maxAge: maxAgeSeconds })
  return binding
}
