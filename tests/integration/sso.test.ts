import { expect, onTestFinished, test } from 'vitest'
import { findAuditEvents } from '../../src/server/audit/repository.ts'
import { createSsoChecks } from '../../src/server/auth/sso/service.ts'
import { createTestPortal, getOutcome, PASSWORD } from '../server/support/harness.ts'
import { startProvider, visitProvider } from './support/oidc-provider.ts'

const OLGA = {
  id: expect.any(String),
  name: 'Ольга',
  email: 'olga@example.com',
  groups: ['finance', 'staff'],
  admin: false,
}

/** Starts oidc-provider and an in-process portal. `overrides` are keys of the `sso` entry, or a function to them. */
async function createSsoPortal(overrides, extraConfig, providerOptions) {
  const provider = await startProvider()
  onTestFinished(provider.stop)
  const portal = await createTestPortal(
    provider.getPortalOptions(typeof overrides === 'function' ? overrides(provider) : overrides, extraConfig),
  )
  provider.registerPortal(portal.url.href.slice(0, -1), providerOptions)

  const beginSignIn = (browser, query) => browser.post('api/sign-in/sso', { provider: 'acme', query })
  const getCallbackUrl = async (browser, account, query) =>
    visitProvider((await (await beginSignIn(browser, query)).json()).url, account)
  /** Returns the failure code that the form receives, or else the signed-in user. */
  async function finishSignIn(browser, callbackUrl) {
    await browser.get(callbackUrl)
    return browser.cookies.get('foyer.provider-failure')?.split('=')[1] ?? browser.user()
  }
  const signIn = async (account, browser = portal.browser()) =>
    finishSignIn(browser, await getCallbackUrl(browser, account))
  return { provider, portal, beginSignIn, getCallbackUrl, finishSignIn, signIn }
}

test.each([
  ['the userinfo endpoint', {}],
  ['the ID token', { conformIdTokenClaims: false, features: { userinfo: { enabled: false } } }],
])('creates and updates a user from claims in %s, and stores no token', async (_source, providerOptions) => {
  const { provider, portal, signIn } = await createSsoPortal(
    {},
    'url: http://localhost:3000/auth',
    providerOptions,
  )
  expect(await signIn('olga')).toEqual(OLGA)
  Object.assign(provider.accounts.olga, { email: 'o@example.com', groups: 'sales' })
  expect(await signIn('olga')).toEqual({ ...OLGA, email: 'o@example.com', groups: ['sales'] })
  await createSsoChecks(portal)[0].run()
  // Stored accounts depend on this format of source and subject.
  expect(await portal.db.selectFrom('credential').selectAll().execute()).toEqual([
    {
      userId: expect.any(String),
      source: 'sso:acme',
      subject: `${provider.issuer} olga`,
      passwordHash: null,
      passwordStamp: null,
      updatedAt: expect.anything(),
    },
  ])
})

test('never links to a local account by email, at the first sign-in or after a rename', async () => {
  const { provider, portal, signIn } = await createSsoPortal()
  await portal.addUser({ email: 'guest@elsewhere.test', admin: true })
  expect(await signIn('guest')).toBe('account-exists')
  await signIn('olga')
  provider.accounts.olga.email = 'guest@elsewhere.test'
  expect(await signIn('olga')).toEqual(OLGA)
})

test.each([
  [{ domains: ['Example.com'] }, {}, true],
  [{ domains: ['example.com'] }, { email: 'olga@notexample.com' }, false],
  [{ domains: ['example.com'] }, { email_verified: undefined }, false],
  [{ groups: ['finance', 'legal'] }, {}, true],
  [{ groups: ['legal'] }, {}, false],
  [{ domains: ['example.com'], groups: ['legal'] }, {}, false],
  [{ claims: { hd: 'example.com' } }, { hd: 'example.com' }, true],
  [{ claims: { hd: 'example.com' } }, {}, false],
  ['everyone', { email_verified: undefined }, false],
  ['everyone', { email_verified: false }, false],
  ['everyone', { email: undefined }, false],
])('allow: %j with claims %j admits the user: %s', async (allow, claims, isAdmitted) => {
  const { provider, portal, signIn } = await createSsoPortal({ allow })
  Object.assign(provider.accounts.olga, claims)
  expect(await signIn('olga')).toEqual(isAdmitted ? OLGA : 'not-allowed')
  expect(await portal.db.selectFrom('user').select('id').execute()).toHaveLength(Number(isAdmitted))
})

test('audits an email change under the old and the new email', async () => {
  const { provider, portal, signIn } = await createSsoPortal()
  await signIn('olga')
  provider.accounts.olga.email = 'o@example.com'
  await signIn('olga')
  for (const search of [OLGA.email, 'o@example.com'])
    expect((await findAuditEvents(portal.db, { search, event: 'user-renamed' })).items).toMatchObject([
      { detail: 'olga@example.com → o@example.com', actor: 'sso:acme' },
    ])
})

test('applies email_verified to the email claim only', async () => {
  const { provider, signIn } = await createSsoPortal({
    emailClaim: 'name',
    allow: { domains: ['example.com'] },
  })
  provider.accounts.guest.name = 'chief@example.com'
  expect(await signIn('guest')).toBe('not-allowed')
})

