import { afterEach, describe, expect, test, vi } from 'vitest'
import { MAX_GROUPS_HEADER_LENGTH } from '../../../src/server/gate/identity-headers.ts'
import { ANN, createTestPortal } from '../support/harness.ts'

const config = `
url: https://login.example.com
cookieDomain: example.com
trustedProxies: [127.0.0.1]
sessions: { idleHours: 10, maxDays: 2 }
apps:
  - { name: Wiki, url: "https://wiki.example.com" }
  - { name: Payroll, url: "https://pay.example.com", groups: [finance, board] }
  - { name: Wiki admin, url: "https://wiki.example.com/admin", groups: [it] }
`
const WIKI = 'https://wiki.example.com'
const PAY = 'https://pay.example.com'
const PAGE_LOAD = { 'sec-fetch-mode': 'navigate', accept: 'text/html' }

const HEADER_BUILDERS = {
  'auth-request': (origin, path, method) => ({
    'x-original-url': origin + path,
    'x-original-method': method,
  }),
  'forward-auth': (origin, path, method) => ({
    'x-forwarded-proto': origin.split('://')[0],
    'x-forwarded-host': origin.split('://')[1],
    'x-forwarded-uri': path,
    'x-forwarded-method': method,
  }),
}

const advanceHours = (hours) => vi.setSystemTime(Date.now() + hours * 3_600_000)
afterEach(() => vi.useRealTimers())

/** Creates a portal with one signed-in user, or with none if `user` is null. */
async function createGate(endpoint, user = {}) {
  const portal = await createTestPortal({ config })
  const browser = portal.browser()
  if (user) await browser.signIn((await portal.addUser(user)).email)
  const requestGate = (origin, path = '/', { method = 'GET', ...headers } = {}) =>
    browser.get(`gate/${endpoint}`, { ...HEADER_BUILDERS[endpoint](origin, path, method), ...headers })
  return {
    portal,
    browser,
    requestGate,
    getStatus: async (...target) => (await requestGate(...target)).status,
  }
}

