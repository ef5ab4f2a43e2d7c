// The built server against the Entra ID double, which also imitates the tokens and faults of other providers.
import { once } from 'node:events'
import { readFileSync, rmSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { generateKeyPair } from 'jose'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createHttpClient, getOutcome, signInAsAdmin } from '../server/support/client.ts'
import { createTempDirectory, startPortal } from '../server/support/portal.ts'
import { listen } from '../support/listen.ts'
import { createCertificate } from './support/directory-server.ts'
import { startEntraDouble } from './support/entra-double.ts'
import { waitUntil } from './support/fixtures.ts'
import { startProvider, visitProvider } from './support/oidc-provider.ts'

const ANN = { name: 'Ann Lee', email: 'ann@example.com', groups: ['staff'] }
const LOGOUT_EVENTS = { 'http://schemas.openid.net/event/backchannel-logout': {} }

const getEpochSeconds = () => Math.floor(Date.now() / 1000)

/** Starts the double and a portal. `overrides` are keys of the `sso` entry. */
async function startEntraPortal(overrides, { tls, env } = {}) {
  const entra = await startEntraDouble(tls)
  onTestFinished(entra.stop)
  const options = entra.getPortalOptions(overrides)
  const portal = await startPortal({ ...options, env: { ...options.env, ...env } })
  onTestFinished(portal.stop)

  async function getAuthorizationUrl(client, body) {
    const response = await client.post('api/sign-in/sso', { provider: 'entra', remember: true, ...body })
    return (await response.json()).url
  }

  return {
    entra,
    portal,
    getAuthorizationUrl,
    /** Returns the failure code that the form receives, or else the signed-in user. */
    async signIn(client = createHttpClient(portal), body) {
      client.cookies.delete('foyer.provider-failure')
      await client.get(entra.authorize(await getAuthorizationUrl(client, body)))
      return client.cookies.get('foyer.provider-failure')?.split('=')[1] ?? client.user()
    },
    /** Posts a logout token as a provider does, with no Origin or cookie. Returns the status. */
    async sendLogout(token) {
      const body = new URLSearchParams({ logout_token: token })
      return (await fetch(`${portal.url}/api/sso/entra/backchannel-logout`, { method: 'POST', body })).status
    },
  }
}

function executeSql(portal, statement, ...parameters) {
  using database = new DatabaseSync(join(portal.env.FOYER_DATA, 'foyer.db'), { timeout: 10_000 })
  database.prepare(statement).run(...parameters)
}

const setSessionAge = (portal, hours) =>
  executeSql(
    portal,
    'update session set createdAt = ?',
    new Date(Date.now() - hours * 3_600_000).toISOString(),
  )

/** Returns the output of a `foyer check` that must fail. */
const runFailingCheck = (portal) =>
  portal.command(['check']).then(
    () => expect.unreachable('foyer check passed'),
    ({ stdout, stderr }) => stdout + stderr,
  )

describe('email verification', () => {
  test.each([undefined, false])('rejects email_verified: %s, and logs trustEmail', async (emailVerified) => {
    const { entra, portal, signIn } = await startEntraPortal({ emailClaim: undefined })
    Object.assign(entra.claims, { email: 'ceo@example.com', email_verified: emailVerified })
    expect(await signIn()).toBe('not-allowed')
    await waitUntil(() => portal.output).toContain('trustEmail')
    const auditResponse = await (await signInAsAdmin(portal)).get('api/admin/audit?event=sign-in-failed')
    expect((await auditResponse.json()).items[0].detail).toMatch(/ceo@example\.com.*trustEmail/)
  })

  test('trustEmail admits an absent or false email_verified, as authentik sends', async () => {
    const allow = { domains: ['example.com'] }
    const { entra, signIn } = await startEntraPortal({ emailClaim: undefined, trustEmail: true, allow })
    for (const emailVerified of [undefined, false]) {
      Object.assign(entra.claims, { email: ANN.email, email_verified: emailVerified })
      expect(await signIn()).toMatchObject(ANN)
    }
  })

  test('an explicit emailClaim admits the user, and follows a rename', async () => {
    const { entra, signIn } = await startEntraPortal()
    const user = await signIn()
    expect(user).toMatchObject(ANN)
    entra.claims.preferred_username = 'ann.park@example.com'
    expect(await signIn()).toEqual({ ...user, email: 'ann.park@example.com' })
  })
})

