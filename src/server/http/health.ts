import { Hono } from 'hono'
import type { ServerContext } from '../context.ts'
import { log } from '../runtime/log.ts'

/** `/healthz` is the liveness probe, and does no work. `/readyz` is the readiness probe, and queries the database. */
export function createHealthRoutes({ database }: ServerContext) {
  return new Hono()
    .get('/healthz', (c) => c.text('ok'))
    .get('/readyz', async (c) => {
      c.header('Cache-Control', 'no-store')
      try {
        await database.checkReady()
        return c.text('ok')
      } catch (error) {
        log.warn('not-ready', { error })
        return c.text('The database is unavailable or read-only', 503)
      }
    })
}
