// Data of every released format must open whole. The release itself writes the data, through its own API.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { createAuthenticator } from '../server/support/authenticator.ts'
import { createHttpClient, getOutcome, PASSWORD, signInAsAdmin } from '../server/support/client.ts'
import { startEchoApp } from '../server/support/echo-app.ts'
import { ADMIN, findFreePort, waitForStartup } from '../server/support/portal.ts'
import { startPostgres } from '../server/support/postgres.ts'
import { addAuthenticator } from '../server/support/virtual-authenticator.ts'
import { expect, test } from '../support/browser.ts'
import { startProvider, visitProvider } from './support/oidc-provider.ts'
import { DOMAIN, PROXY_NAMES, requestThroughProxy, startProxy } from './support/proxies.ts'
import { buildRelease } from './support/release.ts'
import { JOHN, startSlapd } from './support/slapd.ts'

const FORMAT_1_COMMIT = 'ca148c8'
const APP_URL = 'http://localhost:1/wiki'
const BACKDROPS = {
  landing: { effect: 'wave', preset: 'ink' },
  login: { effect: 'ripple', preset: 'gold', settings: { frequency: 12 } },
}

const readJson = async (response) => (await response).json()
const getLinkToken = ({ url }) => new URL(url).hash.slice(1)

async function startRelease(mainPath, env) {
  const child = spawn(process.execPath, [mainPath], { env })
  await waitForStartup(child)
  return { stop: async () => child.kill() && once(child, 'close') }
}

/** With `registration` (a name and password), adds a passkey and returns the status. Without, signs in and returns the outcome. */
async function runPasskeyCeremony(page, portal, registration) {
  await page.context().clearCookies()
  await page.goto(`${portal.url}/healthz`)
  return page.evaluate(async (credentials) => {
    const postJson = (path, body = {}) =>
      fetch(`/api/${path}`, { method: 'POST', body: JSON.stringify(body) })
    if (!credentials) {
      const options = await (await postJson('sign-in/passkey/options')).json()
      const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(options)
      const response = await navigator.credentials.get({ publicKey })
      return (await postJson('sign-in/passkey', { response })).json()
    }
    await postJson('sign-in/password', credentials)
    const options = await (await postJson('account/passkeys/options')).json()
    const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(options)
    const response = await navigator.credentials.create({ publicKey })
    return (await postJson('account/passkeys/add', { response, name: 'Laptop' })).status
  }, registration)
}

async function signInWithSso(portal) {
  const client = createHttpClient(portal)
  const { url } = await readJson(client.post('api/sign-in/sso', { provider: 'acme' }))
  await client.get(await visitProvider(url, 'olga'))
  return client
}

async function signInWithPassword(portal, name, password = PASSWORD) {
  const client = createHttpClient(portal)
  expect(await getOutcome(client.signIn(name, password))).toBe('signed-in')
  return client
}

const listUsers = async (admin) =>
  (await readJson(admin.get('api/admin/users'))).items.map(
    ({ id, name, email, username, groups, admin, disabled, source, invited, secondFactor }) => ({
      ...{ id, name, email, username, groups },
      ...{ admin, disabled, source, invited, secondFactor },
    }),
  )

async function listAuditRecords(admin, after) {
  const { items, next } = await readJson(admin.get(`api/admin/audit${after ? `?after=${after}` : ''}`))
  return [...items, ...(next ? await listAuditRecords(admin, next) : [])]
}