describe('claims', () => {
  test('reads a nested groupsClaim, and logs one that is missing', async () => {
    const { entra, portal, signIn } = await startEntraPortal({ groupsClaim: 'realm_access.roles' })
    entra.claims.realm_access = { roles: ['finance', 'staff'] }
    expect((await signIn()).groups).toEqual(['finance', 'staff'])
    delete entra.claims.realm_access
    expect((await signIn()).groups).toEqual([])
    await waitUntil(() => portal.output).toMatch(/provider-claim-missing.*realm_access\.roles/)
  })

  test('fails on a groups overage, and logs the cause', async () => {
    const { entra, portal, signIn } = await startEntraPortal({ groupsClaim: 'groups' })
    entra.claims._claim_names = { groups: 'src1' }
    expect(await signIn()).toBe('provider-failed')
    await waitUntil(() => portal.output).toContain('Groups overage')
  })

  test('accepts a complete ID token while userinfo is down', async () => {
    const { entra, signIn } = await startEntraPortal()
    entra.faults.failingPath = '/userinfo'
    expect(await signIn()).toMatchObject(ANN)
    delete entra.claims.name
    expect(await signIn()).toMatchObject({ email: ANN.email, groups: ANN.groups })
  })
})

describe('ID token verification', () => {
  test.each([
    ['an HS256 signature', { algorithm: 'HS256' }, /HS256.*asymmetric signing key/],
    ['a clock that is ahead', { clockSkewSeconds: 45 }, /clock is \d\d s ahead/],
    ['a clock that is behind', { clockSkewSeconds: -7200 }, /clock is 72\d\d s behind/],
    ['an unreachable JWKS', { failingPath: '/discovery/v2.0/keys' }, /JWKS \w+ \w+ http\S+\/keys failed/],
  ])('names %s in the log and in foyer check', async (_cause, faults, expectedMessage) => {
    const { entra, portal, signIn } = await startEntraPortal()
    Object.assign(entra.faults, faults)
    expect(await signIn()).toBe('provider-failed')
    await waitUntil(() => portal.output).toMatch(expectedMessage)
    expect(await runFailingCheck(portal)).toMatch(expectedMessage)
  })

  test('rejects a wrong signature, issuer or audience, and logs no token', async () => {
    const { entra, portal, signIn } = await startEntraPortal()
    entra.faults.signingKey = (await generateKeyPair('RS256')).privateKey
    expect(await signIn()).toBe('provider-failed')
    entra.faults.signingKey = undefined
    entra.claims.iss = 'https://other.test'
    expect(await signIn()).toBe('provider-failed')
    delete entra.claims.iss
    entra.claims.aud = 'another-client'
    expect(await signIn()).toBe('provider-failed')
    delete entra.claims.aud
    expect(await signIn()).toMatchObject(ANN)
    expect(portal.output).not.toMatch(new RegExp(`eyJ|${entra.accessToken}`))
  })

  test("logs the provider's error for a wrong client secret", async () => {
    const { portal, signIn } = await startEntraPortal({}, { env: { FOYER_SSO_ENTRA_SECRET: 'wrong' } })
    expect(await signIn()).toBe('provider-failed')
    await waitUntil(() => portal.output).toContain('invalid_client: AADSTS7000215')
  })
})

