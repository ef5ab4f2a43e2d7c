import { expect, test } from 'vitest'
import { signValue } from '../../../src/server/sessions/cookies.ts'
import { enrollAuthenticator } from '../support/authenticator.ts'
import { shiftClock } from '../support/clock.ts'
import { createTestPortal, PASSWORD, readJson } from '../support/harness.ts'
import {
  getCookiePair,
  getGateStatus,
  obtainAppCookie,
  PAGE_LOAD,
  requestAppCode,
  requestGate,
  signInAs,
} from './support.ts'

const PORTAL = 'https://login.example.com/'
const WIKI = 'https://wiki.example.com/'
const GIT = 'https://git.example.org/'
const TOOL = 'https://tools.example.org:8443/tool'
const PAY = 'https://pay.example.net/'
const config = `
url: ${PORTAL}
cookieDomain: example.com
trustedProxies: [127.0.0.1]
apps:
  - { name: Wiki, url: "${WIKI}" }
  - { name: Vault, url: "${WIKI}vault", secondFactor: true }
  - { name: Git, url: "${GIT}" }
  - { name: Tool, url: "${TOOL}" }
  - { name: Payroll, url: "${PAY}", groups: [finance], secondFactor: true }`
const PORTAL_COOKIE = '__Secure-foyer.session_token'
const DOMAIN_COOKIE = `${PORTAL_COOKIE}.example.com`

async function createSignedInPortal(userFields) {
  const portal = await createTestPortal({ config })
  const user = await portal.addUser(userFields)
  return { portal, user, client: await signInAs(portal, user) }
}

const getPageUrl = (page, next) => `${PORTAL}${page}?${new URLSearchParams({ next })}`
const getCookieValue = (pair) => pair.slice(pair.indexOf('=') + 1)
const getAccess = async (client, next) =>
  (await readJson(client.get(`api/destination?${new URLSearchParams({ next })}`))).destination.access

test.each([GIT, `${TOOL}/`])(
  'a page load of %s gets a host-only cookie, and returns to its URL',
  async (app) => {
    const { portal, user, client } = await createSignedInPortal()
    const url = `${app}a%20b?c=1&d=%2F`
    const { binding, location } = await requestAppCode(portal, client, url)
    expect(location).toContain(`${app}_foyer/callback?code=`)
    const response = await requestGate(portal, location, { cookie: binding })
    expect([response.status, response.headers.get('location')]).toEqual([302, url])
    expect(response.headers.get('set-cookie')).toMatch(
      /^__Host-foyer\.app[^;]+; Max-Age=\d+; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
    )

    const cookie = `${binding}; ${getCookiePair(response)}; theme=dark`
    const { headers } = await requestGate(portal, url, { cookie })
    expect([headers.get('remote-id'), headers.get('cookie')]).toEqual([user.id, 'theme=dark'])
    await client.post('api/sign-out')
    expect(await getGateStatus(portal, url, { cookie })).toBe(401)
  },
)

test('without "Keep me signed in", the cookie ends with the browser', async () => {
  const portal = await createTestPortal({ config })
  const client = portal.browser()
  await client.signIn((await portal.addUser()).email, PASSWORD, false)
  expect((await obtainAppCookie(portal, client, GIT)).maxAge).toBeUndefined()
})

test('the cookie survives a reauthentication, and not a password change', async () => {
  const { portal, client } = await createSignedInPortal()
  const cookie = (await obtainAppCookie(portal, client, GIT)).pair
  await client.signIn()
  expect(await getGateStatus(portal, GIT, { cookie })).toBe(200)
  await client.post('api/account/password', { current: PASSWORD, password: `${PASSWORD} at dusk` })
  expect(await getGateStatus(portal, GIT, { cookie })).toBe(401)
})

test('a cookie is valid only in its own scope, under any name, also when it is cached', async () => {
  const { portal, client } = await createSignedInPortal({ admin: true })
  const pairs = {
    [WIKI]: client.cookies.get(DOMAIN_COOKIE),
    [GIT]: (await obtainAppCookie(portal, client, GIT)).pair,
    [TOOL]: (await obtainAppCookie(portal, client, TOOL)).pair,
  }
  for (const [owner, pair] of Object.entries(pairs)) {
    expect(await getGateStatus(portal, owner, { cookie: pair })).toBe(200)
    const cookie = [PORTAL_COOKIE, ...Object.values(pairs).map((other) => other.split('=')[0])]
      .map((name) => `${name}=${getCookieValue(pair)}`)
      .join('; ')
    for (const app of Object.keys(pairs))
      expect(await getGateStatus(portal, app, { cookie })).toBe(app === owner ? 200 : 401)
    expect((await client.get('api/admin/users', { cookie })).status).toBe(401)
  }
})

