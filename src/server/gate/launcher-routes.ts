import { Hono } from 'hono'
import type { ApiResponse } from '../../shared/portal/api.ts'
import { parseReturnUrl } from '../../shared/return-url.ts'
import { findAuthorizingApp } from '../config/oidc.ts'
import type { ServerContext } from '../context.ts'
import { requireUser } from '../sessions/guards.ts'
import { getGateCookie, setDomainCookie } from '../sessions/session-cookies.ts'
import { findSession } from '../sessions/sessions.ts'
import { issueAppCode } from './app-sign-in.ts'
import { canAccessApp, createAppMatcher, getMatchAccess, PAGE_BY_DENIAL, type AppMatch } from './match-app.ts'

const SHA_256_PATTERN = /^[\da-f]{64}$/

/**
 * `GET apps` lists the apps that the user may open. `GET destination` resolves a `next` URL to its app.
 * `GET apps/open` is the portal's step in setting an app's cookie; see app-sign-in.ts.
 */
export function createLauncherRoutes(context: ServerContext) {
  const { apps } = context.config
  const portalUrl = context.url.href
  const matchApp = createAppMatcher(apps)

  /** The allowlist of redirects after sign-in: outside the portal, only a URL of a listed app is a destination. */
  function findDestination(next: string | undefined): (AppMatch & { url: URL }) | undefined {
    const url = parseReturnUrl(next, portalUrl)
    // A `blob:` URL, or one with credentials, also has an app's origin.
    if (!url?.href.startsWith(`${url.origin}/`) || !url.protocol.startsWith('http')) return
    const client = findAuthorizingApp(apps, context.url, url)
    if (client) return { app: client, candidates: [client], url }
    const match = matchApp(url.origin, url.pathname)
    // If the portal is under an app's path, the portal's pages do not belong to that app.
    if (!match || (url.href.startsWith(portalUrl) && !match.app.url.startsWith(portalUrl))) return
    return { ...match, url }
  }

  return new Hono()
    .get('/apps', requireUser(context), (c) =>
      c.json({
        apps: apps
          .filter((app) => canAccessApp(c.var.session.user, app))
          .map(({ name, url, description, icon }) => ({ name, url, description, icon })),
      } satisfies ApiResponse<'GET /apps'>),
    )
    .get('/destination', async (c) => {
      const match = findDestination(c.req.query('next'))
      const session = match && (await findSession(context, c.req.header('cookie')))
      // If the browser has lost that cookie, the gate and the sign-in page would redirect to each other forever.
      if (session) setDomainCookie(c, context, session)
      const destination = match && {
        name: match.app.name,
        url: match.url.href,
        backdrop: match.app.backdrop,
        access: session && getMatchAccess(session, match),
      }
      return c.json({ destination } satisfies ApiResponse<'GET /destination'>)
    })
    .get('/apps/open', async (c) => {
      const match = findDestination(c.req.query('next'))
      const bindingHash = c.req.query('binding') ?? ''
      if (!match || !SHA_256_PATTERN.test(bindingHash) || getGateCookie(context, match.url).kind !== 'app')
        return c.redirect(`${portalUrl}not-permitted`)

      const next = match.url.href
      const redirectToPage = (page: string) =>
        c.redirect(`${portalUrl}${page}?${new URLSearchParams({ next })}`)
      const session = await findSession(context, c.req.header('cookie'))
      if (!session) return redirectToPage('login')
      const access = getMatchAccess(session, match)
      if (access !== 'allowed') return redirectToPage(PAGE_BY_DENIAL[access])
      return c.redirect(await issueAppCode(context, session, match.app, { bindingHash, next }))
    })
}
