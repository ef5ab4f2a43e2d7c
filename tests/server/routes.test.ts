import { expect, test } from 'vitest'
import { enrollAuthenticator } from './support/authenticator.ts'
import { getOutcome, createTestPortal } from './support/harness.ts'

const CONFIG = `
url: https://login.example.com
cookieDomain: example.com
trustedProxies: [127.0.0.1]
passkeys: true
secondFactor: { required: [it] }
brand: { logo: logo.svg }
apps: [{ name: Wiki, url: "https://wiki.example.com" }]`

const GATE_HEADERS = {
  'x-original-url': 'https://wiki.example.com/',
  'x-forwarded-proto': 'https',
  'x-forwarded-host': 'wiki.example.com',
  'x-forwarded-uri': '/',
}

/**
 * The access table: every route under its minimum access level, with the status that an empty request gets at that
 * level. A 400 or 404 means that the request passed the guard. Every new route needs an entry.
 */
const ROUTES = {
  anyone: {
    'GET /*': 200,
    'GET /assets/*': 200,
    'GET /files/:hash': 200,
    'GET /healthz': 200,
    'GET /readyz': 200,
    'GET /api/session': 200,
    'GET /api/destination': 200,
    'GET /api/apps/open': 302,
    'GET /api/sso/:id/callback': 303,
    'POST /api/sso/:id/backchannel-logout': 404,
    'POST /api/setup': 400,
    'POST /api/setup/status': 400,
    'POST /api/sign-in/password': 400,
    'POST /api/sign-in/new-password': 400,
    'POST /api/sign-in/passkey/options': 200,
    'POST /api/sign-in/passkey': 400,
    'POST /api/sign-in/sso': 400,
    'POST /api/sign-out': 204,
    'POST /api/links/request': 400,
    'POST /api/links/owner': 400,
    'POST /api/links/password': 400,
    'ALL /api/*': 404,
  },
  mfaStep: { 'POST /api/sign-in/code': 400 },
  user: {
    'ALL /gate/auth-request': 200,
    'ALL /gate/forward-auth': 200,
    'GET /api/apps': 200,
    'POST /api/account/access-tokens': 400,
    'POST /api/account/access-tokens/revoke': 400,
    'GET /api/account': 200,
    'POST /api/account/password': 400,
    'GET /api/account/offline-grants': 200,
    'POST /api/account/offline-grants/revoke': 400,
    'POST /api/oidc/device/lookup': 400,
    'POST /api/oidc/device/approve': 400,
    'POST /api/oidc/device/deny': 400,
    'POST /api/account/sessions/end': 204,
    'POST /api/account/second-factor/start': 200,
    'POST /api/account/second-factor/confirm': 400,
    'POST /api/account/second-factor/recovery-codes': 400,
    'POST /api/account/second-factor/recovery-codes/saved': 204,
    'POST /api/account/second-factor/remove': 204,
    'POST /api/account/passkeys/options': 200,
    'POST /api/account/passkeys/add': 400,
    'POST /api/account/passkeys/rename': 400,
    'POST /api/account/passkeys/remove': 400,
  },
  admin: {
    'ALL /api/admin/*': 404,
    'GET /api/admin/overview': 200,
    'GET /api/admin/health': 200,
    'GET /api/admin/groups': 200,
    'POST /api/admin/import/preview': 200,
    'POST /api/admin/import': 200,
    'POST /api/admin/bulk': 400,
    'GET /api/admin/users.csv': 200,
    'GET /api/admin/users': 200,
    'POST /api/admin/users': 400,
    'GET /api/admin/users/:id': 200,
    'POST /api/admin/users/:id/link': 200,
    'POST /api/admin/users/:id/identity': 400,
    'POST /api/admin/users/:id/unlock': 200,
    'POST /api/admin/users/:id/groups': 400,
    'POST /api/admin/users/:id/make-admin': 200,
    'POST /api/admin/users/:id/unmake-admin': 200,
    'POST /api/admin/users/:id/disable': 200,
    'POST /api/admin/users/:id/enable': 200,
    'POST /api/admin/users/:id/reset-factors': 200,
    'POST /api/admin/users/:id/end-sessions': 200,
    'POST /api/admin/users/:id/delete': 204,
    'GET /api/admin/audit': 200,
    'GET /api/admin/audit.csv': 200,
    'GET /api/admin/look': 200,
    'POST /api/admin/look': 400,
    'POST /api/admin/look/withdraw': 200,
  },
}