describe('session lifetime', () => {
  test.each([
    [undefined, 12],
    [48, 48],
  ])('sessionHours: %s ends a remembered session after %d hours', async (sessionHours, expectedHours) => {
    const { portal, signIn } = await startEntraPortal({ sessionHours })
    const client = createHttpClient(portal)
    await signIn(client)
    setSessionAge(portal, expectedHours - 0.1)
    expect(await client.user()).toMatchObject(ANN)
    setSessionAge(portal, expectedHours + 0.1)
    expect(await client.user()).toBeNull()
  })

  test('applies to a session that predates the recording of sign-in methods', async () => {
    const { portal, signIn } = await startEntraPortal()
    const client = createHttpClient(portal)
    await signIn(client)
    const expiresAt = new Date(Date.now() + 30 * 86_400_000).toISOString()
    executeSql(portal, "update session set method = 'unknown', expiresAt = ?", expiresAt)
    expect(await client.user()).toMatchObject(ANN)
    setSessionAge(portal, 12.1)
    expect(await client.user()).toBeNull()
  })
})

describe('back-channel logout', () => {
  test("revokes only that user's sessions on a request from oidc-provider", async () => {
    const provider = await startProvider()
    onTestFinished(provider.stop)
    const portal = await startPortal(provider.getPortalOptions())
    onTestFinished(portal.stop)
    provider.registerPortal(portal.url)
    const clients = []
    for (const account of ['olga', 'olga', 'guest']) {
      const client = createHttpClient(portal)
      const { url } = await (await client.post('api/sign-in/sso', { provider: 'acme' })).json()
      await client.get(await visitProvider(url, account))
      clients.push(client)
    }
    await provider.sendLogout('olga')
    expect(await Promise.all(clients.map((client) => client.user()))).toMatchObject([
      null,
      null,
      { name: 'Guest' },
    ])
    const auditResponse = await (await signInAsAdmin(portal)).get('api/admin/audit?event=sessions-ended')
    expect((await auditResponse.json()).items).toMatchObject([
      { subject: 'olga@example.com', actor: 'sso:acme' },
    ])
  })

  test('revokes the session with the given sid, and those that have none', async () => {
    const { entra, portal, signIn, sendLogout } = await startEntraPortal()
    const clients = []
    for (const sid of ['laptop', 'phone', 'tablet', undefined]) {
      entra.claims.sid = sid
      clients.push(createHttpClient(portal))
      await signIn(clients.at(-1))
    }
    const getSignedInStates = () => Promise.all(clients.map(async (client) => Boolean(await client.user())))
    expect(await sendLogout(await entra.signToken({ events: LOGOUT_EVENTS, sid: 'laptop' }))).toBe(200)
    expect(await getSignedInStates()).toEqual([false, true, true, true])
    await sendLogout(await entra.signToken({ events: LOGOUT_EVENTS, sid: 'phone', sub: entra.claims.sub }))
    expect(await getSignedInStates()).toEqual([false, false, true, false])
  })

  test('ignores a replayed token, and rejects an invalid one', async () => {
    const { entra, portal, signIn, sendLogout } = await startEntraPortal()
    const validClaims = { events: LOGOUT_EVENTS, sub: entra.claims.sub }
    const usedToken = await entra.signToken({ ...validClaims, jti: 'first' })
    expect(await sendLogout(usedToken)).toBe(200)
    const client = createHttpClient(portal)
    await signIn(client)

    expect(await sendLogout(usedToken)).toBe(200)
    for (const changes of [
      { events: undefined },
      { sub: undefined },
      { nonce: 'of an ID token' },
      { aud: 'another-client' },
      { iss: 'https://other.test' },
      { iat: getEpochSeconds() - 3600 },
    ])
      expect(await sendLogout(await entra.signToken({ ...validClaims, ...changes }))).toBe(400)
    entra.faults.signingKey = (await generateKeyPair('RS256')).privateKey
    for (const token of [await entra.signToken(validClaims), '', 'not.a.token'])
      expect(await sendLogout(token)).toBe(400)
    expect(await client.user()).toMatchObject(ANN)
  })
})

