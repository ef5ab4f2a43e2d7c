// OpenID Connect RP-Initiated Logout 1.0. The library's own endpoint would end its session, and not Foyer's.
import type { Context } from 'hono'
import { decodeJwt } from 'jose'
import type { Provider } from 'oidc-provider'
import { recordAuditEvent } from '../audit/repository.ts'
import type { ServerContext } from '../context.ts'
import { deleteSessionCookies } from '../sessions/session-cookies.ts'
import { findSession, revokeSession } from '../sessions/sessions.ts'
import { getErrorPageUrl, ROUTES } from './endpoints.ts'
import { isSidOfSession } from './grants.ts'

/**
 * Handles a logout request, and returns the URL to redirect to. Only an `id_token_hint` of the current session signs
 * the user out at once. Any site could send the other requests, so they lead to a confirmation page.
 */
export async function endSession(c: Context, context: ServerContext, provider: Provider): Promise<string> {
  const { id_token_hint: hintToken, post_logout_redirect_uri: redirectUri, state } = c.req.query()
  const hint = hintToken ? await verifyHint(provider, hintToken) : undefined
  const clientId = c.req.query('client_id') || hint?.clientId
  if (hintToken && (!hint || hint.clientId !== clientId)) return getErrorPageUrl(context, 'invalid-request')
  const client = clientId ? await provider.Client.find(clientId) : undefined
  if (clientId && !client) return getErrorPageUrl(context, 'unknown-client')
  if (client && redirectUri && !client.postLogoutRedirectUriAllowed(redirectUri))
    return getErrorPageUrl(context, 'redirect-uri')

  const session = await findSession(context, c.req.header('cookie'), { ignoreMfaPolicy: true })
  if (session) {
    if (!hint || !(await isSidOfSession(context.db, hint.sid, session.id))) {
      const query = new URL(c.req.url).searchParams
      query.delete('id_token_hint')
      if (clientId) query.set('client_id', clientId)
      const next = `${provider.issuer}${ROUTES.end_session}?${query}`
      return `${context.url}sign-out?${new URLSearchParams({ next })}`
    }
    await revokeSession(context.db, session.user.id, session.id)
    await recordAuditEvent(context.db, {
      event: 'sign-out',
      subject: session.user.email,
      ipAddress: context.getClientIp(c),
    })
    deleteSessionCookies(c, context)
  }

  if (!client || !redirectUri) return `${context.url}signed-out`
  const target = new URL(redirectUri)
  if (state) target.searchParams.set('state', state)
  return target.href
}

/** Returns the audience and `sid` of `idToken` if this provider issued it, even if it has expired. */
async function verifyHint(provider: Provider, idToken: string) {
  try {
    const { aud, sid } = decodeJwt(idToken)
    const client = await provider.Client.find(String(aud))
    if (!client) return
    await provider.IdToken.validate(idToken, client)
    return { clientId: client.clientId, sid: String(sid) }
  } catch {
    return undefined
  }
}
