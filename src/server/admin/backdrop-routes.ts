import { Hono, type Context } from 'hono'
import * as v from 'valibot'
import type { BackdropPublicationStatus } from '../../shared/portal/admin.ts'
import type { AuditEvent } from '../../shared/portal/audit.ts'
import { recordAuditEvent } from '../audit/repository.ts'
import type { ServerContext } from '../context.ts'
import { readBody } from '../http/body.ts'
import type { SessionEnv } from '../sessions/guards.ts'
import { publishBackdrops, readPublishedBackdrops, unpublishBackdrops } from '../site/published-backdrops.ts'

/** The admin routes that publish the studio's backdrops, and withdraw them. */
export function createBackdropRoutes(context: ServerContext) {
  async function getPublicationStatus(): Promise<BackdropPublicationStatus> {
    const backdrops = await readPublishedBackdrops(context)
    if (!backdrops) return { source: 'file' }
    return { source: backdrops.landing && backdrops.login ? 'published' : 'outdated' }
  }

  const recordChange = (c: Context<SessionEnv>, event: AuditEvent, detail?: string) =>
    recordAuditEvent(context.db, {
      event,
      actor: c.var.session.user.email,
      ipAddress: context.getClientIp(c),
      detail,
    })

  return new Hono<SessionEnv>()
    .get('/look', async (c) => c.json(await getPublicationStatus()))
    .post('/look', async (c) => {
      const { landing, login } = await publishBackdrops(context, await readBody(c, v.unknown()))
      await recordChange(c, 'look-published', `${landing.effect}, ${login.effect}`)
      return c.json(await getPublicationStatus())
    })
    .post('/look/withdraw', async (c) => {
      await unpublishBackdrops(context.db)
      await recordChange(c, 'look-withdrawn')
      return c.json(await getPublicationStatus())
    })
}
