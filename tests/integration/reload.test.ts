import { once } from 'node:events'
import { rmSync, writeFileSync } from 'node:fs'
import { request } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { signInAsAdmin } from '../server/support/client.ts'
import { ADMIN } from '../server/support/portal.ts'
import { startDirectoryPortal } from './support/directory-portal.ts'
import { getGateStatus, getStatus, ONE_APP_CONFIG, test, waitUntil } from './support/fixtures.ts'
import { startRequestLoad } from './support/request-load.ts'
import { JOHN, LI, startSlapd } from './support/slapd.ts'

const WIKI = { name: 'Wiki', url: 'http://localhost:1' }
const CHAT = {
  name: 'Chat',
  url: 'http://localhost:2',
  oidc: { clientId: 'chat', redirectUris: ['http://localhost:2/callback'] },
}
const formatConfig = (apps, brandName = 'Acme') => JSON.stringify({ brand: { name: brandName }, apps })

const SECRET_FILE_OPTIONS = {
  files: { 'chat-secret': 'the-first-client-secret\n' },
  env: { FOYER_APP_CHAT_SECRET_FILE: 'chat-secret' },
}

/** Returns the status of an OIDC request that the client `chat` authenticates with `secret`. */
const getIntrospectionStatus = (portal, secret = 'the-first-client-secret') =>
  getStatus(portal, '/oidc/introspect', {
    method: 'POST',
    body: new URLSearchParams({ client_id: 'chat', client_secret: secret, token: 'unknown' }),
  })

test('twenty reloads under load fail no request, and each takes effect', async ({ start }) => {
  const portal = await start({ config: formatConfig([WIKI, CHAT]), ...SECRET_FILE_OPTIONS })
  const admin = await signInAsAdmin(portal)
  const checkGate = async () => expect(await getGateStatus(admin)).toBe(200)
  const load = startRequestLoad([
    ...Array(4).fill(checkGate),
    async () => expect(await admin.user()).toMatchObject({ email: ADMIN.email }),
    async () => expect(await (await admin.get('login')).text()).toContain('Acme'),
    async () => expect(await getIntrospectionStatus(portal)).toBe(200),
    () => signInAsAdmin(portal),
  ])
  for (let index = 0; index < 20; index++) {
    await load.waitForRequests(1)
    expect(await portal.reload(formatConfig([WIKI, CHAT], `Acme ${index}.`))).toMatchObject({
      event: 'reloaded',
    })
    expect(await (await admin.get('login')).text()).toContain(`Acme ${index}.`)
  }
  expect(await load.stop()).toEqual([])
  expect(portal.output).not.toContain('"level":"error"')
  expect(await portal.halt()).toBe(0)
})

test('the gate follows a reload, and a request in flight completes', async ({ start }) => {
  const portal = await start()
  const admin = await signInAsAdmin(portal)
  expect(await getGateStatus(admin)).toBe(403)
  const headers = { origin: portal.url, expect: '100-continue' }
  const signIn = request({ port: portal.port, path: '/api/sign-in/password', method: 'POST', headers })
  await once(signIn, 'continue')

  await portal.reload(ONE_APP_CONFIG)
  expect(await getGateStatus(admin)).toBe(200)
  signIn.end(JSON.stringify({ name: ADMIN.email, password: ADMIN.password, remember: true }))
  expect((await once(signIn, 'response'))[0].resume().statusCode).toBe(200)

  await portal.reload(formatConfig([{ ...WIKI, groups: ['finance'] }]))
  expect(await getGateStatus(admin)).toBe(403)
})

test('the OIDC provider follows a reload, and so does a secret file', async ({ start }) => {
  const portal = await start({ config: ONE_APP_CONFIG, ...SECRET_FILE_OPTIONS })
  expect(await getStatus(portal, '/.well-known/openid-configuration')).toBe(404)
  await portal.reload(formatConfig([CHAT]))
  expect(await getIntrospectionStatus(portal)).toBe(200)

  writeFileSync(join(portal.baseDirectory, 'chat-secret'), 'the-second-client-secret')
  await portal.reload()
  expect(await getIntrospectionStatus(portal)).toBe(401)
  expect(await getIntrospectionStatus(portal, 'the-second-client-secret')).toBe(200)
})

test('the directory recheck follows a reload', async () => {
  const slapd = await startSlapd()
  onTestFinished(slapd.stop)
  const portal = await startDirectoryPortal(slapd, { recheckMinutes: 1440 })
  const [john, li] = await Promise.all([JOHN, LI].map(portal.signIn))
  await portal.reload(slapd.getPortalOptions({ recheckMinutes: 1440, allowedGroups: ['staff'] }).config)
  await waitUntil(() => li.user()).toBeNull()
  expect(await john.user()).toMatchObject({ email: JOHN.email })
})

test('a refused reload keeps the previous config, and logs the reason', async ({ start }) => {
  const portal = await start({
    config: ONE_APP_CONFIG,
    files: { secret: 'a'.repeat(32) },
    env: { FOYER_SECRET_FILE: 'secret' },
  })
  const admin = await signInAsAdmin(portal)
  async function expectRejection(config, reason) {
    expect(await portal.reload(config)).toMatchObject({
      event: 'reload-failed',
      reason: expect.stringContaining(reason),
    })
    expect(await getGateStatus(admin)).toBe(200)
  }
  await expectRejection('apps: [', 'foyer.yaml')
  await expectRejection('aps: []', 'Did you mean "apps"?')
  await expectRejection('', 'missing or empty')
  await expectRejection('url: http://login.example.test', 'A change of url needs a restart')
  await expectRejection(formatConfig([CHAT]), 'FOYER_APP_CHAT_SECRET')
  await expectRejection(
    'directory: { kind: ldap, url: "ldaps://127.0.0.1:1", bindDn: cn=foyer, base: dc=example }',
    'FOYER_DIRECTORY_PASSWORD',
  )
  writeFileSync(join(portal.baseDirectory, 'secret'), 'b'.repeat(32))
  await expectRejection('apps: []', 'A change of FOYER_SECRET needs a restart')
  rmSync(join(portal.baseDirectory, 'foyer.yaml'))
  await expectRejection(undefined, 'missing or empty')
})