/** Stores one of everything in the running `portal`, and returns what is needed to use it again. */
async function writeData(portal, page) {
  const admin = await signInAsAdmin(portal)
  const inviteUser = (name, fields) =>
    readJson(
      admin.post('api/admin/users', { name, email: `${name}@example.com`, groups: ['财务'], ...fields }),
    )
  for (const name of ['totp', 'passkey'])
    await admin.post('api/links/password', {
      token: getLinkToken(await inviteUser(name)),
      password: PASSWORD,
    })
  const pendingLink = await inviteUser('invited', { username: 'invited' })

  const totpClient = await signInWithPassword(portal, 'totp@example.com')
  const authenticator = createAuthenticator(
    (await readJson(totpClient.post('api/account/second-factor/start'))).uri,
  )
  const { recoveryCodes } = await readJson(
    totpClient.post('api/account/second-factor/confirm', { code: await authenticator.next() }),
  )
  expect(await runPasskeyCeremony(page, portal, { name: 'passkey@example.com', password: PASSWORD })).toBe(
    204,
  )
  expect((await admin.post('api/admin/look', BACKDROPS)).status).toBe(200)

  const sessions = {
    [ADMIN.email]: admin,
    'totp@example.com': totpClient,
    [JOHN.email]: await signInWithPassword(portal, JOHN.username, JOHN.password),
    'olga@example.com': await signInWithSso(portal),
  }
  const [users, auditRecords] = [await listUsers(admin), await listAuditRecords(admin)]
  expect(users).toHaveLength(6)
  return { sessions, pendingLink, authenticator, recoveryCodes, users, auditRecords }
}

const checkGate = async (client) =>
  (await client.get('gate/auth-request', { 'x-original-url': APP_URL })).status

/** Checks all that an upgrade and a restored backup have in common. */
async function expectDataToWork(portal, page, { users, auditRecords }, codes) {
  const admin = await signInAsAdmin(portal)
  expect(await listUsers(admin)).toEqual(users)
  expect(await listAuditRecords(admin)).toEqual(expect.arrayContaining(auditRecords))
  expect((await readJson(admin.get('api/admin/users?search=财务'))).items).toHaveLength(3)

  for (const code of codes) {
    const client = createHttpClient(portal)
    expect(await getOutcome(client.signIn('totp@example.com', PASSWORD))).toBe('step')
    expect(await getOutcome(client.post('api/sign-in/code', { code }))).toBe('signed-in')
  }
  expect(await runPasskeyCeremony(page, portal)).toMatchObject({ user: { email: 'passkey@example.com' } })

  // External users get their existing accounts, and not new ones.
  await signInWithPassword(portal, JOHN.username, JOHN.password)
  expect(await (await signInWithSso(portal)).user()).toMatchObject({ email: 'olga@example.com' })
  expect(await listUsers(admin)).toEqual(users)

  expect(await readJson(admin.get('api/admin/look'))).toMatchObject({ source: 'published' })
  const html = await (await admin.get('login')).text()
  expect(JSON.parse(/id="config"[^>]*>([^<]*)/.exec(html)[1]).backdrop).toMatchObject(BACKDROPS)
}

