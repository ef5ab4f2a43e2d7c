import { decodeJwt } from 'jose'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { deleteExpiredRows } from '../../../src/server/cleanup.ts'
import { scheduleOidcJobs } from '../../../src/server/oidc-provider/index.ts'
import { reconcileAllUsers } from '../../../src/server/oidc-provider/reconcile.ts'
import { DAY_MS, MINUTE_MS } from '../../../src/server/runtime/clock.ts'
import { revokeUserSessions } from '../../../src/server/sessions/sessions.ts'
import { updateUser } from '../../../src/server/users/repository.ts'
import { enrollAuthenticator } from '../support/authenticator.ts'
import { shiftClock } from '../support/clock.ts'
import { readJson } from '../support/harness.ts'
import { createTestProvider, getLocation, ISSUER, toQuery } from './support.ts'

const OFFLINE = { scope: 'openid offline_access' }

/** Each way in which access ends, and whether an offline token outlives it. */
const ACCESS_ENDINGS = [
  ['sign-out', true, ({ browser }) => browser.post('api/sign-out')],
  ['revocation of all sessions', false, ({ portal, user }) => revokeUserSessions(portal.db, user.id)],
  ['disabling', false, ({ portal, user }) => updateUser(portal.db, user.id, { disabled: true })],
  ['loss of the group', false, ({ portal, user }) => updateUser(portal.db, user.id, { groups: [] })],
  ['deletion', false, ({ portal }) => portal.db.deleteFrom('user').execute()],
  [
    'revocation from another browser',
    false,
    async ({ portal, createBrowser }) => {
      const { id } = await portal.db.selectFrom('session').select('id').executeTakeFirst()
      const otherBrowser = createBrowser()
      await otherBrowser.signIn()
      await otherBrowser.post('api/account/sessions/end', { id })
    },
  ],
]

test.each(ACCESS_ENDINGS)(
  '%s ends codes and tokens, and sends one logout',
  async (_, keepsOffline, endAccess) => {
    const op = await createTestProvider()
    const second = await op.addInstance()
    const [tokens, offline, authorization] = [
      await op.obtainTokens(),
      await op.obtainTokens(OFFLINE),
      await op.authorize(OFFLINE),
    ]
    await second.runLogoutJob()
    expect(op.receiver.tokens).toEqual([])

    await endAccess(op)
    expect(await second.isAccepted(tokens.access_token)).toBe(false)
    expect((await second.postForm('introspect', { token: tokens.access_token })).active).toBe(false)
    expect((await second.refreshTokens(tokens.refresh_token)).error).toBe('invalid_grant')
    expect((await second.redeemCode(authorization)).error).toBe('invalid_grant')
    expect(await second.isAccepted(offline.access_token)).toBe(keepsOffline)

    await Promise.all([op.runLogoutJob(), second.runLogoutJob()])
    expect(op.receiver.tokens).toHaveLength(1)
    expect(await op.verifyJwt(op.receiver.tokens[0])).toMatchObject({
      sub: op.user.id,
      sid: decodeJwt(tokens.id_token).sid,
      events: { 'http://schemas.openid.net/event/backchannel-logout': {} },
    })
    expect((await second.refreshTokens(offline.refresh_token)).status).toBe(keepsOffline ? 200 : 400)
  },
)

test("loss of a group ends only that app's tokens, and they stay ended when it returns", async () => {
  const op = await createTestProvider()
  const [tokens, offline] = [await op.obtainTokens(), await op.obtainTokens(OFFLINE)]
  const otherApp = await op.obtainTokens({ client_id: 'spa' })
  await updateUser(op.portal.db, op.user.id, { groups: [] })
  await op.runLogoutJob()
  expect((await readJson(op.fetchUserinfo(otherApp.access_token))).groups).toEqual([])

  await updateUser(op.portal.db, op.user.id, { groups: ['staff'] })
  for (const { access_token } of [tokens, offline]) expect(await op.isAccepted(access_token)).toBe(false)
  expect(decodeJwt((await op.obtainTokens()).id_token).sid).not.toBe(decodeJwt(tokens.id_token).sid)
})

test('a group that requires MFA ends the tokens of a sign-in without it', async () => {
  const op = await createTestProvider({ config: 'secondFactor: { required: [finance] }' })
  const [tokens, offline] = [await op.obtainTokens(), await op.obtainTokens(OFFLINE)]
  await updateUser(op.portal.db, op.user.id, { groups: ['staff', 'finance'] })
  for (const { access_token } of [tokens, offline]) expect(await op.isAccepted(access_token)).toBe(false)
})

test("an app's secondFactor requires a step-up, and removing the factor ends its tokens", async () => {
  const op = await createTestProvider({
    config: `
  - name: Vault
    url: https://vault.example.org
    secondFactor: true
    oidc: { clientId: vault, public: true, redirectUris: [https://vault.example.org/callback] }`,
  })
  const parameters = { client_id: 'vault', redirect_uri: 'https://vault.example.org/callback' }
  const { page, result } = await op.authorize(parameters)
  expect(page).toBe(`${ISSUER}/step-up`)
  const { destination } = await readJson(op.browser.get(`api/destination?${toQuery(result)}`))
  expect(destination).toMatchObject({ name: 'Vault', access: 'second-factor' })
  expect((await op.authorize({ ...parameters, prompt: 'none' })).result.error).toBe('interaction_required')

  await enrollAuthenticator(op.browser)
  const tokens = await op.obtainTokens(parameters)
  expect(decodeJwt(tokens.id_token).amr).toEqual(['pwd', 'mfa'])
  await op.browser.post('api/account/second-factor/remove')
  expect(await op.isAccepted(tokens.access_token)).toBe(false)
})

