import { Hono } from 'hono'
import type { ServerContext } from '../context.ts'
import { requireAdmin } from '../sessions/guards.ts'
import { indexPendingUsers } from '../users/user-index.ts'
import { createAuditRoutes } from './audit-routes.ts'
import { createBackdropRoutes } from './backdrop-routes.ts'
import { createImportRoutes } from './import-routes.ts'
import { createOverviewRoutes } from './overview-routes.ts'
import { createUserRoutes } from './user-routes.ts'

/** Creates all routes under `admin/`, behind `requireAdmin`. */
export const createAdminRoutes = (context: ServerContext) =>
  new Hono().route(
    '/admin',
    new Hono()
      .use(requireAdmin(context), async (_, next) => {
        await indexPendingUsers(context.db)
        await next()
      })
      .route('/', createOverviewRoutes(context))
      .route('/', createImportRoutes(context))
      .route('/', createUserRoutes(context))
      .route('/', createAuditRoutes(context))
      .route('/', createBackdropRoutes(context)),
  )
