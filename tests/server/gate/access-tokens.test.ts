import { expect, test } from 'vitest'
import { MAX_ACCESS_TOKENS_PER_USER } from '../../../src/shared/portal/account.ts'
import { createAdminPortal } from '../support/admin-harness.ts'
import { enrollAuthenticator } from '../support/authenticator.ts'
import { shiftClock } from '../support/clock.ts'
import { createTestPortal, getOutcome, PASSWORD, readJson } from '../support/harness.ts'
import { createAccessToken, getGateStatus, postAccessToken, requestGate, signInAs } from './support.ts'

const GIT = 'https://git.example.org/'
const METRICS = 'https://metrics.example.org/'
const VAULT = 'https://vault.example.org/'
const WIKI = 'https://wiki.example.org/'
const config = `
apps:
  - { name: Git, url: "${GIT}", accessTokens: true, groups: [dev] }
  - { name: Git admin, url: "${GIT}admin" }
  - { name: Metrics, url: "${METRICS}", accessTokens: true }
  - { name: Vault, url: "${VAULT}", accessTokens: true, secondFactor: true }
  - { name: Wiki, url: "${WIKI}" }`
const DAY_MS = 86_400_000

async function createPortalWithToken() {
  const portal = await createAdminPortal({ config })
  const user = await portal.addUser({ groups: ['dev'] })
  const client = await signInAs(portal, user)
  const token = await createAccessToken(client, GIT)
  return {
    portal,
    user,
    client,
    token,
    getStatus: (url = GIT, instance = portal) =>
      getGateStatus(instance, url, { authorization: `Bearer ${token}` }),
    getSection: async () => (await readJson(client.get('api/account'))).accessTokens,
  }
}

test('a token passes as Bearer or Basic, and is neither forwarded nor stored', async () => {
  const { portal, user, token, getSection } = await createPortalWithToken()
  for (const authorization of [
    `Bearer ${token}`,
    `bearer ${token}`,
    `Basic ${btoa(`anyone:${token}`)}`,
    `Basic ${btoa(`${token}:`)}`,
  ]) {
    const { status, headers } = await requestGate(portal, GIT, { authorization })
    expect([status, headers.get('remote-id'), headers.get('authorization')]).toEqual([200, user.id, null])
  }
  const section = await getSection()
  expect(section.apps.map(({ name }) => name)).toEqual(['Git', 'Metrics', 'Vault'])
  expect(section.tokens).toMatchObject([{ name: 'Laptop', appName: 'Git', lastUsedAt: expect.any(String) }])
  const events = await portal.events({ event: 'access-token-created' })
  expect(events).toMatchObject([{ subject: user.email, detail: 'Git: Laptop' }])
  const rows = await portal.db.selectFrom('accessToken').selectAll().execute()
  expect(JSON.stringify([section, events, rows])).not.toContain(token.slice(-20))
})

test('a token opens its own app only', async () => {
  const { portal, token, getStatus } = await createPortalWithToken()
  expect(await getStatus()).toBe(200)
  for (const url of [METRICS, WIKI, `${GIT}admin`]) expect(await getStatus(url)).toBe(401)
  expect(await getStatus(`${GIT}ADMIN`)).toBe(403)
  expect((await portal.browser().get('api/account', { authorization: `Bearer ${token}` })).status).toBe(401)
})

test('Git is asked for credentials, and a browser is not', async () => {
  const { portal } = await createPortalWithToken()
  const getChallenge = async (url, headers) =>
    (await requestGate(portal, url, headers)).headers.get('www-authenticate')
  expect(await getChallenge(GIT, { 'user-agent': 'git/2.39' })).toMatch(/^Basic /)
  expect(await getChallenge(GIT, { authorization: 'Bearer foyer_pat_wrong' })).toMatch(/^Basic /)
  expect(await getChallenge(GIT, { 'user-agent': 'Mozilla/5.0' })).toBeNull()
  expect(await getChallenge(WIKI, { 'user-agent': 'git/2.39' })).toBeNull()
})

