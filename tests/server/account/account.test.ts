import { expect, test } from 'vitest'
import { ANN, getOutcome, PASSWORD, createTestPortal } from '../support/harness.ts'

const NEW_PASSWORD = 'two otters share a stone'

async function createSignedInClients(options) {
  const portal = await createTestPortal(options)
  await portal.addUser()
  const [browser, other] = [
    portal.browser(),
    portal.browser({ address: '192.0.2.7', headers: { 'user-agent': 'Phone' } }),
  ]
  await browser.signIn()
  await other.signIn()
  const getOverview = async () => (await browser.get('api/account')).json()
  return { portal, browser, other, getOverview }
}

test('a password change requires the current password, revokes all sessions and issues a new one', async () => {
  const { portal, browser, other } = await createSignedInClients()
  const changePassword = (current, password) =>
    getOutcome(browser.post('api/account/password', { current, password }))
  expect(await changePassword('wrong', NEW_PASSWORD)).toBe('wrong-credentials')
  expect(await changePassword(PASSWORD, 'short')).toBe('password-too-short')
  const oldCookie = browser.cookieHeader()
  expect(await changePassword(PASSWORD, NEW_PASSWORD)).toBe('signed-in')

  expect(await browser.user()).not.toBeNull()
  expect(await other.user()).toBeNull()
  expect(await portal.findSession(oldCookie)).toBeUndefined()
  expect(await getOutcome(other.signIn())).toBe('wrong-credentials')
  expect(await getOutcome(other.signIn(ANN.email, NEW_PASSWORD))).toBe('signed-in')
})

test('every credential change requires a sign-in within 10 minutes', async () => {
  const { portal, browser } = await createSignedInClients({ config: 'passkeys: true' })
  await portal.db
    .updateTable('session')
    .set({ authenticatedAt: new Date(Date.now() - 10.1 * 60_000) })
    .execute()
  const paths = [
    'password',
    ...['start', 'confirm', 'remove', 'recovery-codes'].map((path) => `second-factor/${path}`),
    ...['options', 'add', 'remove'].map((path) => `passkeys/${path}`),
  ]
  for (const path of paths)
    expect([path, await getOutcome(browser.post(`api/account/${path}`))]).toEqual([path, 'stale-session'])
  await browser.signIn()
  expect((await browser.post('api/account/passkeys/options')).status).toBe(200)
})

test("lists the current session first, and revokes only the user's own sessions", async () => {
  const { portal, browser, other, getOverview } = await createSignedInClients()
  await portal.addUser({ email: 'bob@example.com', username: 'bob' })
  const bobClient = portal.browser()
  await bobClient.signIn('bob')
  const { sessions } = await getOverview()
  expect(sessions).toMatchObject([
    { current: true },
    { current: false, userAgent: 'Phone', ipAddress: '192.0.2.7' },
  ])

  await bobClient.post('api/account/sessions/end', { id: sessions[1].id })
  expect(await other.user()).not.toBeNull()
  await browser.post('api/account/sessions/end', { id: sessions[1].id })
  expect(await other.user()).toBeNull()

  await other.signIn()
  await browser.post('api/account/sessions/end')
  expect(await other.user()).toBeNull()
  expect([await browser.user(), await bobClient.user()]).not.toContain(null)
})

test("cannot rename or remove another user's passkey", async () => {
  const { portal, browser } = await createSignedInClients({ config: 'passkeys: true' })
  const { id: userId } = await portal.addUser({ email: 'bob@example.com', username: 'bob' })
  const key = { publicKey: 'k', credentialId: 'c', counter: 0 }
  await portal.db
    .insertInto('passkey')
    .values({ ...key, id: 'bobs', userId, name: 'Key', createdAt: new Date() })
    .execute()
  for (const action of ['rename', 'remove'])
    await browser.post(`api/account/passkeys/${action}`, { id: 'bobs', name: 'Mine' })
  expect(await portal.db.selectFrom('passkey').select('name').execute()).toEqual([{ name: 'Key' }])
})

test('passkeys are off by default, and an unknown passkey is rejected', async () => {
  const { browser, getOverview } = await createSignedInClients()
  expect((await browser.post('api/sign-in/passkey/options')).status).toBe(404)
  expect(await getOverview()).not.toHaveProperty('passkeys')

  const visitor = (await createTestPortal({ config: 'passkeys: true' })).browser()
  await visitor.post('api/sign-in/passkey/options')
  const response = { id: 'made-up', response: { clientDataJSON: 'e30' } }
  expect(await getOutcome(visitor.post('api/sign-in/passkey', { response }))).toBe('passkey-failed')
})

test('audits sign-ins with their method, failures, revocations and sign-outs', async () => {
  const { portal, browser } = await createSignedInClients()
  await browser.signIn(ANN.username, 'wrong')
  await browser.post('api/account/sessions/end')
  await browser.post('api/sign-out')
  const entries = await portal.db.selectFrom('audit').select(['event', 'subject', 'detail']).execute()
  expect(entries.map((entry) => Object.values(entry).join(' ').trim()).sort()).toEqual([
    'sessions-ended ann@example.com 1',
    'sign-in ann@example.com password',
    'sign-in ann@example.com password',
    'sign-in-failed ann@example.com password: wrong-credentials',
    'sign-out ann@example.com',
  ])
})

test('a session that the MFA policy has suspended cannot change the password', async () => {
  const { portal, browser } = await createSignedInClients({ config: 'secondFactor: { required: [it] }' })
  await portal.db.updateTable('user').set({ groups: '["it"]' }).execute()
  const response = browser.post('api/account/password', { current: PASSWORD, password: NEW_PASSWORD })
  expect(await getOutcome(response)).toBe('signed-out')
})

test('rejects a request from a tab that shows another user than the session has', async () => {
  const { portal, browser } = await createSignedInClients()
  const headers = { 'Foyer-User': (await browser.user()).id }
  expect((await browser.get('api/account', headers)).status).toBe(200)
  await portal.addUser({ email: 'bob@example.com', username: 'bob', admin: true })
  await browser.signIn('bob')
  for (const path of ['account/second-factor/start', 'account/sessions/end', 'admin/users']) {
    const response = await browser.post(`api/${path}`, {}, headers)
    expect([path, response.status, await getOutcome(response)]).toEqual([path, 409, 'session-changed'])
  }
})
