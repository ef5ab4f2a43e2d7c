import type { MiddlewareHandler } from 'hono'
import { matchedRoutes } from 'hono/route'
import type { ServerContext } from '../context.ts'
import { log } from '../runtime/log.ts'

/** Logs every request other than GET and HEAD. It logs the route pattern, because a URL may contain a token. */
export function createRequestLogger({ getClientIp }: ServerContext): MiddlewareHandler {
  return async (c, next) => {
    const { method } = c.req
    if (method === 'GET' || method === 'HEAD') return next()
    const ipAddress = getClientIp(c)
    const startTime = performance.now()
    await next()
    const ms = Math.round(performance.now() - startTime)
    const route = matchedRoutes(c).find((matched) => matched.method === method)?.path
    log.info('request', { method, route, status: c.res.status, ms, address: ipAddress })
  }
}
