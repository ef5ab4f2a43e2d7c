// Sets the cookie of an app on another host, in three redirects:
// 1. The gate stores a random binding in a cookie of the app's host, and sends its hash to the portal.
// 2. The portal checks the session, and returns a single-use code to the app's callback URL.
// 3. The gate answers that URL itself, and exchanges the code for the cookie if the binding matches.
import { consumeChallenge, createChallenge, generateToken, hashToken } from '../auth/challenges.ts'
import type { App } from '../config/apps.ts'
import type { ServerContext } from '../context.ts'
import { MINUTE_MS } from '../runtime/clock.ts'
import { readCookie } from '../sessions/cookies.ts'
import {
  formatCookie,
  formatGateCookie,
  getAppCookieName,
  getGateCookie,
} from '../sessions/session-cookies.ts'
import { findSessionById, type Session } from '../sessions/sessions.ts'

const CALLBACK_PATH = '/_foyer/callback'
const CODE_LIFETIME_MS = MINUTE_MS
const BINDING_MAX_AGE_SECONDS = 600
const BINDING_PATTERN = /^[\w-]{43}$/

/** A redirect that the gate sends to the browser on the app's host. */
export interface GateRedirect {
  location: string
  setCookie?: string
}

interface CodeData {
  sessionId: string
  bindingHash: string
  /** The URL that the browser first requested. */
  next: string
}

const getCallbackUrl = (app: App) => app.url.replace(/\/$/, '') + CALLBACK_PATH

function readBinding(appUrl: URL, cookieHeader: string | undefined) {
  const binding = readCookie(cookieHeader, getAppCookieName(appUrl, 'binding'))
  return binding && BINDING_PATTERN.test(binding) ? binding : undefined
}

/**
 * Step 1. An existing binding is reused, so that sign-ins in several tabs do not invalidate each other.
 * @param nextQuery The encoded `next` parameter.
 */
export function startAppSignIn(
  { url }: ServerContext,
  app: App,
  nextQuery: string,
  cookieHeader: string | undefined,
): GateRedirect {
  const appUrl = new URL(app.url)
  const binding = readBinding(appUrl, cookieHeader) ?? generateToken()
  const cookie = { name: getAppCookieName(appUrl, 'binding'), secure: appUrl.protocol === 'https:' }
  return {
    location: `${url}api/apps/open?binding=${hashToken(binding)}&${nextQuery}`,
    setCookie: formatCookie(cookie, binding, BINDING_MAX_AGE_SECONDS),
  }
}

/** Step 2. Returns the callback URL of `app`, with a new code for `session`. */
export async function issueAppCode(
  { db }: ServerContext,
  session: Session,
  app: App,
  request: Omit<CodeData, 'sessionId'>,
): Promise<string> {
  const code = generateToken()
  await createChallenge(db, {
    kind: 'app-code',
    token: code,
    userId: session.user.id,
    data: { ...request, sessionId: session.id } satisfies CodeData,
    lifetimeMs: CODE_LIFETIME_MS,
  })
  return `${getCallbackUrl(app)}?code=${code}`
}

/** Returns the code in `requestTarget`, if that is the callback URL of `app`. */
export function readAppCode(app: App, requestTarget: string): string | undefined {
  if (!requestTarget.includes(CALLBACK_PATH)) return
  const { pathname, searchParams } = new URL(new URL(app.url).origin + requestTarget)
  return pathname === new URL(getCallbackUrl(app)).pathname ? (searchParams.get('code') ?? '') : undefined
}

/** Step 3. Any attempt consumes `code`. After a failed one, the browser returns to the app and starts again. */
export async function finishAppSignIn(
  context: ServerContext,
  app: App,
  code: string,
  cookieHeader: string | undefined,
): Promise<GateRedirect> {
  const appUrl = new URL(app.url)
  const data = (await consumeChallenge<CodeData>(context.db, 'app-code', code))?.data
  if (!data || new URL(data.next).origin !== appUrl.origin) return { location: app.url }

  const binding = readBinding(appUrl, cookieHeader)
  // Starting again would be a redirect loop.
  if (!binding) return { location: `${context.url}app-error?reason=cookies-blocked` }
  const session = hashToken(binding) === data.bindingHash && (await findSessionById(context, data.sessionId))
  if (!session) return { location: data.next }
  return { location: data.next, setCookie: formatGateCookie(getGateCookie(context, appUrl), session) }
}
