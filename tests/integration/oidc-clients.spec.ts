// Real OIDC clients in a browser. The portal is under a sub-path, on two instances that alternate per request. It is
// on `localhost` and the clients are on `127.0.0.1`, so they are different sites.
import { randomBytes } from 'node:crypto'
import { createHttpClient, PASSWORD, readJson, signInAsAdmin } from '../server/support/client.ts'
import { startEchoApp } from '../server/support/echo-app.ts'
import { startPortal } from '../server/support/portal.ts'
import { startPostgres } from '../server/support/postgres.ts'
import { expect, getNameField, signIn, skipBackdrop, test } from '../support/browser.ts'
import { findFreePort } from '../support/listen.ts'
import { serveSite, writeStaticSite } from '../support/static-site.ts'
import { GITEA_USER } from './support/gitea.ts'
import { startApache, startGiteaClient, startOauth2Proxy } from './support/oidc-clients.ts'
import { startRoundRobinProxy } from './support/round-robin-proxy.ts'
import { JOHN, LI, startSlapd } from './support/slapd.ts'

const CLIENT_SECRET = randomBytes(32).toString('hex')
const LOCAL_MEMBER = {
  name: '张三 Müller',
  username: 'zhang',
  email: 'zhang@example.com',
  password: PASSWORD,
  groups: ['design', 'staff'],
}
const LOCAL_NON_MEMBER = {
  name: 'Guest',
  username: 'guest',
  email: 'guest@example.com',
  password: PASSWORD,
  groups: ['design'],
}
const MEMBERS = { local: LOCAL_MEMBER, directory: { ...JOHN, groups: ['R&D (Berlin)', 'staff'] } }
const NON_MEMBERS = { local: LOCAL_NON_MEMBER, directory: LI }
/** Gitea reports groups as team memberships, so each group maps to an organization of its own. */
const GITEA_ORGANIZATIONS = { design: 'design', staff: 'staff', 'R&D (Berlin)': 'research' }

const services = []
const ports = {}
let portalUrl, proxy

const getClientUrl = (clientId) => `http://127.0.0.1:${ports[clientId]}`

async function startService(starting) {
  const service = await starting
  services.push(service)
  return service
}

function createAppsConfig() {
  const createApp = (name, clientId, getUris) => ({
    name,
    url: getClientUrl(clientId),
    groups: ['staff'],
    oidc: { clientId, ...getUris(getClientUrl(clientId)) },
  })
  return [
    createApp('Gitea', 'gitea', (url) => ({ redirectUris: [`${url}/user/oauth2/foyer/callback`] })),
    createApp('Dashboard', 'dashboard', (url) => ({ redirectUris: [`${url}/oauth2/callback`] })),
    createApp('Intranet', 'intranet', (url) => ({
      redirectUris: [`${url}/callback`],
      postLogoutRedirectUris: [`${url}/`],
      backchannelLogoutUri: `${url}/callback?logout=backchannel`,
    })),
    createApp('Orders', 'orders', (url) => ({
      public: true,
      redirectUris: [`${url}/login`],
      postLogoutRedirectUris: [`${url}/signed-out`],
    })),
  ]
}

async function startInstances() {
  const [postgres, slapd] = await Promise.all([startService(startPostgres()), startService(startSlapd())])
  const { config, env } = slapd.getPortalOptions(
    {},
    `url: ${portalUrl}\ntrustedProxies: [127.0.0.1]\napps: ${JSON.stringify(createAppsConfig())}`,
  )
  for (const name of ['GITEA', 'DASHBOARD', 'INTRANET']) env[`FOYER_APP_${name}_SECRET`] = CLIENT_SECRET
  Object.assign(env, await postgres.createDatabase())
  const instances = await Promise.all([1, 2].map(() => startService(startPortal({ config, env }))))
  proxy.upstreamPorts.push(...instances.map(({ port }) => port))
  return instances
}

async function createLocalUser(instance, { password, ...invitation }) {
  const admin = await signInAsAdmin(instance)
  const { url } = await readJson(admin.post('api/admin/users', invitation))
  const token = new URL(url).hash.slice(1)
  expect((await createHttpClient(instance).post('api/links/password', { token, password })).ok).toBe(true)
}

