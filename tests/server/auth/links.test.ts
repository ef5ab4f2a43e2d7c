import { expect, onTestFinished, test, vi } from 'vitest'
import { issueLink } from '../../../src/server/auth/links/links.ts'
import { enrollAuthenticator } from '../support/authenticator.ts'
import { shiftClock } from '../support/clock.ts'
import { createPasskeyAuthenticator } from '../support/passkey-authenticator.ts'
import { startSilentSmtp, startSmtp } from '../support/smtp.ts'
import { createAdminPortal, readJson } from '../support/admin-harness.ts'
import { ANN, getOutcome } from '../support/harness.ts'

const NEW_PASSWORD = 'nine otters under the bridge'
const waitUntil = (check) => vi.waitFor(check, { timeout: 20_000 })
const getToken = ({ url }) => new URL(url).hash.slice(1)

async function createMailPortal({ config = '', startServer = startSmtp, mailConfig } = {}) {
  const smtp = await startServer()
  onTestFinished(smtp.stop)
  const portal = await createAdminPortal({ config: smtp.getConfig(mailConfig) + config })
  const ann = await portal.addUser()
  return {
    ...portal,
    smtp,
    ann,
    requestReset: (name, language) => portal.browser().post('api/links/request', { name, language }),
    redeemLink: (token, browser = portal.browser()) =>
      browser.post('api/links/password', { token, password: NEW_PASSWORD }),
    issueToken: async (user = ann, hours = 1) => getToken(await issueLink(portal, user, hours)),
  }
}

test('a reset revokes sessions, pending sign-ins and other links, and MFA still applies', async () => {
  const portal = await createMailPortal()
  const [signedIn, pending, fresh] = [1, 2, 3].map(() => portal.browser())
  await signedIn.signIn()
  const { authenticator } = await enrollAuthenticator(signedIn)
  expect(await getOutcome(pending.signIn())).toBe('step')
  expect(await signedIn.user()).not.toBeNull()
  const [used, other] = [await portal.issueToken(), await portal.issueToken()]

  expect((await portal.redeemLink(used, fresh)).status).toBe(204)
  expect([await signedIn.user(), await fresh.user()]).toEqual([null, null])
  expect(await getOutcome(pending.post('api/sign-in/code', { code: await authenticator.next() }))).toBe(
    'step-expired',
  )
  expect(await getOutcome(portal.redeemLink(other))).toBe('link-expired')
  expect(await getOutcome(fresh.signIn())).toBe('wrong-credentials')
  expect(await getOutcome(fresh.signIn(ANN.email, NEW_PASSWORD))).toBe('step')
})

test('a token is stored hashed, survives a lookup, and works for one of two concurrent requests', async () => {
  const portal = await createMailPortal()
  const token = await portal.issueToken()
  expect(JSON.stringify(await portal.db.selectFrom('link').selectAll().execute())).not.toContain(token)
  expect(await readJson(portal.browser().post('api/links/owner', { token }))).toEqual({
    email: ANN.email,
    invited: false,
    passkeys: [],
  })
  const responses = await Promise.all([portal.redeemLink(token), portal.redeemLink(token)])
  expect(responses.map(({ status }) => status).sort()).toEqual([204, 410])
  expect(await getOutcome(portal.redeemLink(await portal.issueToken(portal.ann, -1)))).toBe('link-expired')
})

test('a throttled user can sign in from the browser that reset the password', async () => {
  const portal = await createMailPortal()
  const browser = portal.browser()
  for (let guess = 0; guess < 10; guess++) await browser.signIn(ANN.email, 'wrong')
  expect(await getOutcome(browser.signIn())).toBe('throttled')
  await portal.redeemLink(await portal.issueToken(), browser)
  expect(await getOutcome(browser.signIn(ANN.email, NEW_PASSWORD))).toBe('signed-in')
})

test('directory and SSO users get the usual response, but no link', async () => {
  const portal = await createMailPortal()
  const externalUsers = []
  for (const [username, source] of [
    ['dir', 'directory'],
    ['sso', 'sso:idp'],
  ])
    externalUsers.push(
      await portal.addUser({ email: `${username}@example.com`, username, source, password: null }),
    )
  for (const name of ['dir', 'sso', 'nobody', 'nul\0', ' Ann@Example.com ']) {
    const response = await portal.requestReset(name)
    expect([response.status, await response.text()]).toEqual([204, ''])
  }
  await waitUntil(async () =>
    expect([(await portal.events({ event: 'reset-requested' })).length, portal.smtp.mails.length]).toEqual([
      3, 1,
    ]),
  )
  expect(await portal.db.selectFrom('link').select('userId').execute()).toEqual([{ userId: portal.ann.id }])
  for (const user of externalUsers) {
    expect(await getOutcome(portal.act(user, 'link'))).toBe('managed-elsewhere')
    expect(await getOutcome(portal.redeemLink(await portal.issueToken(user)))).toBe('link-expired')
  }
})

