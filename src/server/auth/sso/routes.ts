import { Hono, type Context } from 'hono'
import { setCookie } from 'hono/cookie'
import { html } from 'hono/html'
import * as v from 'valibot'
import { PROVIDER_FAILURE_COOKIE } from '../../../shared/portal/api.ts'
import type { Outcome } from '../../../shared/sign-in.ts'
import type { ServerContext } from '../../context.ts'
import { ApiError } from '../../http/api-error.ts'
import { fieldSchema, readBody } from '../../http/body.ts'
import { bindBrowser, getBrowserBinding } from '../../sessions/cookies.ts'
import { limitChallenges } from '../rate-limit.ts'
import { completeSignIn, recordSignInFailure } from '../sign-in.ts'
import {
  AUTHORIZATION_LIFETIME_SECONDS,
  createSsoService,
  type AuthorizationState,
  type SsoService,
} from './service.ts'

const BINDING_COOKIE = 'sso'
const MAX_QUERY_LENGTH = 16_384
const MAX_LOGOUT_TOKEN_LENGTH = 16_384
/** By default, nginx answers 502 if the response headers, which include the cookies and the CSP, exceed 4 KB. */
const MAX_LOCATION_LENGTH = 2000

const signInBodySchema = v.object({
  provider: fieldSchema,
  query: v.optional(v.pipe(v.string(), v.maxLength(MAX_QUERY_LENGTH), v.regex(/^([?#]|$)/)), ''),
  remember: v.optional(v.boolean(), false),
  reauthenticate: v.optional(v.boolean(), false),
})

/** Redirects to `url`. A URL that is too long for a `Location` header is sent in the body, as a meta refresh. */
const redirectBrowser = (c: Context, { href }: URL) =>
  href.length <= MAX_LOCATION_LENGTH
    ? c.redirect(href, 303)
    : c.html(
        html`<!doctype html><meta name="color-scheme" content="light dark" /><meta
            http-equiv="refresh"
            content="0; url=${href}"
          />`,
      )

/**
 * Creates the routes of upstream OpenID Connect sign-in and back-channel logout.
 *
 * @throws ConfigError if a provider's client secret is missing.
 */
export function createSsoRoutes(context: ServerContext) {
  const { url, config } = context
  const services = new Map(config.sso.map((provider) => [provider.id, createSsoService(context, provider)]))

  function getService(providerId: string): SsoService {
    const service = services.get(providerId)
    if (!service) throw new ApiError('not-found')
    return service
  }

  /** Creates the session. Throws an ApiError that is already in the audit log. */
  async function signIn(c: Context, service: SsoService, authorization: AuthorizationState) {
    const { method } = service
    const { user, ...authentication } = await service
      .authenticate(new URL(c.req.url).searchParams, authorization)
      .catch(async (error) => {
        if (!(error instanceof ApiError)) throw error
        throw await recordSignInFailure(c, context, error, {
          method,
          subject: error.details.subject,
          isSubjectTrusted: true,
        })
      })
    await completeSignIn(c, context, user, { ...authentication, method, remember: authorization.remember })
  }

  return new Hono()
    .post('/sign-in/sso', limitChallenges(context), async (c) => {
      const { provider, ...options } = await readBody(c, signInBodySchema)
      const service = getService(provider)
      const browserId = bindBrowser(c, context, BINDING_COOKIE, AUTHORIZATION_LIFETIME_SECONDS)
      const authorizationUrl = await service.beginAuthorization(browserId, options)
      return c.json({ kind: 'redirect', url: authorizationUrl.href } satisfies Outcome)
    })
    .get('/sso/:id/callback', async (c) => {
      const service = services.get(c.req.param('id'))
      const browserId = getBrowserBinding(c, context, BINDING_COOKIE)
      const authorization = await service?.consumeAuthorization(browserId, c.req.query('state'))
      try {
        if (!service || !authorization) throw new ApiError('provider-failed')
        await signIn(c, service, authorization)
      } catch (error) {
        if (!(error instanceof ApiError)) throw error
        // A cookie rather than a query parameter, so that a crafted link cannot make the form show an error.
        setCookie(c, PROVIDER_FAILURE_COOKIE, error.code, { path: url.pathname, maxAge: 60, sameSite: 'Lax' })
      }
      // The sign-in page validates `next` and navigates to it, as after any other method.
      return redirectBrowser(c, new URL(`login${authorization?.query ?? ''}`, url))
    })
    .post('/sso/:id/backchannel-logout', async (c) => {
      // The provider's server sends this request, with no cookie or Origin. The token's signature authenticates it.
      const service = getService(c.req.param('id'))
      const logoutToken = new URLSearchParams(await c.req.text()).get('logout_token')
      const isAccepted =
        logoutToken &&
        logoutToken.length <= MAX_LOGOUT_TOKEN_LENGTH &&
        (await service.handleLogout(logoutToken))
      return isAccepted ? c.body(null, 200) : c.json({ error: 'invalid_request' }, 400)
    })
}
