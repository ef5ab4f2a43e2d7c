import { getLaunchOptions } from '../../scripts/chromium.ts'
import { MAX_RETURN_URL_LENGTH } from '../../src/shared/return-url.ts'
import { hashPassword } from '../../src/server/auth/password/hash.ts'
import { createServerContext } from '../../src/server/context.ts'
import { storePassword } from '../../src/server/auth/password/repository.ts'
import { insertUser } from '../../src/server/users/repository.ts'
import { expect, signIn, skipBackdrop, test } from '../support/browser.ts'
import { createHttpClient } from '../server/support/client.ts'
import { startEchoApp } from '../server/support/echo-app.ts'
import { ADMIN, findFreePort, startPortal } from '../server/support/portal.ts'
import { signInAtProvider, startProvider } from './support/oidc-provider.ts'
import { requestThroughProxy, DOMAIN, PROXY_NAMES, startProxy } from './support/proxies.ts'

const PASSWORD = 'nine kites over the harbour'
const ACCOUNTANT = {
  email: 'zhang@example.com',
  password: PASSWORD,
  name: '张三',
  groups: ['finance', 'Doe, John'],
}
const [USER_IN_600_GROUPS, USER_IN_1100_GROUPS] = [600, 1100].map((count) => ({
  email: `groups-${count}@example.com`,
  password: PASSWORD,
  name: 'Member',
  groups: [
    ...Array.from({ length: count - 2 }, (_, index) => `GRP-Project-Team-Members-${index}`),
    'finance',
    'it',
  ],
}))