test('an idle session sends its logout, and only its offline token lives on', async () => {
  const op = await createTestProvider()
  const [tokens, offline] = [await op.obtainTokens(), await op.obtainTokens(OFFLINE)]
  shiftClock(8 * DAY_MS)
  expect((await op.refreshTokens(tokens.refresh_token)).error).toBe('invalid_grant')
  await reconcileAllUsers(op.portal)
  await op.runLogoutJob()
  expect(op.receiver.tokens).toHaveLength(1)

  await deleteExpiredRows(op.portal.db)
  const refreshed = await op.refreshTokens(offline.refresh_token)
  expect(refreshed.status).toBe(200)
  shiftClock(31 * DAY_MS)
  expect((await op.refreshTokens(refreshed.refresh_token)).error).toBe('invalid_grant')
  await deleteExpiredRows(op.portal.db)
  for (const table of ['oidcGrant', 'oidcToken', 'oidcSession'])
    expect(await op.portal.db.selectFrom(table).selectAll().execute()).toEqual([])
})

test('retries a failed logout after a delay, from the job of a restarted instance', async () => {
  vi.spyOn(console, 'error').mockImplementation(() => {})
  const op = await createTestProvider()
  await op.obtainTokens()
  await op.browser.post('api/sign-out')
  op.receiver.status = 503
  await op.runLogoutJob()
  await op.runLogoutJob()
  expect(op.receiver.tokens).toHaveLength(1)

  op.receiver.status = 200
  shiftClock(MINUTE_MS)
  const { portal } = await op.addInstance()
  onTestFinished(scheduleOidcJobs(portal))
  const listQueue = () => portal.db.selectFrom('oidcSession').selectAll().execute()
  await expect.poll(listQueue, { timeout: 10_000 }).toEqual([])
  expect(op.receiver.tokens).toHaveLength(2)
})

test('the account page lists offline grants, and only their owner revokes them', async () => {
  const op = await createTestProvider()
  await op.obtainTokens()
  const offline = await op.obtainTokens(OFFLINE)
  const { grants } = await readJson(op.browser.get('api/account/offline-grants'))
  expect(grants).toMatchObject([{ appName: 'Wiki' }])

  const otherBrowser = op.createBrowser()
  await op.portal.addUser({ email: 'bob@example.com', username: 'bob' })
  await otherBrowser.signIn('bob@example.com')
  await otherBrowser.post('api/account/offline-grants/revoke', { id: grants[0].id })
  expect(await op.isAccepted(offline.access_token)).toBe(true)
  await op.browser.post('api/account/offline-grants/revoke', { id: grants[0].id })
  expect(await op.isAccepted(offline.access_token)).toBe(false)
})

describe('RP-initiated logout', () => {
  const RETURN = { post_logout_redirect_uri: 'https://wiki.example.org/bye', state: 'state-2' }
  const requestLogout = async ({ browser }, parameters) =>
    getLocation(await browser.get(`oidc/end-session?${toQuery(parameters)}`))

  test('signs out at once with an ID token of this session, even an expired one', async () => {
    const op = await createTestProvider()
    const { id_token: id_token_hint } = await op.obtainTokens()
    shiftClock(DAY_MS)
    const location = await requestLogout(op, { id_token_hint, ...RETURN })
    expect(location.href).toBe('https://wiki.example.org/bye?state=state-2')
    expect(await op.portal.db.selectFrom('session').select('id').execute()).toEqual([])
    await op.runLogoutJob()
    expect(op.receiver.tokens).toHaveLength(1)
  })

  test('requires confirmation without one', async () => {
    const op = await createTestProvider()
    const otherBrowser = op.createBrowser()
    await otherBrowser.signIn()
    const { id_token: id_token_hint } = await op.obtainTokens({}, otherBrowser)
    expect((await requestLogout(op, {})).pathname).toBe('/portal/sign-out')
    const location = await requestLogout(op, { id_token_hint, ...RETURN })
    expect(await op.browser.user()).not.toBeNull()

    await op.browser.post('api/sign-out')
    const response = await op.browser.get(location.searchParams.get('next'))
    expect(getLocation(response).href).toBe('https://wiki.example.org/bye?state=state-2')
    expect((await requestLogout(op, RETURN)).href).toBe(`${ISSUER}/signed-out`)
  })

  test('refuses an unregistered URI, an unknown client and a modified hint', async () => {
    const op = await createTestProvider()
    const { id_token: id_token_hint } = await op.obtainTokens()
    for (const [parameters, reason] of [
      [{ id_token_hint, post_logout_redirect_uri: 'https://other.example/' }, 'redirect-uri'],
      [{ id_token_hint, client_id: 'spa' }, 'invalid-request'],
      [{ id_token_hint: `${id_token_hint.slice(0, -8)}AAAAAAAA` }, 'invalid-request'],
      [{ client_id: 'unknown' }, 'unknown-client'],
    ])
      expect((await requestLogout(op, parameters)).href).toBe(`${ISSUER}/app-error?reason=${reason}`)
    expect(await op.browser.user()).not.toBeNull()
  })
})