test('keeps the stored groups if the ID token has none and userinfo fails', async () => {
  const { provider, portal, signIn } = await createSsoPortal({}, '', { conformIdTokenClaims: false })
  const browser = portal.browser()
  await signIn('olga', browser)
  delete provider.accounts.olga.groups
  provider.breakPath('/me')
  expect(await signIn('olga')).toBe('provider-failed')
  expect(await browser.user()).toEqual(OLGA)
  provider.breakPath()
  expect(await signIn('olga')).toEqual({ ...OLGA, groups: [] })
})

test('keeps admin-assigned groups without groupsClaim, and rejects a disabled user', async () => {
  const { portal, signIn } = await createSsoPortal({ groupsClaim: undefined })
  await signIn('olga')
  await portal.db.updateTable('user').set({ groups: '["ours"]' }).execute()
  expect((await signIn('olga')).groups).toEqual(['ours'])
  await portal.db.updateTable('user').set({ disabled: true }).execute()
  expect(await signIn('olga')).toBe('not-allowed')
})

test('accepts a callback once, and only from the browser that began the sign-in', async () => {
  const { portal, beginSignIn, getCallbackUrl, finishSignIn } = await createSsoPortal()
  const [browser, otherBrowser] = [portal.browser(), portal.browser()]
  const callbackUrl = await getCallbackUrl(browser, 'olga')
  await beginSignIn(otherBrowser)
  expect(await finishSignIn(otherBrowser, callbackUrl)).toBe('provider-failed')
  expect(await otherBrowser.user()).toBeNull()
  expect(await finishSignIn(browser, callbackUrl)).toEqual(OLGA)
  expect(await finishSignIn(browser, callbackUrl)).toBe('provider-failed')
})

test('rejects an ID token with the nonce of another request', async () => {
  const { portal, beginSignIn, finishSignIn } = await createSsoPortal()
  const browser = portal.browser()
  const authorizationUrl = new URL((await (await beginSignIn(browser)).json()).url)
  authorizationUrl.searchParams.set('nonce', 'another')
  expect(await finishSignIn(browser, await visitProvider(authorizationUrl, 'olga'))).toBe('provider-failed')
})

test('returns each of two tabs to its own next, and never to another origin', async () => {
  const { portal, beginSignIn, getCallbackUrl } = await createSsoPortal()
  const browser = portal.browser()
  const queries = ['?next=/account?a=1&b=2', '?next=%2Fapps#part']
  const callbackUrls = []
  for (const query of queries) callbackUrls.push(await getCallbackUrl(browser, 'olga', query))
  for (const [index, callbackUrl] of callbackUrls.entries())
    expect((await browser.get(callbackUrl)).headers.get('location')).toBe(
      `${portal.url}login${queries[index]}`,
    )
  expect(await getOutcome(beginSignIn(browser, '://elsewhere.test'))).toBe('bad-request')
})

test('does not let an SSO user add a password, TOTP or passkey', async () => {
  const { portal, signIn } = await createSsoPortal({}, 'passkeys: true\nsecondFactor: { required: everyone }')
  const browser = portal.browser()
  expect(await signIn('olga', browser)).toEqual(OLGA)
  await portal.db.updateTable('session').set({ authenticatedAt: new Date() }).execute()
  for (const path of ['password', 'second-factor/start', 'passkeys/options'])
    expect(await getOutcome(browser.post(`api/account/${path}`, { current: '', password: PASSWORD }))).toBe(
      'forbidden',
    )
})

test('serves password sign-ins while the provider hangs', async () => {
  const { provider, portal, beginSignIn } = await createSsoPortal()
  provider.freeze()
  await portal.addUser()
  const pendingOutcome = getOutcome(beginSignIn(portal.browser()))
  expect(await getOutcome(portal.browser().signIn())).toBe('signed-in')
  expect(await pendingOutcome).toBe('provider-unavailable')
})

test('reports an issuer mismatch in the check, and a missing secret at startup', async () => {
  const { provider, portal } = await createSsoPortal(({ issuer }) => ({
    issuer: issuer.replace('127.0.0.1', 'localhost'),
  }))
  await expect(createSsoChecks(portal)[0].run()).rejects.toThrow(`issuer is ${provider.issuer}`)
  await expect(createTestPortal({ ...provider.getPortalOptions(), env: {} })).rejects.toThrow(
    'FOYER_SSO_ACME_SECRET',
  )
})

test.each([
  [undefined, 401],
  [['pwd'], 401],
  [['pwd', 'mfa'], 200],
])('after a sign-in with amr %j, an app with secondFactor responds with %i', async (amr, expectedStatus) => {
  const appUrl = 'http://localhost:1/'
  const { provider, portal, signIn } = await createSsoPortal(
    {},
    `apps: [{ name: Vault, url: "${appUrl}", secondFactor: true }]`,
  )
  provider.accounts.olga.amr = amr
  const browser = portal.browser()
  expect(await signIn('olga', browser)).toEqual(OLGA)
  expect((await browser.get('gate/auth-request', { 'x-original-url': appUrl })).status).toBe(expectedStatus)
})