async function startGiteaWithOrganizations(options) {
  const groupTeamMap = Object.fromEntries(
    Object.entries(GITEA_ORGANIZATIONS).map(([group, name]) => [group, { [name]: ['Owners'] }]),
  )
  const gitea = await startService(startGiteaClient({ ...options, groupTeamMap }))
  for (const username of Object.values(GITEA_ORGANIZATIONS)) await gitea.callApi('orgs', { username })
}

test.beforeAll(async () => {
  test.setTimeout(240_000)
  proxy = await startService(startRoundRobinProxy())
  portalUrl = `http://localhost:${proxy.port}/company/portal`
  for (const clientId of ['gitea', 'dashboard', 'intranet', 'orders']) ports[clientId] = await findFreePort()
  const [instance] = await startInstances()
  const upstream = await startService(startEchoApp('upstream'))
  const getOptions = (clientId) => ({
    issuer: portalUrl,
    clientId,
    secret: CLIENT_SECRET,
    port: ports[clientId],
    upstreamUrl: `http://127.0.0.1:${upstream.port}`,
  })
  const backend = {
    type: 'oidc',
    issuer: portalUrl,
    clientId: 'orders',
    scope: 'openid profile email groups',
  }
  const staticSite = writeStaticSite({
    config: `url: ${getClientUrl('orders')}\nbackend: ${JSON.stringify(backend)}`,
  })
  // Every service must be in `services` before a failure is reported, so that `afterAll` stops it.
  const results = await Promise.allSettled([
    startGiteaWithOrganizations(getOptions('gitea')),
    startService(startOauth2Proxy(getOptions('dashboard'))),
    startService(startApache(getOptions('intranet'))),
    startService(serveSite(staticSite, { port: ports.orders })),
    ...[LOCAL_MEMBER, LOCAL_NON_MEMBER].map((user) => createLocalUser(instance, user)),
  ])
  for (const { status, reason } of results) if (status === 'rejected') throw reason
})

test.afterAll(async () => {
  for (const service of services.splice(0).reverse()) await service.stop()
})

test.beforeEach(({ context }) => skipBackdrop(context))

async function signInToApp(page, appName, { username, password }) {
  await expect(page.getByText(`Sign in to continue to ${appName}.`)).toBeVisible()
  await signIn(page, { email: username, password })
}

/** Waits for the echo app's response at `url`, and returns the headers that it received. */
async function readUpstreamHeaders(page, url) {
  await expect(page).toHaveURL(url)
  return JSON.parse(await page.locator('pre').textContent()).headers
}

async function readGiteaApi(path) {
  const authorization = `Basic ${btoa(`${GITEA_USER.username}:${GITEA_USER.password}`)}`
  return fetch(`${getClientUrl('gitea')}/api/v1/${path}`, { headers: { authorization } })
}

async function openStaticSiteSignIn(page) {
  await page.goto(`${getClientUrl('orders')}/apps`)
  await page.getByRole('button', { name: /^Continue with/ }).click()
}