test('responds before the email is sent', async () => {
  const portal = await createMailPortal({ startServer: startSilentSmtp })
  expect((await portal.requestReset(ANN.email)).status).toBe(204)
  expect(portal.smtp.sockets).toEqual([])
  await waitUntil(() => expect(portal.smtp.sockets).toHaveLength(1))
  portal.smtp.stop()
  await waitUntil(async () => expect(await portal.events({ event: 'mail-failed' })).toHaveLength(1))
})

test('limits requests equally for any name, and to three emails per user', async () => {
  const portal = await createMailPortal()
  for (const name of [ANN.email, ANN.username, 'nobody']) {
    const statuses = []
    for (let attempt = 0; attempt < 4; attempt++) statuses.push((await portal.requestReset(name)).status)
    expect(statuses).toEqual([204, 204, 204, 429])
  }
  // Wait out the maximum delay of the earlier requests, so that root's email is the last.
  await new Promise((resolve) => setTimeout(resolve, 250))
  await portal.requestReset('root')
  await waitUntil(() =>
    expect(portal.smtp.mails.flatMap(({ to }) => to).sort()).toEqual([
      ANN.email,
      ANN.email,
      ANN.email,
      'root@example.com',
    ]),
  )
})

test('localizes the email and escapes names in it', async () => {
  const portal = await createMailPortal({ config: 'brand: { name: "</script><b>A&B" }' })
  await portal.admin.post('api/admin/users', { name: '<i>"Bo", x@example.net', email: 'bo@example.com' })
  await portal.requestReset(ANN.email, 'zh')
  await waitUntil(() => expect(portal.smtp.mails).toHaveLength(2))
  const [invitation, reset] = portal.smtp.mails
  expect(invitation.to).toEqual(['bo@example.com'])
  expect(invitation.text).toMatch(/account at <\/script><b>A&B.*within 7 days/s)
  expect(invitation.html).toContain('&lt;/script&gt;&lt;b&gt;A&amp;B')
  expect(invitation.html).not.toMatch(/<[bi]>/)
  expect(reset.text).toMatch(/重置.*1\s?小时/s)
  expect((await portal.redeemLink(reset.token)).status).toBe(204)
})

test('by default sends no email to a server without TLS', async () => {
  const portal = await createMailPortal({ mailConfig: '' })
  expect(await readJson(portal.act(portal.ann, 'link'))).toMatchObject({ mail: 'failed' })
  expect(portal.smtp.mails).toEqual([])
})

test('a reset removes passkeys, except those that the user keeps', async () => {
  const portal = await createMailPortal({ config: 'passkeys: true' })
  const browser = portal.browser()
  await browser.signIn()
  const [ownKey, attackerKey] = [1, 2].map(() => createPasskeyAuthenticator(portal.url))
  await ownKey.register(browser)
  const token = await portal.issueToken()
  const { passkeys } = await readJson(browser.post('api/links/owner', { token }))
  expect(passkeys).toEqual([{ id: expect.any(String), name: 'Key', createdAt: expect.any(String) }])
  await attackerKey.register(browser)

  await browser.post('api/links/password', { token, password: NEW_PASSWORD, keepPasskeys: [passkeys[0].id] })
  expect(await getOutcome(attackerKey.signIn(portal.browser()))).toBe('passkey-failed')
  expect(await getOutcome(ownKey.signIn(portal.browser()))).toBe('signed-in')

  await portal.redeemLink(await portal.issueToken())
  expect(await getOutcome(ownKey.signIn(portal.browser()))).toBe('passkey-failed')
  expect(await portal.events({ event: 'passkey-removed' })).toHaveLength(2)
})

test('rejects a link that was issued while the clock was 8 hours ahead', async () => {
  const portal = await createMailPortal()
  shiftClock(8 * 3_600_000)
  const token = await portal.issueToken()
  shiftClock(-8 * 3_600_000)
  expect(await getOutcome(portal.redeemLink(token))).toBe('link-expired')
})
