// Decides an authorization request that the library has validated. It stores nothing until it issues a code: a user
// who must sign in is sent to Foyer's form, with the request itself as `next`.
import { errors, interactionPolicy, type Configuration, type KoaContextWithOIDC } from 'oidc-provider'
import { recordAuditEvent } from '../audit/repository.ts'
import { AUTHORIZATION_PATH } from '../config/oidc.ts'
import type { ServerContext } from '../context.ts'
import { getAppAccess } from '../gate/match-app.ts'
import { findSession, isRecentlyAuthenticated, type Session } from '../sessions/sessions.ts'
import { findOidcApp, type OidcApp } from './access.ts'
import { getAuthenticationClaims, getUserClaims, OFFLINE_SCOPE, SCOPES } from './claims.ts'
import { createGrant } from './grants.ts'

/**
 * Added to `next`: the authentication time, in epoch milliseconds, that the new sign-in must be later than. It needs
 * no signature, because a user could as well remove `prompt`, and `auth_time` tells the client what happened.
 */
const RESUME_PARAMETER = 'foyer_after'
/** Replaces `id_token_hint` in `next`, which an ID token with many groups would make too long. */
const SUBJECT_PARAMETER = 'foyer_subject'

/** Returns the library's `interactions` option. */
export function createInteractionConfig(context: ServerContext): Configuration['interactions'] {
  const { Check, Prompt } = interactionPolicy
  // A prompt must be registered for the library to accept it. `authorize` replaces their default checks.
  const policy = ['login', 'select_account', 'consent'].map((name) => {
    const prompt = new Prompt({ name, requestable: true })
    prompt.checks.clear()
    return prompt
  })
  policy[0]?.checks.add(
    new Check('foyer', 'End-User authentication is required', 'login_required', async (ctx) => {
      ctx.state.pageUrl = await authorize(context, ctx)
      return ctx.state.pageUrl !== undefined
    }),
  )
  return { policy, url: (ctx) => ctx.state.pageUrl }
}

/**
 * Grants the request, or returns the URL of the page that the user must see first. With `prompt=none`, the library
 * returns `login_required` instead of that page.
 */
async function authorize(context: ServerContext, ctx: KoaContextWithOIDC): Promise<string | undefined> {
  const app = findOidcApp(context, ctx.oidc.client?.clientId)
  if (!app) throw new errors.InvalidClient('client is invalid')
  const session = await findSession(context, ctx.get('cookie'))
  const query = new URLSearchParams(ctx.querystring)
  const expectedUserId = getHintedUserId(ctx) ?? query.get(SUBJECT_PARAMETER)
  if (expectedUserId) query.set(SUBJECT_PARAMETER, expectedUserId)
  query.delete('id_token_hint')
  const buildPageUrl = (pageName: string, parameters?: Record<string, string>) =>
    `${context.url}${pageName}?${new URLSearchParams({ next: `${context.url}${AUTHORIZATION_PATH}?${query}`, ...parameters })}`

  const isOtherUser = Boolean(session && expectedUserId && expectedUserId !== session.user.id)
  const hasJustSignedIn = session !== undefined && isSignedInAfter(session, query.get(RESUME_PARAMETER))
  if (isOtherUser && hasJustSignedIn)
    throw new errors.LoginRequired('id_token_hint and authenticated subject do not match')
  const mustReauthenticate = !hasJustSignedIn && (isOtherUser || isNewSignInRequested(ctx, session))
  if (!session || mustReauthenticate) {
    const loginHint = query.get('login_hint')
    query.set(RESUME_PARAMETER, String(session?.authenticatedAt?.getTime() ?? 0))
    return buildPageUrl('login', {
      ...(loginHint && { login_hint: loginHint }),
      ...(mustReauthenticate && { reauthenticate: '1' }),
    })
  }

  const access = getAppAccess(session, app)
  if (access === 'allowed') return void (await grantRequest(context, ctx, session, app))
  const isSilent = ctx.oidc.prompts.has('none')
  if (access === 'second-factor') {
    if (isSilent) throw new errors.InteractionRequired('the client requires a second factor')
    return buildPageUrl('step-up')
  }
  if (isSilent) throw new errors.AccessDenied('the End-User is not permitted to use the client')
  await recordAuditEvent(context.db, {
    event: 'app-refused',
    subject: session.user.email,
    ipAddress: getRequestIp(ctx),
    detail: app.name,
  })
  return buildPageUrl('not-permitted')
}

/** Returns the client's IP address, which `routes.ts` has resolved through `trustedProxies`. */
export const getRequestIp = (ctx: KoaContextWithOIDC) => (ctx.req as { ipAddress?: string }).ipAddress ?? ''

const getHintedUserId = ({ oidc }: KoaContextWithOIDC) =>
  oidc.entities.IdTokenHint?.payload.sub as string | undefined

const isSignedInAfter = (session: Session, time: string | null) =>
  time !== null && isRecentlyAuthenticated(session) && Number(session.authenticatedAt) > Number(time)

/** Applies `prompt` and `max_age`. Without a session it matters too: an SSO provider may have an older one. */
function isNewSignInRequested({ oidc }: KoaContextWithOIDC, session: Session | undefined): boolean {
  if (oidc.prompts.has('login') || oidc.prompts.has('select_account')) return true
  const maxAge = oidc.params?.max_age
  if (maxAge === undefined) return false
  return Date.now() - (session?.authenticatedAt?.getTime() ?? 0) > Number(maxAge) * 1000
}

/** Stores a grant, and copies `session` into the library's session, from which the library builds the code. */
async function grantRequest(context: ServerContext, ctx: KoaContextWithOIDC, session: Session, app: OidcApp) {
  const { oidc } = ctx
  const { clientId } = app.oidc
  const accountId = session.user.id
  // The library drops `offline_access` without `prompt=consent`. Listing the app is the consent (Core, section 11).
  const scopes = String(ctx.query.scope ?? '').split(' ')
  const scope = SCOPES.filter((name) => scopes.includes(name)).join(' ')
  if (!scope) throw new errors.InvalidScope('no supported scope was requested', scopes.join(' '))
  Object.assign(oidc.params ?? {}, { scope })

  const newGrant = { session, app, offline: scopes.includes(OFFLINE_SCOPE), ipAddress: getRequestIp(ctx) }
  const { grantId, sid } = await context.db
    .transaction()
    .execute((transaction) => createGrant(transaction, newGrant))

  const { amr, authTime } = getAuthenticationClaims(session)
  const authorizations = { [clientId]: { grantId, sid } }
  Object.assign(oidc.session ?? {}, { accountId, amr, loginTs: authTime, authorizations })
  const grant = new oidc.provider.Grant({ accountId, clientId })
  grant.addOIDCScope(scope)
  oidc.entity('Grant', grant)
  oidc.entity('Account', { accountId, claims: () => getUserClaims(context.config, session.user) })
}
