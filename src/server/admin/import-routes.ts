import { Hono } from 'hono'
import { stream } from 'hono/streaming'
import * as v from 'valibot'
import { IMPORT_INVITATIONS, type ImportEvent } from '../../shared/portal/admin.ts'
import type { ServerContext } from '../context.ts'
import { ApiError } from '../http/api-error.ts'
import { fieldSchema } from '../http/body.ts'
import { log } from '../runtime/log.ts'
import { requireRecentSignIn, type SessionEnv } from '../sessions/guards.ts'
import { createPacer } from './import/pacer.ts'
import { readQuery } from './query.ts'

const optionsSchema = v.object({
  invitations: v.optional(v.picklist(IMPORT_INVITATIONS), 'none'),
  language: v.optional(fieldSchema),
})

/** Creates the routes that import the CSV file in the request body. They must be mounted behind `requireAdmin`. */
export const createImportRoutes = (context: ServerContext) =>
  new Hono<SessionEnv>()
    .post('/import/preview', async (c) => {
      const { planImport } = await import('./import/plan.ts')
      const bytes = new Uint8Array(await c.req.arrayBuffer())
      return c.json((await planImport(context, bytes, createPacer())).preview)
    })
    // Progress is streamed in the response, so it needs no state that other instances would have to share.
    .post('/import', requireRecentSignIn(context), async (c) => {
      const { invitations, language } = readQuery(c, optionsSchema)
      if (invitations === 'mail' && !context.config.mail) throw new ApiError('bad-request')
      const { importUsers } = await import('./import/apply.ts')
      const bytes = new Uint8Array(await c.req.arrayBuffer())
      const author = { actor: c.var.session.user.email, ipAddress: context.getClientIp(c) }
      c.header('Content-Type', 'application/x-ndjson')
      c.header('X-Accel-Buffering', 'no')
      return stream(c, async (output) => {
        const writeEvent = (event: ImportEvent) => output.writeln(JSON.stringify(event))
        const result = await importUsers(context, bytes, {
          invitations,
          locale: language,
          author,
          pace: createPacer(),
          // Not awaited, because a slow client must not keep the transaction open.
          onProgress: (doneCount, totalCount) => void writeEvent({ type: 'progress', doneCount, totalCount }),
        }).then(({ event }) => event, toFailureEvent)
        await writeEvent(result)
      })
    })

function toFailureEvent(error: unknown): ImportEvent {
  if (error instanceof ApiError && (error.code === 'import-running' || error.code === 'import-conflict'))
    return { type: 'failed', code: error.code }
  log.error('import-failed', { error })
  return { type: 'failed', code: 'server-error' }
}
