import { Hono } from 'hono'
import { getPath } from 'hono/utils/url'
import { createApi } from './api.ts'
import type { ServerContext } from './context.ts'
import { createGateRoutes } from './gate/routes.ts'
import { handleError } from './http/api-error.ts'
import { createSecurityHeaders } from './http/headers.ts'
import { createHealthRoutes } from './http/health.ts'
import { createRequestLogger } from './http/request-logger.ts'
import { createOidcRoutes } from './oidc-provider/index.ts'
import { createAssetRoutes, createConfigFileRoutes } from './site/files.ts'
import type { Frontend } from './site/frontend.ts'
import { createPageRoutes } from './site/pages.ts'

/** Composes every route of the server: health checks, the gate, the API, static files and pages. */
export function createApp(context: ServerContext, frontend: Frontend) {
  const basePath = context.url.pathname
  const app = new Hono({
    // Routes are declared without the base path, which a reverse proxy may keep or strip.
    getPath(request) {
      const path = getPath(request)
      return `${path}/`.startsWith(basePath) ? `/${path.slice(basePath.length)}` : path
    },
  })
  app.onError(handleError)

  // These are the hot paths, and no browser renders their responses, so they precede all middleware.
  app.route('/', createHealthRoutes(context))
  app.route('/gate', createGateRoutes(context))

  app.route('/', createOidcRoutes(context))
  app.route('/', createConfigFileRoutes(context))
  app.use(createSecurityHeaders(context.url, frontend.policyOverrides))
  app.use('/api/*', createRequestLogger(context))
  app.route('/api', createApi(context))
  if (frontend.buildDirectory) app.route('/', createAssetRoutes(frontend.buildDirectory))
  app.route('/', createPageRoutes(context, frontend))
  return app
}
