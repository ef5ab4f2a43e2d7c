import { createMiddleware } from 'hono/factory'
import { USER_HEADER } from '../../shared/portal/api.ts'
import type { ServerContext } from '../context.ts'
import { ApiError } from '../http/api-error.ts'
import { hasLocalFactors } from '../users/account-state.ts'
import { findSession, isRecentlyAuthenticated, type Session } from './sessions.ts'

/** The Hono environment behind a guard, in which handlers read `c.var.session`. */
export interface SessionEnv {
  Variables: { session: Session }
}

/**
 * Middleware that requires a valid session. Fails with 401 `signed-out`, or with 409 `session-changed` if the
 * `Foyer-User` header names another user, as it does after a sign-in in a second tab.
 */
export const requireUser = (context: ServerContext) => createGuard(context)

/** Like `requireUser`, and fails with 403 `forbidden` unless the user is an admin. */
export const requireAdmin = (context: ServerContext) =>
  createGuard(context, ({ user }) => {
    if (!user.admin) throw new ApiError('forbidden')
  })

/**
 * Like `requireUser`, and fails with 403 `stale-session` unless the user authenticated recently. It protects changes
 * of credentials against an unattended screen or a stolen cookie.
 */
export const requireRecentSignIn = (context: ServerContext) =>
  createGuard(context, (session) => {
    if (!isRecentlyAuthenticated(session)) throw new ApiError('stale-session')
  })

/** Middleware that follows a guard, and fails with 403 `forbidden` unless the user can have TOTP and passkeys. */
export const requireLocalFactors = createMiddleware<SessionEnv>(async (c, next) => {
  if (!hasLocalFactors(c.var.session.user)) throw new ApiError('forbidden')
  await next()
})

const createGuard = (context: ServerContext, assertAllowed?: (session: Session) => void) =>
  createMiddleware<SessionEnv>(async (c, next) => {
    const session = await findSession(context, c.req.header('cookie'))
    if (!session) throw new ApiError('signed-out')
    const expectedUserId = c.req.header(USER_HEADER)
    if (expectedUserId && expectedUserId !== session.user.id) throw new ApiError('session-changed')
    assertAllowed?.(session)
    c.set('session', session)
    await next()
  })
