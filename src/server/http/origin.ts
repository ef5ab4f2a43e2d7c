import type { MiddlewareHandler } from 'hono'
import { ApiError } from './api-error.ts'

const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/
/** An SSO provider's server calls this route. A signed token authenticates the request, and no cookie is read. */
const BACK_CHANNEL_LOGOUT_PATH = /^\/api\/sso\/[^/]+\/backchannel-logout$/

/**
 * CSRF protection: rejects a write with `wrong-origin` unless its Origin header is the portal's. SameSite cookies
 * are not enough, because the guarded apps are same-site.
 *
 * @param url The `url` key. If undefined, the portal's origin is the requested host, which must be loopback.
 */
export function requireOwnOrigin(url: string | undefined): MiddlewareHandler {
  const configuredOrigin = url && new URL(url).origin
  return async (c, next) => {
    const { method, path } = c.req
    if (method === 'GET' || method === 'HEAD' || BACK_CHANNEL_LOGOUT_PATH.test(path)) return next()
    const { host } = new URL(c.req.url)
    const expectedOrigin = configuredOrigin ?? (LOOPBACK_HOST.test(host) && `http://${host}`)
    if (c.req.header('origin') !== expectedOrigin) throw new ApiError('wrong-origin')
    await next()
  }
}
