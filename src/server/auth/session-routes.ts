import { Hono, type Context } from 'hono'
import type { SessionStatus } from '../../shared/portal/account.ts'
import { recordAuditEvent } from '../audit/repository.ts'
import type { ServerContext } from '../context.ts'
import { deleteSessionCookies } from '../sessions/session-cookies.ts'
import { findSession, isRecentlyAuthenticated, revokeSession } from '../sessions/sessions.ts'
import { toPublicUser } from '../users/user.ts'
import { cancelMfaChallenge, createMfaChallenge, findMfaChallenge, getMfaStep } from './sign-in.ts'
import { findTotp } from './totp/repository.ts'

/** Creates the routes that read and end the browser's session. */
export const createSessionRoutes = (context: ServerContext) =>
  new Hono()
    .get('/session', async (c) => c.json(await getSessionStatus(c, context)))
    .post('/sign-out', async (c) => {
      const session = await findSession(context, c.req.header('cookie'), { ignoreMfaPolicy: true })
      if (session) {
        const { id, user } = session
        await revokeSession(context.db, user.id, id)
        await recordAuditEvent(context.db, {
          event: 'sign-out',
          subject: user.email,
          ipAddress: context.getClientIp(c),
        })
      }
      await cancelMfaChallenge(c, context)
      deleteSessionCookies(c, context)
      return c.body(null, 204)
    })

async function getSessionStatus(c: Context, context: ServerContext): Promise<SessionStatus> {
  const cookieHeader = c.req.header('cookie')
  const session = await findSession(context, cookieHeader)
  if (session) {
    const totp = session.secondFactor ? await findTotp(context.db, session.user.id) : undefined
    return {
      user: toPublicUser(session.user),
      recoveryCodesUnsaved: totp?.recoveryCodesUnsaved ? true : undefined,
    }
  }

  const challenge = await findMfaChallenge(c, context)
  if (challenge) return { user: null, step: await getMfaStep(c, context, challenge.user) }

  // The MFA policy now covers this session. An older one must present its password again first: otherwise a stolen
  // cookie would be enough to enroll an authenticator.
  const incomplete = await findSession(context, cookieHeader, { ignoreMfaPolicy: true })
  if (incomplete && isRecentlyAuthenticated(incomplete))
    return { user: null, step: await createMfaChallenge(c, context, incomplete.user, incomplete) }
  return { user: null }
}
