import type { HonoRequest } from 'hono'
import { html } from 'hono/html'
import type { GateRedirect } from './app-sign-in.ts'

/** The reason for which a request does not reach the app. */
export interface Denial extends Partial<GateRedirect> {
  status: 401 | 403
  /** Whether to send the client to `location`. A script cannot sign in, so it gets only the status. */
  isRedirect?: boolean
  /** Asks for Basic credentials, which Git sends only after such a challenge. */
  requestsToken?: boolean
}

/** Formats a denial for one kind of proxy. */
export type DenialFormatter = (denial: Denial, method: string | undefined) => Response

const getCommonHeaders = ({ setCookie, requestsToken }: Denial) => ({
  ...(setCookie && { 'Set-Cookie': setCookie }),
  ...(requestsToken && { 'WWW-Authenticate': 'Basic realm="Foyer access token"' }),
})

/** nginx accepts only 401 and 403, so its config performs the redirect if `Foyer-Page-Load` is set. */
export const formatAuthRequestDenial: DenialFormatter = (denial) =>
  createResponse(denial.status, {
    ...getCommonHeaders(denial),
    ...(denial.location && { Location: denial.location }),
    ...(denial.isRedirect && { 'Foyer-Page-Load': '1' }),
  })

/** Caddy and Traefik relay the response to the client. */
export const formatForwardAuthDenial: DenialFormatter = (denial, method = 'GET') => {
  const { status, location, isRedirect } = denial
  const headers = getCommonHeaders(denial)
  if (!isRedirect || !location) return createResponse(status, headers)
  if (status === 403)
    return createResponse(403, { 'Content-Type': 'text/html; charset=utf-8' }, renderRedirectPage(location))
  return createResponse(method === 'GET' || method === 'HEAD' ? 302 : 303, { ...headers, Location: location })
}

/** Falls back to Accept, because browsers send Sec-Fetch-Mode only over HTTPS. */
export function isNavigation(request: HonoRequest): boolean {
  const mode = request.header('sec-fetch-mode')
  return mode ? mode === 'navigate' : Boolean(request.header('accept')?.includes('text/html'))
}

const renderRedirectPage = (pageUrl: string) =>
  // prettier-ignore
  `${html`<!doctype html><meta name="color-scheme" content="light dark"><meta http-equiv="refresh" content="0;url=${pageUrl}"><title>403</title>`}`

/** An empty string, unlike null, gets a Content-Length, which lets the proxy reuse its connection. */
export function createResponse(status: number, headers: Record<string, string>, body = ''): Response {
  headers['Cache-Control'] = 'no-store'
  return new Response(body, { status, headers })
}
