// A device cookie marks a browser in which a user has signed in. It grants no access, only a separate rate limit.
import { randomUUID } from 'node:crypto'
import type { Context } from 'hono'
import type { ServerContext } from '../context.ts'
import { getMaxTrustedTime } from '../runtime/clock.ts'
import { getCookieName, readSignedCookie, setApiCookie, signValue } from '../sessions/cookies.ts'

const COOKIE_NAME = 'browser'
const MAX_AGE_SECONDS = 365 * 86_400

/** Marks the requesting browser as a known device of `userId`. */
export function setDeviceCookie(c: Context, context: ServerContext, userId: string): void {
  const value = signValue(`${userId}:${Date.now()}:${randomUUID()}`, context.secret)
  setApiCookie(c, context, COOKIE_NAME, value, { maxAge: MAX_AGE_SECONDS, sameSite: 'Strict' })
}

/**
 * Returns an id for the requesting browser if it is a known device of `userId`.
 * @param passwordSetAt A cookie issued before this time, in epoch milliseconds, is ignored: it may be an attacker's.
 */
export function getDeviceId(
  c: Context,
  { url, secret }: ServerContext,
  userId: string,
  passwordSetAt = 0,
): string | undefined {
  const deviceId = readSignedCookie(c.req.header('cookie'), getCookieName(url, COOKIE_NAME), secret)
  const [ownerId, timestamp] = deviceId?.split(':') ?? []
  const issuedAt = Number(timestamp)
  return ownerId === userId && issuedAt >= passwordSetAt && issuedAt <= getMaxTrustedTime()
    ? deviceId
    : undefined
}