test('counts a sign-in as recent only if auth_time is recent', async () => {
  const { entra, portal, signIn, getAuthorizationUrl } = await startEntraPortal()
  const client = createHttpClient(portal)
  const inviteUser = () => client.post('api/admin/users', { name: 'Guest', email: 'guest@example.com' })
  await signIn(client)
  executeSql(portal, 'update user set admin = 1')
  expect(await getOutcome(inviteUser())).toBe('stale-session')

  const reauthentication = { reauthenticate: true }
  expect(await getAuthorizationUrl(client)).not.toContain('max_age')
  expect(await getAuthorizationUrl(client, reauthentication)).toContain('max_age=0&prompt=login')
  for (const authTime of [undefined, getEpochSeconds() - 3600]) {
    entra.claims.auth_time = authTime
    expect(await signIn(client, reauthentication)).toBe('provider-not-recent')
    expect(await getOutcome(inviteUser())).toBe('stale-session')
    expect(await signIn(client)).toMatchObject(ANN)
    expect(await getOutcome(inviteUser())).toBe('stale-session')
  }
  entra.claims.auth_time = getEpochSeconds()
  expect(await signIn(client, reauthentication)).toMatchObject(ANN)
  expect((await inviteUser()).status).toBe(200)
})

test("returns to a 7,000-character next with headers that fit nginx's default 4 KB buffer", async () => {
  const { entra, portal, getAuthorizationUrl } = await startEntraPortal()
  const client = createHttpClient(portal)
  const query = `?next=${'a'.repeat(6995)}&b="><script>`
  const response = await client.get(entra.authorize(await getAuthorizationUrl(client, { query })))
  expect([...response.headers].flat().join(': ').length).toBeLessThan(4096)
  expect(await response.text()).toContain(
    `url=${portal.url}/login?next=${'a'.repeat(6995)}&amp;b=%22%3E%3Cscript%3E"`,
  )
  expect(await client.user()).toMatchObject(ANN)
})

test.each([
  ['sends provider requests through HTTPS_PROXY', 'intranet.test', true],
  ['bypasses HTTPS_PROXY for a host in NO_PROXY', '127.0.0.1', false],
])('%s', async (_title, noProxy, isProxied) => {
  const directory = createTempDirectory()
  onTestFinished(() => rmSync(directory, { recursive: true }))
  const certificatePath = await createCertificate(directory, '127.0.0.1')
  const tls = { cert: readFileSync(certificatePath), key: readFileSync(join(directory, 'key.pem')) }
  const proxy = await listen()
  const env = { NODE_EXTRA_CA_CERTS: certificatePath, HTTPS_PROXY: proxy.url, NO_PROXY: noProxy }
  const { entra, portal, signIn } = await startEntraPortal(
    {},
    { tls, env: { ...env, https_proxy: undefined, no_proxy: undefined } },
  )
  const tunnels = []
  onTestFinished(() => {
    for (const { socket } of tunnels) socket.destroy()
    return proxy.stop()
  })
  // Whatever the request names, the tunnel leads to the double.
  proxy.server.on('connect', async (request, socket) => {
    tunnels.push({ target: request.url, socket })
    const upstream = connect(entra.port, '127.0.0.1')
    for (const end of [socket, upstream]) end.on('error', () => {})
    await once(upstream, 'connect')
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n')
    socket.pipe(upstream).pipe(socket)
  })

  expect(await signIn()).toMatchObject(ANN)
  const serverTunnelCount = tunnels.length
  await portal.command(['check'])
  expect([serverTunnelCount > 0, tunnels.length > serverTunnelCount]).toEqual([isProxied, isProxied])
  for (const { target } of tunnels) expect(target).toBe(`127.0.0.1:${entra.port}`)
})