test('a cookieDomain cookie of Foyer 0.1 opens its apps only, until the next sign-in', async () => {
  const { portal } = await createSignedInPortal({ admin: true })
  const session = portal.db.updateTable('session').set({ method: 'unknown' }).returning('token')
  const value = encodeURIComponent(signValue((await session.executeTakeFirst()).token, portal.secret))
  const cookie = `${DOMAIN_COOKIE}=${value}; ${PORTAL_COOKIE}=${value}`
  expect(await getGateStatus(portal, WIKI, { cookie })).toBe(200)
  expect((await portal.browser().get('api/admin/users', { cookie })).status).toBe(401)
  await portal.browser({ headers: { cookie } }).signIn()
  expect(await getGateStatus(portal, WIKI, { cookie })).toBe(401)
})

test('a code works once, for a minute, at its app, in the browser that requested it', async () => {
  const { portal, client } = await createSignedInPortal()
  const requestCode = () => requestAppCode(portal, client, `${GIT}page`)
  async function redeemCode({ location, binding }) {
    const response = await requestGate(portal, location, { cookie: binding })
    return getCookiePair(response) ? 'cookie' : response.headers.get('location')
  }

  const code = await requestCode()
  expect([await redeemCode(code), await redeemCode(code)]).toEqual(['cookie', GIT])

  const leaked = await requestCode()
  expect(await redeemCode({ ...leaked, binding: code.binding })).toBe(`${GIT}page`)
  expect(await redeemCode(leaked)).toBe(GIT)

  expect(await redeemCode({ ...(await requestCode()), binding: '' })).toBe(
    `${PORTAL}app-error?reason=cookies-blocked`,
  )
  const foreign = await requestCode()
  expect(await redeemCode({ ...foreign, location: foreign.location.replace(GIT, PAY) })).toBe(PAY)

  const expired = await requestCode()
  shiftClock(61_000)
  expect(await redeemCode(expired)).toBe(GIT)
})

test('the portal sends a code only to a listed app that has its own cookie', async () => {
  const { client } = await createSignedInPortal()
  const binding = 'a'.repeat(64)
  for (const query of [
    { binding, next: 'https://other.example.org/' },
    { binding, next: WIKI },
    { binding: 'short', next: GIT },
  ]) {
    const response = await client.get(`api/apps/open?${new URLSearchParams(query)}`)
    expect(response.headers.get('location')).toBe(`${PORTAL}not-permitted`)
  }
})

test('the portal leads through sign-in, a denial and a step-up before it issues a code', async () => {
  const { portal, client } = await createSignedInPortal()
  const getOutcomes = async (browser) => [
    (await requestAppCode(portal, browser, PAY)).location,
    await getAccess(browser, PAY),
  ]
  expect(await getOutcomes(portal.browser())).toEqual([getPageUrl('login', PAY), undefined])
  expect(await getOutcomes(client)).toEqual([getPageUrl('not-permitted', PAY), 'forbidden'])
  await portal.db.updateTable('user').set({ groups: '["finance"]' }).execute()
  expect(await getOutcomes(client)).toEqual([getPageUrl('step-up', PAY), 'second-factor'])
  await enrollAuthenticator(client)
  expect(await getOutcomes(client)).toEqual([expect.stringContaining('?code='), 'allowed'])
})

test('secondFactor applies to every spelling of an app’s path, until TOTP is removed', async () => {
  const { portal, client } = await createSignedInPortal()
  const headers = { ...PAGE_LOAD, cookie: client.cookies.get(DOMAIN_COOKIE) }
  for (const url of [`${WIKI}vault`, `${WIKI}VAULT`]) {
    expect((await requestGate(portal, url, headers)).headers.get('location')).toBe(getPageUrl('step-up', url))
    expect(await getAccess(client, url)).toBe('second-factor')
  }
  await enrollAuthenticator(client)
  expect(await getGateStatus(portal, `${WIKI}vault`, headers)).toBe(200)
  await client.post('api/account/second-factor/remove')
  expect(await getGateStatus(portal, `${WIKI}vault`, headers)).toBe(302)
})

test('the sign-in page restores a lost cookieDomain cookie', async () => {
  const { portal, client } = await createSignedInPortal()
  client.cookies.delete(DOMAIN_COOKIE)
  expect(await getAccess(client, WIKI)).toBe('allowed')
  expect(await getGateStatus(portal, WIKI, { cookie: client.cookies.get(DOMAIN_COOKIE) })).toBe(200)
})
