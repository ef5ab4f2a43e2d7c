import type { HttpBindings } from '@hono/node-server'
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response'
import { Hono, type Context } from 'hono'
import { checkRateLimits, consumeRateLimits, createIpRateLimit } from '../auth/rate-limit.ts'
import { readClientSecrets } from '../config/oidc.ts'
import type { ServerContext } from '../context.ts'
import { limitBody } from '../http/body.ts'
import { listOidcApps } from './access.ts'
import { DISCOVERY_PATH, ROUTES } from './endpoints.ts'

/** Per IP address and rate limit window. A public client needs no credential for this request, which is stored. */
const MAX_DEVICE_REQUESTS = 300
/** The library adds the hash of its script to `script-src` for `response_mode=form_post`. */
const CONTENT_SECURITY_POLICY = "default-src 'none'; script-src 'self'; frame-ancestors 'none'"

type ProviderEnv = { Bindings: HttpBindings }

/**
 * Creates the protocol endpoints, or no route if no app has `oidc`. Clients call them from other origins, so they
 * are outside the `Origin` check of the API.
 * @throws ConfigError if a client secret is missing.
 */
export function createOidcRoutes(context: ServerContext) {
  const routes = new Hono<ProviderEnv>()
  if (!listOidcApps(context).length) return routes
  readClientSecrets(context.config.apps, context.env)

  let providerModule: typeof import('./provider.ts') | undefined
  const loadProvider = async () => (providerModule ??= await import('./provider.ts')).getProvider(context)

  async function forwardToLibrary(c: Context<ProviderEnv>) {
    const { handleRequest } = await loadProvider()
    const { incoming, outgoing } = c.env
    // `c.req.path` is without the base path, whether or not the proxy has stripped it.
    const url = c.req.path + new URL(c.req.url).search
    outgoing.setHeader('Content-Security-Policy', CONTENT_SECURITY_POLICY)
    outgoing.setHeader('X-Content-Type-Options', 'nosniff')
    await handleRequest(Object.assign(incoming, { url, ipAddress: context.getClientIp(c) }), outgoing)
    return RESPONSE_ALREADY_SENT
  }

  const { authorization, end_session, device_authorization, token, userinfo, jwks } = ROUTES
  return (
    routes
      // Browsers omit the SameSite=Lax session cookie from a cross-site POST, but send it after this redirect.
      .on('POST', [authorization, end_session], limitBody, async (c) =>
        c.redirect(`${context.url}${c.req.path.slice(1)}?${new URLSearchParams(await c.req.text())}`, 303),
      )
      .get(authorization, forwardToLibrary)
      .get(end_session, async (c) => {
        const [{ endSession }, { provider }] = await Promise.all([import('./end-session.ts'), loadProvider()])
        c.header('Cache-Control', 'no-store')
        return c.redirect(await endSession(c, context, provider), 303)
      })
      .post(device_authorization, async (c, next) => {
        const limits = [{ ...createIpRateLimit(c, context, 'device-request'), limit: MAX_DEVICE_REQUESTS }]
        await checkRateLimits(context, limits)
        await consumeRateLimits(context, limits)
        await next()
      })
      .on(
        ['GET', 'POST', 'OPTIONS'],
        [
          DISCOVERY_PATH,
          jwks,
          token,
          userinfo,
          ROUTES.introspection,
          ROUTES.revocation,
          device_authorization,
        ],
        forwardToLibrary,
      )
  )
}