test.each([
  ['a sign-out', 200, ({ client }) => client.post('api/sign-out')],
  ['ending the other sessions', 200, ({ client }) => client.post('api/account/sessions/end')],
  ['enrolling TOTP', 200, ({ client }) => enrollAuthenticator(client)],
  ['its expiry', 401, () => shiftClock(30 * DAY_MS)],
  [
    'its revocation',
    401,
    async ({ client, getSection }) =>
      client.post('api/account/access-tokens/revoke', (await getSection()).tokens[0]),
  ],
  [
    'a revocation by another user',
    200,
    async ({ portal, getSection }) =>
      portal.admin.post('api/account/access-tokens/revoke', (await getSection()).tokens[0]),
  ],
  [
    'a password change',
    401,
    ({ client }) =>
      client.post('api/account/password', { current: PASSWORD, password: `${PASSWORD} at dusk` }),
  ],
  ['the loss of the group', 403, ({ portal, user }) => portal.act(user, 'groups', { groups: [] })],
  ['an admin ends the sessions', 401, ({ portal, user }) => portal.act(user, 'end-sessions')],
  [
    'disabling and enabling',
    401,
    async ({ portal, user }) => (await portal.act(user, 'disable')) && portal.act(user, 'enable'),
  ],
  ['deleting the user', 401, ({ portal, user }) => portal.act(user, 'delete')],
])('after %s, a token gets %i', async (_, expectedStatus, applyChange) => {
  const fixture = await createPortalWithToken()
  expect(await fixture.getStatus()).toBe(200)
  await applyChange(fixture)
  expect(await fixture.getStatus()).toBe(expectedStatus)
})

test.each([
  ['accessTokens is removed', config.replace('accessTokens: true, groups', 'groups')],
  ['the MFA policy covers its user', `${config}\nsecondFactor: { required: [dev] }`],
])('a token is denied once %s', async (_, newConfig) => {
  const { portal, getStatus } = await createPortalWithToken()
  const { baseDirectory } = await createTestPortal({ config: newConfig })
  const env = { FOYER_CONFIG: `${baseDirectory}/foyer.yaml` }
  expect(await getStatus(GIT, await createTestPortal({ baseDirectory: portal.baseDirectory, env }))).toBe(401)
})

test('creating a token needs access to an app that accepts them, valid fields and a recent sign-in', async () => {
  const { portal, client } = await createPortalWithToken()
  expect(await getOutcome(postAccessToken(client, WIKI))).toBe('forbidden')
  expect(await getOutcome(postAccessToken(portal.admin, GIT))).toBe('forbidden')
  for (const fields of [{ name: ' ' }, { name: 'a\0' }, { lifetimeDays: 0 }, { lifetimeDays: 366 }])
    expect(await getOutcome(postAccessToken(client, GIT, fields))).toBe('bad-request')

  expect(await getOutcome(postAccessToken(client, VAULT))).toBe('second-factor-required')
  await enrollAuthenticator(client)
  const authorization = `Bearer ${await createAccessToken(client, VAULT)}`
  expect(await getGateStatus(portal, VAULT, { authorization })).toBe(200)

  shiftClock(11 * 60_000)
  expect(await getOutcome(postAccessToken(client, GIT))).toBe('stale-session')
})

test('concurrent requests cannot exceed the limit of tokens', async () => {
  const { client, getSection } = await createPortalWithToken()
  const outcomes = await Promise.all(
    Array.from({ length: MAX_ACCESS_TOKENS_PER_USER }, () => getOutcome(postAccessToken(client, GIT))),
  )
  expect(outcomes.filter(Boolean)).toEqual(['too-many-tokens'])
  expect((await getSection()).tokens).toHaveLength(MAX_ACCESS_TOKENS_PER_USER)
})