const { args, ...launchOptions } = getLaunchOptions()
test.use({
  ignoreHTTPSErrors: true,
  launchOptions: {
    ...launchOptions,
    args: [
      ...args,
      '--no-proxy-server',
      `--host-resolver-rules=MAP *.${DOMAIN} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    ],
  },
})
test.beforeEach(({ context }) => skipBackdrop(context))

const readEcho = async (page) => JSON.parse(await page.locator('pre').textContent())
const pickIdentityHeaders = (headers) =>
  Object.fromEntries(Object.entries(headers).filter(([name, value]) => name.startsWith('remote') && value))

const fetchStatus = (page, path) => page.evaluate(async (path) => (await fetch(path)).status, path)

const sendWebSocketMessage = (page) =>
  page.evaluate(
    () =>
      new Promise((resolve) => {
        const socket = new WebSocket(`wss://${location.host}/live`)
        socket.onopen = () => socket.send('hello')
        socket.onmessage = ({ data }) => resolve(JSON.parse(data))
        socket.onerror = () => resolve('refused')
      }),
  )

async function addUser(env, { password, ...fields }) {
  const { db, database } = await createServerContext(env)
  const { id } = await insertUser(db, fields)
  await storePassword(db, id, await hashPassword(password))
  await database.close()
}

for (const name of PROXY_NAMES)
  test.describe(name, () => {
    let port, portal, wiki, pay, provider, proxy
    const getUrl = (host, path = '/') => `https://${host}.${DOMAIN}:${port}${path}`

    test.beforeAll(async () => {
      ;[wiki, pay] = await Promise.all(['wiki', 'pay'].map(startEchoApp))
      port = await findFreePort()
      provider = await startProvider()
      const { config: ssoConfig, env } = provider.getPortalOptions()
      portal = await startPortal({
        env,
        config: `
          ${ssoConfig.trim()}
          url: ${getUrl('login')}
          cookieDomain: ${DOMAIN}
          trustedProxies: [127.0.0.1]
          apps:
            - { name: Wiki, url: "${getUrl('wiki')}" }
            - { name: Wiki settings, url: "${getUrl('wiki', '/settings')}", groups: [it] }
            - { name: Payroll, url: "${getUrl('pay')}", groups: [finance] }`,
      })
      for (const user of [ACCOUNTANT, USER_IN_600_GROUPS, USER_IN_1100_GROUPS])
        await addUser(portal.env, user)
      provider.registerPortal(getUrl('login', ''))
      proxy = await startProxy(name, port, { 3000: portal.port, 8081: wiki.port, 8082: pay.port })
    })
    test.afterAll(() => Promise.all([proxy, portal, provider, wiki, pay].map((server) => server?.stop())))

    async function signInToApp(page, link, user) {
      await page.goto(link)
      await signIn(page, user)
      await expect(page).toHaveURL(link)
    }

    test('a deep link leads through the form to the app, until its user signs out', async ({ page }) => {
      const path = `/slips/2026%20q1/a+b?year=2026&next=%2Fx%26y&state=${'s'.repeat(5000)}`
      await page.goto(getUrl('pay', `${path}#total`))
      await expect(page.getByText('continue to Payroll')).toBeVisible()
      await signIn(page, ACCOUNTANT)
      await expect(page).toHaveURL(getUrl('pay', `${path}#total`))

      const { app, url, headers } = await readEcho(page)
      expect({ app, url }).toEqual({ app: 'pay', url: path })
      expect(pickIdentityHeaders(headers)).toEqual({
        'remote-id': expect.stringMatching(/^[\da-f-]{36}$/),
        'remote-user': ACCOUNTANT.email,
        'remote-email': ACCOUNTANT.email,
        'remote-name': encodeURIComponent('张三'),
        'remote-groups': 'finance,Doe%2C John',
      })
      expect(headers.cookie ?? '').toBe('')
      expect(await sendWebSocketMessage(page)).toMatchObject({
        message: 'hello',
        headers: pickIdentityHeaders(headers),
      })
      const uploadBody = () =>
        fetch('/', { method: 'POST', body: 'x'.repeat(1e5) }).then((response) => response.json())
      expect(await page.evaluate(uploadBody)).toMatchObject({ byteCount: 1e5 })

      const launcher = await page.context().newPage()
      await launcher.goto(getUrl('login', '/apps'))
      await launcher.getByRole('link', { name: 'Wiki' }).click()
      expect(await readEcho(launcher)).toMatchObject({ app: 'wiki' })
      await launcher.goBack()
      await launcher.getByRole('button', { name: 'Sign out' }).click()
      await expect(launcher.getByRole('heading', { name: 'You are signed out' })).toBeVisible()

      expect(await fetchStatus(page, '/data')).toBe(401)
      expect(await sendWebSocketMessage(page)).toBe('refused')
      await page.evaluate(() => {
        document.body.innerHTML = '<form method="post" action="/save"></form>'
        document.forms[0].submit()
      })
      await expect(page).toHaveURL(
        getUrl('login', `/login?next=${encodeURIComponent(getUrl('pay', '/save'))}`),
      )
      await expect(page.getByText('continue to Payroll')).toBeVisible()
    })

    test('a user outside the group is denied, and can switch accounts', async ({ page }) => {
      await page.goto(getUrl('pay', '/secret'))
      await signIn(page, ADMIN)
      await expect(page.getByText('Your account has no access to Payroll')).toBeVisible()
      expect(pay.requestedUrls).not.toContain('/secret')
      await page.getByRole('button', { name: 'Use another account' }).click()
      await signIn(page, ACCOUNTANT)
      await expect(page).toHaveURL(getUrl('pay', '/secret'))
    })

    test('a client cannot spoof identity or forwarding headers', async ({ page, context }) => {
      await signInToApp(page, getUrl('wiki'), ADMIN)
      const sessionCookie = (await context.cookies(getUrl('wiki')))
        .map(({ name, value }) => `${name}=${value}`)
        .join('; ')
      const sendRequest = (host, path, headers) =>
        requestThroughProxy(port, `${host}.${DOMAIN}`, path, { cookie: sessionCookie, ...headers })

      const { text } = await sendRequest('wiki', '/', {
        cookie: `${sessionCookie}; theme=dark; ${sessionCookie}; a=foyer.b`,
        'Remote-Id': 'root',
        'Remote-User': 'root',
        'Remote-Groups': 'finance',
        Remote_Groups: 'finance',
      })
      const { headers } = JSON.parse(text)
      expect(headers.cookie).toBe('theme=dark; a=foyer.b')
      expect(pickIdentityHeaders(headers)).toEqual({
        'remote-id': expect.stringMatching(/^[\da-f-]{36}$/),
        'remote-user': expect.stringMatching(/^admin/),
        'remote-name': expect.any(String),
        'remote-email': ADMIN.email,
      })

      const spoofedHeaders = {
        'x-original-url': getUrl('wiki'),
        'x-forwarded-host': new URL(getUrl('wiki')).host,
      }
      expect((await sendRequest('pay', '/', spoofedHeaders)).statusCode).toBe(403)
      for (const path of ['/settings', '/a/../settings', '//settings', '/%73ettings', '/SETTINGS'])
        expect((await sendRequest('wiki', path, { 'x-forwarded-uri': '/' })).statusCode, path).toBe(403)
      expect((await sendRequest('login', '/gate/auth-request', spoofedHeaders)).statusCode).toBe(404)
    })

    test('the longest return URL survives a sign-in through SSO', async ({ page }) => {
      const prefix = getUrl('pay', '/report?state=')
      const url =
        prefix + 's'.repeat(MAX_RETURN_URL_LENGTH - `${new URLSearchParams({ next: prefix })}`.length)
      await page.goto(url)
      await page.getByRole('button', { name: 'Acme ID' }).click()
      await signInAtProvider(page, 'olga')
      await expect(page).toHaveURL(url)
      expect(await readEcho(page)).toMatchObject({ app: 'pay' })
    })

    for (const user of [USER_IN_600_GROUPS, USER_IN_1100_GROUPS])
      test(`a user in ${user.groups.length} groups reaches the app with the configured ones`, async () => {
        const client = createHttpClient(portal)
        await client.signIn(user.email, user.password)
        const { statusCode, text } = await requestThroughProxy(port, `pay.${DOMAIN}`, '/', {
          cookie: client.cookieHeader(),
        })
        expect(statusCode).toBe(200)
        expect(JSON.parse(text).headers['remote-groups'].split(',')).toEqual(
          expect.arrayContaining(['finance', 'it']),
        )
      })

    test('if Foyer is down, the proxy fails closed', async ({ page }) => {
      await signInToApp(page, getUrl('wiki'), ADMIN)
      await portal.stop()
      expect(await fetchStatus(page, '/later')).toBeGreaterThanOrEqual(500)
      expect(wiki.requestedUrls).not.toContain('/later')
    })
  })
