import { Hono } from 'hono'
import type { ExtractSchema } from 'hono/types'
import type { JSONParsed } from 'hono/utils/types'
import type { ApiResponse, ApiRoute } from '../shared/portal/api.ts'
import { createAccountRoutes } from './account/routes.ts'
import { createAdminRoutes } from './admin/routes.ts'
import { createLinkRoutes } from './auth/links/routes.ts'
import { createPasskeyRoutes } from './auth/passkey/routes.ts'
import { createPasswordRoutes } from './auth/password/routes.ts'
import { createSessionRoutes } from './auth/session-routes.ts'
import { createSetupRoutes } from './auth/setup/routes.ts'
import { createSsoRoutes } from './auth/sso/routes.ts'
import { createTotpRoutes } from './auth/totp/routes.ts'
import type { ServerContext } from './context.ts'
import { createLauncherRoutes } from './gate/launcher-routes.ts'
import { ApiError } from './http/api-error.ts'
import { limitBody } from './http/body.ts'
import { disableCaching } from './http/headers.ts'
import { requireOwnOrigin } from './http/origin.ts'
import { createOidcApiRoutes } from './oidc-provider/api-routes.ts'

/** To add a feature, list its routes here and declare them in `ApiRoutes`. */
const ROUTE_FACTORIES = [
  createAccountRoutes,
  createAdminRoutes,
  createLauncherRoutes,
  createLinkRoutes,
  createOidcApiRoutes,
  createPasskeyRoutes,
  createPasswordRoutes,
  createSessionRoutes,
  createSetupRoutes,
  createSsoRoutes,
  createTotpRoutes,
] as const

/** Creates all routes under `api/`, behind the `Origin` check and the body size limit. */
export function createApi(context: ServerContext) {
  const api = new Hono().use(disableCaching, requireOwnOrigin(context.config.url), limitBody)
  for (const createRoutes of ROUTE_FACTORIES) api.route('/', createRoutes(context))
  return api.all('*', () => {
    throw new ApiError('not-found')
  })
}

type ServedRoutes = ExtractSchema<ReturnType<(typeof ROUTE_FACTORIES)[number]>>

/** The response body that Hono infers for the handler of `Route`; `unknown` if there is no handler. */
type ServedResponse<Route extends ApiRoute> = Route extends `${infer Method} ${infer Path}`
  ? ServedRoutes extends Record<Path, Record<`$${Lowercase<Method>}`, { output: infer Output }>>
    ? Output
    : unknown
  : never

type MismatchedRoute = {
  [Route in ApiRoute]: ServedResponse<Route> extends JSONParsed<ApiResponse<Route>> | null ? never : Route
}[ApiRoute]

/** Fails to compile, naming the route, if a route of `ApiRoutes` has no handler or responds with another type. */
export type AssertRoutesMatch<Route extends never = MismatchedRoute> = Route
