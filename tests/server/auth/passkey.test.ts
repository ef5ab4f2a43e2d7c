import { expect, test } from 'vitest'
import { enrollAuthenticator } from '../support/authenticator.ts'
import { shiftClock } from '../support/clock.ts'
import { ANN, createTestPortal, getOutcome, readJson } from '../support/harness.ts'
import { createPasskeyAuthenticator } from '../support/passkey-authenticator.ts'

const getSignInOptions = (browser) => readJson(browser.post('api/sign-in/passkey/options'))
const getRegistrationOptions = (browser) => readJson(browser.post('api/account/passkeys/options'))
const submitAssertion = (browser, response) => getOutcome(browser.post('api/sign-in/passkey', { response }))
const submitAttestation = async (browser, response) =>
  (await browser.post('api/account/passkeys/add', { response, name: 'Key' })).status
const listPasskeys = async (browser) => (await readJson(browser.get('api/account'))).passkeys

async function createSignedInUser() {
  const portal = await createTestPortal({ config: 'passkeys: true\nsecondFactor: { required: [it] }' })
  await portal.addUser()
  const owner = portal.browser()
  await owner.signIn()
  return { portal, owner, passkey: createPasskeyAuthenticator(portal.url) }
}

async function createUserWithPasskey() {
  const fixture = await createSignedInUser()
  expect((await fixture.passkey.register(fixture.owner)).status).toBe(204)
  return fixture
}

test('a passkey signs in without a code, and satisfies the MFA policy', async () => {
  const { portal, owner, passkey } = await createUserWithPasskey()
  await enrollAuthenticator(owner)
  const browser = portal.browser()
  expect(await getOutcome(passkey.signIn(browser))).toBe('signed-in')
  await portal.db.updateTable('user').set({ groups: '["it"]' }).execute()
  expect(await browser.user()).toMatchObject(ANN)
})

test.each([
  ['without user verification', { userVerified: false }],
  ['for another origin', { origin: 'http://localhost:1' }],
])('rejects a registration and an assertion %s', async (_, overrides) => {
  const { portal, owner, passkey } = await createUserWithPasskey()
  expect(await getOutcome(createPasskeyAuthenticator(portal.url).register(owner, overrides))).toBe(
    'passkey-failed',
  )
  expect(await getOutcome(passkey.signIn(portal.browser(), overrides))).toBe('passkey-failed')
})

test('rejects an invalid signature and a signature counter that did not increase, and audits the causes', async () => {
  const { portal, passkey } = await createUserWithPasskey()
  const browser = portal.browser()
  const assertion = createPasskeyAuthenticator(portal.url).createAssertion(await getSignInOptions(browser), {
    counter: 9,
  })
  const id = passkey.credentialId
  expect(await submitAssertion(browser, { ...assertion, id, rawId: id })).toBe('passkey-failed')
  expect(await getOutcome(passkey.signIn(browser, { counter: 5 }))).toBe('signed-in')
  expect(await getOutcome(passkey.signIn(browser, { counter: 5 }))).toBe('passkey-failed')

  const failures = portal.db
    .selectFrom('audit')
    .select(['subject', 'detail'])
    .where('event', '=', 'sign-in-failed')
  expect(await failures.orderBy('id').execute()).toEqual([
    { subject: ANN.email, detail: 'passkey: invalid-signature' },
    { subject: ANN.email, detail: expect.stringMatching(/^passkey: invalid-assertion .*counter/) },
  ])
})

test('a challenge works once, in its own browser, for five minutes, and does not cancel that of another tab', async () => {
  const { portal, passkey } = await createUserWithPasskey()
  const [browser, other] = [portal.browser(), portal.browser()]
  const [firstOptions, secondOptions] = [await getSignInOptions(browser), await getSignInOptions(browser)]
  await getSignInOptions(other)
  expect(await submitAssertion(other, passkey.createAssertion(firstOptions))).toBe('passkey-failed')
  expect(await submitAssertion(browser, passkey.createAssertion(firstOptions))).toBe('signed-in')
  expect(await submitAssertion(browser, passkey.createAssertion(firstOptions))).toBe('passkey-failed')
  shiftClock(5.1 * 60_000)
  expect(await submitAssertion(browser, passkey.createAssertion(secondOptions))).toBe('passkey-failed')
})

test("rejects a disabled user's passkey", async () => {
  const { portal, passkey } = await createUserWithPasskey()
  await portal.db.updateTable('user').set({ disabled: true }).execute()
  expect(await getOutcome(passkey.signIn(portal.browser()))).toBe('not-allowed')
})

test('a double click registers one passkey, and repeating its request succeeds', async () => {
  const { portal, owner, passkey } = await createSignedInUser()
  const supersededOptions = await getRegistrationOptions(owner)
  const options = await getRegistrationOptions(owner)
  const superseded = createPasskeyAuthenticator(portal.url).createAttestation(supersededOptions)
  expect(await submitAttestation(owner, superseded)).toBe(400)

  const attestation = passkey.createAttestation(options)
  expect(await Promise.all([1, 2].map(() => submitAttestation(owner, attestation)))).toEqual([204, 204])
  expect(await submitAttestation(owner, attestation)).toBe(204)
  expect(await listPasskeys(owner)).toHaveLength(1)
  expect((await getRegistrationOptions(owner)).excludeCredentials).toMatchObject([
    { id: passkey.credentialId },
  ])
})

test('rejects a credential that another user has registered', async () => {
  const { portal, passkey } = await createUserWithPasskey()
  await portal.addUser({ email: 'bob@example.com', username: 'bob' })
  const browser = portal.browser()
  await browser.signIn('bob')
  expect(await getOutcome(passkey.register(browser))).toBe('passkey-failed')
})

test('names a passkey after a known authenticator, and allows 20 per user', async () => {
  const { portal, owner } = await createSignedInUser()
  const aaguid = 'bada5566-a7aa-401f-bd96-45619a55120d'
  for (let count = 0; count < 20; count++)
    await createPasskeyAuthenticator(portal.url, { aaguid }).register(owner)
  expect((await listPasskeys(owner)).map(({ name }) => name)).toEqual(Array(20).fill('1Password'))
  expect(await getOutcome(owner.post('api/account/passkeys/options'))).toBe('too-many-passkeys')
})
