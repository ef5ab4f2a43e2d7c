import { Hono, type HonoRequest } from 'hono'
import type { AppAccess } from '../../shared/portal/apps.ts'
import { MAX_RETURN_URL_LENGTH } from '../../shared/return-url.ts'
import type { App } from '../config/apps.ts'
import type { ServerContext } from '../context.ts'
import { readCookie } from '../sessions/cookies.ts'
import { getGateCookie } from '../sessions/session-cookies.ts'
import { listConfiguredGroups } from '../users/groups.ts'
import { readAccessToken } from './access-tokens.ts'
import { finishAppSignIn, readAppCode, startAppSignIn } from './app-sign-in.ts'
import { ANONYMOUS_HEADERS, createIdentityHeaderBuilder, removeFoyerCookies } from './identity-headers.ts'
import { createAppMatcher, getMatchAccess, isPublicPath, PAGE_BY_DENIAL, type AppMatch } from './match-app.ts'
import { createPrincipalFinder } from './principals.ts'
import {
  createResponse,
  formatAuthRequestDenial,
  formatForwardAuthDenial,
  isNavigation,
  type Denial,
  type DenialFormatter,
} from './responses.ts'

/** How one kind of proxy reports the original method, and expects a denial. */
interface ProxyProtocol {
  methodHeader: string
  formatDenial: DenialFormatter
}

const AUTH_REQUEST = { methodHeader: 'x-original-method', formatDenial: formatAuthRequestDenial }
const FORWARD_AUTH = { methodHeader: 'x-forwarded-method', formatDenial: formatForwardAuthDenial }
const ORIGINAL_URL_PATTERN = /^(\w+:\/\/[^/]*)(.*)/

/**
 * The forward auth endpoints, which a reverse proxy calls for every request to an app. Each reads only the headers
 * that its own kind of proxy overwrites, because a client can set the others.
 */
export function createGateRoutes(context: ServerContext) {
  const { config, url } = context
  const matchApp = createAppMatcher(config.apps)
  const getIdentityHeaders = createIdentityHeaderBuilder(listConfiguredGroups(config))
  const { findByCookie, findByAccessToken } = createPrincipalFinder(context)
  const listedOrigins = new Set(config.apps.map((app) => new URL(app.url).origin))
  const cookieByApp = new Map<App, ReturnType<typeof getGateCookie>>()
  const createAppCookie = (app: App) => getGateCookie(context, new URL(app.url))
  const getAppCookie = (app: App) => cookieByApp.getOrInsertComputed(app, createAppCookie)

  /** A browser sends no credentials with a CORS preflight, so one from another listed app passes without them. */
  function isAllowedPreflight(request: HonoRequest, proxy: ProxyProtocol, { app, candidates }: AppMatch) {
    if (request.header(proxy.methodHeader) !== 'OPTIONS') return false
    const origin = request.header('origin') ?? ''
    return (
      request.header('access-control-request-method') !== undefined &&
      listedOrigins.has(origin) &&
      origin !== new URL(app.url).origin &&
      candidates.every(({ corsPreflight }) => corsPreflight)
    )
  }

  /** @param access Undefined if the request has no valid cookie. */
  function createCookieDenial(
    request: HonoRequest,
    app: App,
    requestTarget: string,
    access: Exclude<AppAccess, 'allowed'> | undefined,
  ): Denial {
    let query = `${new URLSearchParams({ next: new URL(app.url).origin + requestTarget })}`
    if (query.length > MAX_RETURN_URL_LENGTH) query = `${new URLSearchParams({ next: app.url })}`
    const isRedirect = isNavigation(request)
    // The portal chooses the page, because the browser's session there may be newer than the app's cookie.
    if (isRedirect && getAppCookie(app).kind === 'app')
      return { status: 401, isRedirect, ...startAppSignIn(context, app, query, request.header('cookie')) }
    return {
      status: access === 'forbidden' ? 403 : 401,
      isRedirect,
      location: `${url}${access ? PAGE_BY_DENIAL[access] : 'login'}?${query}`,
      requestsToken: !access && !isRedirect && shouldRequestToken(request, app),
    }
  }

  /** A database error becomes a 500, which every proxy treats as a denial. */
  async function authorizeRequest(
    request: HonoRequest,
    origin: string,
    requestTarget: string,
    proxy: ProxyProtocol,
  ) {
    const deny = (denial: Denial) => proxy.formatDenial(denial, request.header(proxy.methodHeader))
    const match = matchApp(origin, requestTarget)
    if (!match)
      return deny({ status: 403, location: `${url}not-permitted`, isRedirect: isNavigation(request) })

    const { app, candidates } = match
    const cookie = getAppCookie(app)
    const cookieHeader = request.header('cookie')
    const code = cookie.kind === 'app' ? readAppCode(app, requestTarget) : undefined
    if (code !== undefined)
      return deny({
        status: 401,
        isRedirect: true,
        ...(await finishAppSignIn(context, app, code, cookieHeader)),
      })

    const authorization = request.header('authorization')
    const token = authorization && readAccessToken(authorization)
    function allow(identityHeaders: Record<string, string>) {
      const headers = { ...identityHeaders }
      const appCookies = cookieHeader && removeFoyerCookies(cookieHeader)
      if (appCookies) headers.Cookie = appCookies
      // nginx and Traefik replace Authorization with the gate's. Caddy removes it if `Foyer-Access-Token` is set.
      if (token) headers['Foyer-Access-Token'] = '1'
      else if (authorization) headers.Authorization = authorization
      return createResponse(200, headers)
    }

    if (isPublicPath(match, requestTarget) || isAllowedPreflight(request, proxy, match))
      return allow(ANONYMOUS_HEADERS)

    if (token) {
      const principal = app.accessTokens ? await findByAccessToken(token) : undefined
      if (principal?.appUrl !== app.url)
        return deny({ status: 401, requestsToken: shouldRequestToken(request, app) })
      if (candidates.length > 1 || getMatchAccess(principal, match) !== 'allowed')
        return deny({ status: 403 })
      return allow(getIdentityHeaders(principal, app.headerEncoding))
    }

    const cookieValue = readCookie(cookieHeader, cookie.name)
    const principal = cookieValue ? await findByCookie(cookie, cookieValue) : undefined
    if (!principal) return deny(createCookieDenial(request, app, requestTarget, undefined))
    const access = getMatchAccess(principal, match)
    if (access !== 'allowed') return deny(createCookieDenial(request, app, requestTarget, access))
    return allow(getIdentityHeaders(principal, app.headerEncoding))
  }

  return new Hono()
    .all('/auth-request', ({ req }) => {
      // deploy/nginx-guard.conf removes this header. A config that does not would pass a forged one to the app.
      if (req.header('remote-id')) return createResponse(403, {})
      const [, origin = '', requestTarget] =
        ORIGINAL_URL_PATTERN.exec(req.header('x-original-url') ?? '') ?? []
      return authorizeRequest(req, origin, requestTarget || '/', AUTH_REQUEST)
    })
    .all('/forward-auth', ({ req }) => {
      const origin = `${req.header('x-forwarded-proto')}://${req.header('x-forwarded-host') ?? ''}`
      return authorizeRequest(req, origin, req.header('x-forwarded-uri') ?? '', FORWARD_AUTH)
    })
}

/** A browser is not asked for a token, because it would open a password dialog. */
const shouldRequestToken = (request: HonoRequest, app: App) =>
  app.accessTokens && !request.header('user-agent')?.startsWith('Mozilla/')
