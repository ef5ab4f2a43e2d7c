import { parseSetCookie } from 'cookie'
import { readJson } from '../support/harness.ts'

export const PAGE_LOAD = { 'sec-fetch-mode': 'navigate' }

/** Asks the gate of `portal` about a request for `url`, as Caddy does. The path is sent unnormalized. */
export function requestGate(portal, url, { method = 'GET', ...headers } = {}) {
  const [, protocol, host, path] = /^(\w+):\/\/([^/]+)(.*)/.exec(url)
  return portal.browser().get('gate/forward-auth', {
    origin: undefined,
    'x-forwarded-proto': protocol,
    'x-forwarded-host': host,
    'x-forwarded-uri': path || '/',
    'x-forwarded-method': method,
    ...headers,
  })
}

export const getGateStatus = async (...args) => (await requestGate(...args)).status

/** Returns a client with a new session of `user`. */
export async function signInAs(portal, user) {
  const client = portal.browser()
  await client.signIn(user.email)
  return client
}

/** Returns the `name=value` pair of the cookie that `response` sets, if any. */
export const getCookiePair = (response) => response.headers.getSetCookie()[0]?.split(';')[0]

/** Follows a page load of `url` to the portal. Returns the binding cookie, and the portal's redirect. */
export async function requestAppCode(portal, client, url) {
  const response = await requestGate(portal, url, PAGE_LOAD)
  const portalResponse = await client.get(response.headers.get('location'))
  return { binding: getCookiePair(response), location: portalResponse.headers.get('location') }
}

/** Follows all redirects of a page load of `url`. Returns the app's cookie as `pair`, with its attributes. */
export async function obtainAppCookie(portal, client, url) {
  const { binding, location } = await requestAppCode(portal, client, url)
  const response = await requestGate(portal, location, { cookie: binding })
  return { pair: getCookiePair(response), ...parseSetCookie(response.headers.getSetCookie()[0]) }
}

export const postAccessToken = (client, appUrl, fields) =>
  client.post('api/account/access-tokens', { name: 'Laptop', appUrl, lifetimeDays: 30, ...fields })

export const createAccessToken = async (...args) => (await readJson(postAccessToken(...args))).token
