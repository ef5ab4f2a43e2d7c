import { Hono } from 'hono'
import * as v from 'valibot'
import type { ApiQuery } from '../../shared/portal/api.ts'
import { AUDIT_EVENTS } from '../../shared/portal/audit.ts'
import { createAuditCsvStream } from '../audit/csv.ts'
import { findAuditEvents, recordAuditEvent } from '../audit/repository.ts'
import type { ServerContext } from '../context.ts'
import type { SessionEnv } from '../sessions/guards.ts'
import { queryTextSchema, readQuery } from './query.ts'

const timestampSchema = v.pipe(
  v.string(),
  v.isoTimestamp(),
  v.check((text) => !Number.isNaN(Date.parse(text))),
)

const filterSchema = v.partial(
  v.object({
    search: queryTextSchema,
    event: v.picklist(AUDIT_EVENTS),
    from: timestampSchema,
    before: timestampSchema,
    after: queryTextSchema,
  }),
) satisfies v.GenericSchema<ApiQuery<'GET /admin/audit'>>

/** Creates the routes that search and export the audit log. They must be mounted behind `requireAdmin`. */
export const createAuditRoutes = ({ db, getClientIp }: ServerContext) =>
  new Hono<SessionEnv>()
    .get('/audit', async (c) => c.json(await findAuditEvents(db, readQuery(c, filterSchema))))
    .get('/audit.csv', async (c) => {
      const filter = readQuery(c, filterSchema)
      await recordAuditEvent(db, {
        event: 'log-exported',
        actor: c.var.session.user.email,
        ipAddress: getClientIp(c),
      })
      return c.body(createAuditCsvStream(db, filter), 200, {
        'Content-Type': 'text/csv; charset=utf-8',
        'Content-Disposition': `attachment; filename="audit-${new Date().toISOString().slice(0, 10)}.csv"`,
      })
    })