for (const databaseType of ['SQLite', 'PostgreSQL'])
  test(`data and a backup of format 1 open whole on ${databaseType}`, async ({
    start,
    stopAfterTest,
    page,
  }) => {
    test.setTimeout(600_000)
    const releasePath = await buildRelease(FORMAT_1_COMMIT)
    const postgres = databaseType === 'PostgreSQL' && (await stopAfterTest(startPostgres()))
    const [provider, slapd] = [await stopAfterTest(startProvider()), await stopAfterTest(startSlapd())]
    const [sso, ldap] = [provider.getPortalOptions(), slapd.getPortalOptions()]
    await addAuthenticator(page)

    // The first start only provides a directory, a config and a port for the release to use.
    const portal = await start({
      config: `${sso.config}${ldap.config}passkeys: true\napps: [{ name: Wiki, url: "${APP_URL}" }]`,
      env: { ...sso.env, ...ldap.env },
    })
    await portal.halt()
    provider.registerPortal(portal.url)
    const storageEnv = {
      FOYER_DATA: join(portal.baseDirectory, 'released'),
      ...(postgres && (await postgres.createDatabase())),
    }
    const releaseEnv = { ...portal.env, ...storageEnv, PORT: portal.port }
    const release = await stopAfterTest(startRelease(releasePath, releaseEnv))
    const data = await writeData(portal, page)
    const backupDirectory = join(portal.baseDirectory, 'backup')
    execFileSync(process.execPath, [releasePath, 'backup', backupDirectory], { env: releaseEnv })
    await release.stop()

    await test.step('upgrade', async () => {
      await portal.start(storageEnv)
      for (const [email, client] of Object.entries(data.sessions)) {
        expect(await client.user()).toMatchObject({ email })
        expect(await checkGate(client)).toBe(200)
      }
      await expectDataToWork(portal, page, data, [await data.authenticator.next(), data.recoveryCodes[0]])
      const token = getLinkToken(data.pendingLink)
      await createHttpClient(portal).post('api/links/password', { token, password: PASSWORD })
      await signInWithPassword(portal, 'invited')
      await portal.halt()
    })

    await test.step('restore', async () => {
      const restoredEnv = { FOYER_DATA: backupDirectory }
      if (postgres) {
        const { DATABASE_URL } = await postgres.createDatabase()
        const dumpPath = join(backupDirectory, 'foyer.dump')
        execFileSync('pg_restore', ['--no-owner', '--single-transaction', '--dbname', DATABASE_URL, dumpPath])
        Object.assign(restoredEnv, {
          DATABASE_URL,
          FOYER_SECRET: readFileSync(join(backupDirectory, 'secret'), 'utf8'),
        })
      }
      await portal.start(restoredEnv)
      for (const client of Object.values(data.sessions)) expect(await checkGate(client)).toBe(401)
      await expectDataToWork(portal, page, data, [data.recoveryCodes[1]])
    })
  })

for (const proxyName of PROXY_NAMES)
  test(`a cookieDomain config, its sessions and the released ${proxyName} files keep working`, async ({
    start,
    stopAfterTest,
  }) => {
    test.setTimeout(600_000)
    const releasePath = await buildRelease(FORMAT_1_COMMIT)
    const port = await findFreePort()
    const portal = await start({
      config: `
        url: https://login.${DOMAIN}:${port}
        cookieDomain: ${DOMAIN}
        trustedProxies: [127.0.0.1]
        apps: [{ name: Wiki, url: "https://wiki.${DOMAIN}:${port}" }]`,
    })
    await portal.halt()
    const storageEnv = { FOYER_DATA: join(portal.baseDirectory, 'released') }
    const release = await stopAfterTest(
      startRelease(releasePath, { ...portal.env, ...storageEnv, PORT: portal.port }),
    )
    const releasedClient = await signInAsAdmin(portal)
    await release.stop()
    await portal.start(storageEnv)

    const wiki = await stopAfterTest(startEchoApp('wiki'))
    const upstreams = { 3000: portal.port, 8081: wiki.port, 8082: wiki.port }
    const deployDirectory = new URL('../../deploy/', pathToFileURL(releasePath))
    await stopAfterTest(startProxy(proxyName, port, upstreams, { deployDirectory }))
    const requestWiki = (headers) => requestThroughProxy(port, `wiki.${DOMAIN}`, '/', headers)

    const { headers: redirectHeaders } = await requestWiki({ accept: 'text/html' })
    expect(redirectHeaders.location).toContain(`${portal.url}/login?next=`)
    for (const client of [releasedClient, await signInAsAdmin(portal)]) {
      const cookie = client.cookies.get(`__Secure-foyer.session_token.${DOMAIN}`)
      const { headers } = JSON.parse((await requestWiki({ cookie, authorization: 'Bearer own' })).text)
      expect(headers).toMatchObject({ 'remote-email': ADMIN.email, authorization: 'Bearer own' })
      expect(headers.cookie ?? '').toBe('')
      expect((await requestWiki({ cookie, 'remote-id': 'forged' })).text).not.toContain('forged')
      for (const portalCookie of [cookie, cookie.replace(`.${DOMAIN}`, '')])
        expect((await client.get('api/admin/users', { cookie: portalCookie })).status).toBe(401)
    }
  })