describe.each(Object.keys(HEADER_BUILDERS))('%s', (endpoint) => {
  test('allows a user, with the identity headers and every cookie but Foyer’s', async () => {
    const { requestGate, browser } = await createGate(endpoint)
    const sessionCookie = browser.cookieHeader()
    const { status, headers } = await requestGate(WIKI, '/a?b', {
      cookie: `${sessionCookie}; theme=dark; ${sessionCookie}; a=foyer.b`,
    })
    expect(status).toBe(200)
    expect(Object.fromEntries(headers)).toMatchObject({
      'remote-id': (await browser.user()).id,
      'remote-user': ANN.username,
      'remote-name': ANN.name,
      'remote-email': ANN.email,
      'remote-groups': '',
      cookie: 'theme=dark; a=foyer.b',
      'cache-control': 'no-store',
    })
    expect((await requestGate(WIKI)).headers.has('cookie')).toBe(false)
  })

  test.each(['张三', 'Дима', 'Zoë 100%41'])('the app can decode the name %s', async (name) => {
    const groups = ['Doe, John', '财务', ' it ']
    const { headers } = await (await createGate(endpoint, { name, username: '', groups })).requestGate(WIKI)
    expect(decodeURIComponent(headers.get('remote-name'))).toBe(name)
    expect(headers.get('remote-groups').split(',').map(decodeURIComponent)).toEqual(groups)
    expect(headers.get('remote-user')).toBe(ANN.email)
  })

  test.each([600, 1100])(
    'bounds Remote-Groups for %i groups, and keeps the configured ones',
    async (count) => {
      const groups = [
        ...Array.from({ length: count - 2 }, (_, index) => `project-team-${index}`),
        'Finance',
        'it',
      ]
      const { portal, requestGate } = await createGate(endpoint)
      await portal.db
        .updateTable('user')
        .set({ groups: JSON.stringify(groups) })
        .execute()
      const { status, headers } = await requestGate(PAY)
      expect(status).toBe(200)
      const header = headers.get('remote-groups')
      expect(header.length).toBeLessThanOrEqual(MAX_GROUPS_HEADER_LENGTH)
      expect(header.split(',')).toEqual(expect.arrayContaining(['Finance', 'it', 'project-team-300']))
      expect(groups).toEqual(expect.arrayContaining(header.split(',')))
    },
  )

  test('denies an unlisted host, and an admin outside the groups', async () => {
    const { getStatus } = await createGate(endpoint, { admin: true })
    for (const origin of [PAY, 'https://other.example.com', 'https://login.example.com', `${WIKI}:8443`])
      expect(await getStatus(origin, '/', PAGE_LOAD)).toBe(403)
    for (const path of ['/admin', '/ADMIN/', '/x/../admin', '/%61dmin'])
      expect(await getStatus(WIKI, path)).toBe(403)
    expect(await getStatus(WIKI, '/?/admin')).toBe(200)
  })

  test('reads its own headers only', async () => {
    const { browser, getStatus } = await createGate(endpoint)
    const otherEndpoint = Object.keys(HEADER_BUILDERS).find((name) => name !== endpoint)
    expect(
      (await browser.get(`gate/${endpoint}`, HEADER_BUILDERS[otherEndpoint](WIKI, '/', 'GET'))).status,
    ).toBe(403)
    expect(await getStatus(PAY, '/', HEADER_BUILDERS[otherEndpoint](WIKI, '/', 'GET'))).toBe(403)
  })

  test('a change of groups on another instance applies from the next request', async () => {
    const { portal, getStatus } = await createGate(endpoint, { groups: ['Board'] })
    const otherInstance = await createTestPortal({ baseDirectory: portal.baseDirectory })
    expect(await getStatus(PAY)).toBe(200)
    await otherInstance.db.updateTable('user').set({ groups: '["it"]' }).execute()
    expect([await getStatus(PAY), await getStatus(WIKI, '/admin')]).toEqual([403, 200])
  })

  test.each([
    ['signing out', ({ browser }) => browser.post('api/sign-out')],
    ['revoking', ({ portal }) => portal.db.deleteFrom('session').execute()],
    ['disabling', ({ portal }) => portal.db.updateTable('user').set({ disabled: true }).execute()],
    ['deleting the user', ({ portal }) => portal.db.deleteFrom('user').execute()],
    ['the idle limit', () => advanceHours(10.1)],
    ['expiry', ({ portal }) => portal.db.updateTable('session').set({ expiresAt: new Date() }).execute()],
  ])('the gate and the portal agree before and after %s', async (_, endSession) => {
    const gate = await createGate(endpoint)
    const cookie = gate.browser.cookieHeader()
    const getStatuses = async () => [
      await gate.getStatus(WIKI, '/', { cookie }),
      (await gate.browser.get('api/apps', { cookie })).status,
    ]
    expect(await getStatuses()).toEqual([200, 200])
    await endSession(gate)
    expect(await getStatuses()).toEqual([401, 401])
  })

  test('use of an app counts as activity, up to the absolute limit', async () => {
    const { getStatus, browser } = await createGate(endpoint)
    for (let step = 0; step < 4; step++) {
      advanceHours(9)
      expect(await getStatus(WIKI)).toBe(200)
    }
    advanceHours(9)
    expect(await browser.user()).toMatchObject(ANN)
    advanceHours(4)
    expect(await getStatus(WIKI)).toBe(401)
  })

  test('denies when the database fails', async () => {
    const { portal, requestGate, getStatus } = await createGate(endpoint)
    expect(await getStatus(WIKI)).toBe(200)
    await portal.db.schema.alterTable('revision').renameTo('elsewhere').execute()
    const response = await requestGate(WIKI)
    expect([response.status, response.headers.has('remote-user')]).toEqual([500, false])
  })

  test('redirects to the sign-in page with the requested URL, or with the app’s if that is too long', async () => {
    const { requestGate } = await createGate(endpoint, null)
    const getNextParameter = async (path) => {
      const login = new URL((await requestGate(PAY, path, PAGE_LOAD)).headers.get('location'))
      expect(login.origin + login.pathname).toBe('https://login.example.com/login')
      return login.searchParams.get('next')
    }
    for (const path of ['/a%20b/c?d=1&next=%2F+x', '//elsewhere.test/', `/${'a'.repeat(6000)}`])
      expect(await getNextParameter(path)).toBe(PAY + path)
    expect(await getNextParameter(`/${'a'.repeat(8000)}`)).toBe(`${PAY}/`)
  })
})

test.each([
  ['a page load', PAGE_LOAD, 302],
  ['a page load over HTTP', { accept: 'text/html,*/*' }, 302],
  ['a posted form', { ...PAGE_LOAD, method: 'POST' }, 303],
  ['a fetch of HTML', { 'sec-fetch-mode': 'cors', accept: 'text/html' }, 401],
  ['a fetch over HTTP', { accept: '*/*' }, 401],
  ['a WebSocket', { 'sec-fetch-mode': 'websocket' }, 401],
])('with no session, %s gets the response that each proxy needs', async (_, headers, status) => {
  const { browser, requestGate } = await createGate('forward-auth', null)
  const forwardAuthResponse = await requestGate(WIKI, '/', headers)
  expect([forwardAuthResponse.status, forwardAuthResponse.headers.has('location')]).toEqual([
    status,
    status !== 401,
  ])
  const authRequestResponse = await browser.get('gate/auth-request', { 'x-original-url': WIKI, ...headers })
  expect([authRequestResponse.status, authRequestResponse.headers.has('location')]).toEqual([401, true])
  expect(authRequestResponse.headers.has('foyer-page-load')).toBe(status !== 401)
})

test('a listed app is a redirect target, and never a trusted origin', async () => {
  const { browser } = await createGate('forward-auth')
  const response = await browser.get(`api/destination?next=${WIKI}/a`, { origin: WIKI })
  expect((await response.json()).destination.url).toBe(`${WIKI}/a`)
  expect(response.headers.has('access-control-allow-origin')).toBe(false)

  expect((await browser.post('api/sign-out', {}, { origin: WIKI })).status).toBe(403)
  expect(await browser.user()).toMatchObject(ANN)
})