/** The status that each caller gets at the levels it lacks. `mfa-pending`, `mfa-missing` and `disabled` are admins. */
const DENIED_STATUS = {
  visitor: { mfaStep: 401, user: 401, admin: 401 },
  'mfa-pending': { user: 401, admin: 401 },
  'mfa-missing': { mfaStep: 401, user: 401, admin: 401 },
  disabled: { mfaStep: 401, user: 401, admin: 401 },
  user: { mfaStep: 401, admin: 403 },
  admin: { mfaStep: 401 },
}

const createPortal = () =>
  createTestPortal({ config: CONFIG, files: { 'logo.svg': '<svg/>', 'app/assets/a.js': '' } })

async function createClientFor(portal, caller) {
  const browser = portal.browser({ headers: GATE_HEADERS })
  if (caller === 'visitor') return browser
  const { id } = await portal.addUser({ admin: caller !== 'user' })
  expect(await getOutcome(browser.signIn())).toBe('signed-in')
  // Updated directly, so that the session row remains.
  if (caller === 'disabled')
    await portal.db.updateTable('user').set({ disabled: true }).where('id', '=', id).execute()
  if (caller === 'mfa-missing')
    await portal.db.updateTable('user').set({ groups: '["it"]' }).where('id', '=', id).execute()
  if (caller === 'mfa-pending') {
    await enrollAuthenticator(browser)
    browser.cookies.clear()
    expect(await getOutcome(browser.signIn())).toBe('step')
  }
  return browser
}

test('the access table lists exactly the routes of the app', async () => {
  const { app } = await createPortal()
  const served = app.routes
    .map(({ method, path }) => `${method} ${path.replace(/^\/files\/.+/, '/files/:hash')}`)
    // Middleware, which sends no response of its own.
    .filter((route) => route !== 'ALL /*')
  expect([...new Set(served)].sort()).toEqual(Object.values(ROUTES).flatMap(Object.keys).sort())
})

test("the routes compile to Hono's RegExpRouter, which the gate's throughput depends on", async () => {
  const { app } = await createPortal()
  await app.request('/healthz')
  expect(app.router.name).toBe('SmartRouter + RegExpRouter')
})

test.each(Object.keys(DENIED_STATUS))(
  'every route responds to the %s caller as the access table specifies',
  async (caller) => {
    const portal = await createPortal()
    const browser = await createClientFor(portal, caller)
    const { id } = await portal.addUser({ email: 'bo@example.com', username: 'bo' })
    const examples = {
      '/*': '/login',
      '/assets/*': '/assets/a.js',
      '/files/:hash': portal.config.brand.logo,
    }
    const actual = {}
    const expected = {}
    // Public routes come last, because one of them signs out.
    for (const level of ['admin', 'user', 'mfaStep', 'anyone'])
      for (const [route, status] of Object.entries(ROUTES[level])) {
        const [method, pattern] = route.split(' ')
        const path = examples[pattern] ?? pattern.replace(':id', id)
        const response = await (method === 'POST' ? browser.post(path) : browser.get(path))
        await response.arrayBuffer()
        actual[route] = response.status
        expected[route] = DENIED_STATUS[caller][level] ?? status
      }
    expect(actual).toEqual(expected)
  },
)

test('has no sign-up route, and none of the routes of a generic authentication library', async () => {
  const browser = await createClientFor(await createPortal(), 'admin')
  for (const path of ['sign-up', 'auth/sign-up/email', 'auth/update-user', 'auth/get-session'])
    for (const response of [await browser.get(`api/${path}`), await browser.post(`api/${path}`)])
      expect([path, response.status, await getOutcome(response)]).toEqual([path, 404, 'not-found'])
})
