import { Hono } from 'hono'
import * as v from 'valibot'
import type { ApiQuery } from '../../shared/portal/api.ts'
import type { ServerContext } from '../context.ts'
import { findGroups } from './groups.ts'
import { getOverview } from './overview.ts'
import { queryTextSchema, readQuery } from './query.ts'
import { getServiceHealth } from './service-health.ts'

const groupFilterSchema = v.partial(
  v.object({ search: queryTextSchema, after: queryTextSchema }),
) satisfies v.GenericSchema<ApiQuery<'GET /admin/groups'>>

/** Creates the routes of the overview and the list of groups. They must be mounted behind `requireAdmin`. */
export const createOverviewRoutes = (context: ServerContext) =>
  new Hono()
    .get('/overview', async (c) => c.json(await getOverview(context.db)))
    .get('/health', (c) => c.json({ services: getServiceHealth(context) }))
    .get('/groups', async (c) => c.json(await findGroups(context, readQuery(c, groupFilterSchema))))