for (const [kind, user] of Object.entries(MEMBERS)) {
  test(`Gitea gets the name and groups of a ${kind} user`, async ({ page }) => {
    await page.goto(`${getClientUrl('gitea')}/user/login?redirect_to=/user/settings`)
    await page.getByRole('link', { name: 'Sign in with foyer' }).click()
    await signInToApp(page, 'Gitea', user)
    await page.waitForURL(`${getClientUrl('gitea')}/**`)
    await page.goto(`${getClientUrl('gitea')}/user/settings`)
    await expect(page.locator('#username')).toHaveValue(user.username)
    await expect(page.locator('#full_name')).toHaveValue(user.name)
    for (const [group, organization] of Object.entries(GITEA_ORGANIZATIONS)) {
      const { status } = await readGiteaApi(`orgs/${organization}/members/${user.username}`)
      expect(status, `membership of ${organization}`).toBe(user.groups.includes(group) ? 204 : 404)
    }
  })

  test(`oauth2-proxy gets the username and groups of a ${kind} user`, async ({ page }) => {
    const deepLink = `${getClientUrl('dashboard')}/reports?year=2026`
    await page.goto(deepLink)
    await signInToApp(page, 'Dashboard', user)
    const headers = await readUpstreamHeaders(page, deepLink)
    expect(headers['x-forwarded-preferred-username']).toBe(user.username)
    expect(headers['x-forwarded-email']).toBe(user.email)
    expect(headers['x-forwarded-groups'].split(',').toSorted()).toEqual(user.groups)
  })

  test(`mod_auth_openidc gets the name and groups of a ${kind} user, until sign-out from Foyer`, async ({
    page,
  }) => {
    const deepLink = `${getClientUrl('intranet')}/news?page=2`
    await page.goto(deepLink)
    await signInToApp(page, 'Intranet', user)
    const headers = await readUpstreamHeaders(page, deepLink)
    const getClaim = (name) => Buffer.from(headers[`oidc_claim_${name}`], 'base64url').toString()
    expect(getClaim('name')).toBe(user.name)
    expect(getClaim('preferred_username')).toBe(user.username)
    expect(getClaim('groups').split(',').toSorted()).toEqual(user.groups)

    const getStatus = async () =>
      (await page.request.get(deepLink, { maxRedirects: 0, headers: { accept: 'text/html' } })).status()
    await page.goto(`${portalUrl}/apps`)
    expect(await getStatus()).toBe(200)
    await page.getByRole('button', { name: 'Sign out' }).click()
    await expect.poll(getStatus).toBe(302)
    await page.goto(deepLink)
    await expect(getNameField(page)).toBeVisible()
  })

  test(`the static oidc backend signs a ${kind} user in and out`, async ({ page }) => {
    await openStaticSiteSignIn(page)
    await signInToApp(page, 'Orders', user)
    await expect(page).toHaveURL(`${getClientUrl('orders')}/apps`)
    await expect(page.getByRole('heading')).toHaveText(`Hello, ${user.name}`)

    await page.getByRole('button', { name: 'Sign out' }).click()
    const getPortalUser = async () => (await readJson(page.request.get(`${portalUrl}/api/session`))).user
    await expect.poll(getPortalUser).toBeNull()
    await expect(page).toHaveURL(`${getClientUrl('orders')}/login`)
  })
}

for (const [kind, user] of Object.entries(NON_MEMBERS))
  test(`every client refuses a ${kind} user outside its groups`, async ({ page }) => {
    async function expectAccessDenied(appName) {
      await expect(page.getByText(`Your account has no access to ${appName}.`)).toBeVisible()
      expect(page.url()).toContain(`${portalUrl}/not-permitted?`)
    }
    await page.goto(`${getClientUrl('gitea')}/user/oauth2/foyer`)
    await signInToApp(page, 'Gitea', user)
    await expectAccessDenied('Gitea')
    expect((await readGiteaApi(`users/${user.username}`)).status).toBe(404)
    await page.goto(getClientUrl('dashboard'))
    await expectAccessDenied('Dashboard')
    await page.goto(getClientUrl('intranet'))
    await expectAccessDenied('Intranet')
    await openStaticSiteSignIn(page)
    await expectAccessDenied('Orders')
  })

test('one sign-in opens a second app, and logout from mod_auth_openidc ends the Foyer session', async ({
  page,
}) => {
  const [dashboardUrl, intranetUrl] = ['dashboard', 'intranet'].map((id) => `${getClientUrl(id)}/`)
  await page.goto(dashboardUrl)
  await signInToApp(page, 'Dashboard', LOCAL_MEMBER)
  await readUpstreamHeaders(page, dashboardUrl)
  await page.goto(intranetUrl)
  await readUpstreamHeaders(page, intranetUrl)

  await page.goto(`${intranetUrl}callback?${new URLSearchParams({ logout: intranetUrl })}`)
  await expect(page.getByText('Sign in to continue to Intranet.')).toBeVisible()
  await expect(getNameField(page)).toBeVisible()
  expect(Object.keys(proxy.requestCounts)).toHaveLength(2)
})
