import { Hono } from 'hono'
import { Secret } from 'otpauth'
import { describe, expect, test } from 'vitest'
import { createUserService } from '../../../src/server/admin/user-service.ts'
import { storePassword } from '../../../src/server/auth/password/repository.ts'
import { completeSignIn } from '../../../src/server/auth/sign-in.ts'
import { createAuthenticator, enrollAuthenticator } from '../support/authenticator.ts'
import { shiftClock } from '../support/clock.ts'
import {
  ANN,
  createTestClient,
  createTestPortal,
  getOutcome,
  PASSWORD,
  readJson,
} from '../support/harness.ts'

const REQUIRED_FOR_EVERYONE = 'secondFactor: { required: everyone }'

const submitCode = (browser, code) => browser.post('api/sign-in/code', { code })
const startEnrollment = (browser) => readJson(browser.post('api/account/second-factor/start'))
const confirmEnrollment = async (browser, uri) =>
  browser.post('api/account/second-factor/confirm', { code: await createAuthenticator(uri).next() })

/** Creates a portal whose user is signed in at `first`. */
async function createSignedInUser(options) {
  const portal = await createTestPortal(options)
  const user = await portal.addUser()
  const first = portal.browser()
  await first.signIn()
  return { portal, user, first }
}

/** Like `createSignedInUser`, with TOTP enrolled. */
async function createEnrolledUser(options) {
  const { portal, user, first } = await createSignedInUser(options)

  /** Returns a new client that has passed the password and is at the code step. */
  async function beginSignIn(remember = true) {
    const browser = portal.browser()
    expect(await readJson(browser.signIn(ANN.email, PASSWORD, remember))).toEqual({
      kind: 'step',
      step: { type: 'code', recovery: true },
    })
    return browser
  }
  return { portal, user, first, beginSignIn, ...(await enrollAuthenticator(first)) }
}

test('creates no session until the code is verified', async () => {
  const { portal, authenticator, beginSignIn } = await createEnrolledUser()
  const browser = await beginSignIn()
  expect(await browser.user()).toBeNull()
  expect((await browser.get('api/account')).status).toBe(401)
  expect(await portal.db.selectFrom('session').select('id').execute()).toHaveLength(1)

  expect(await getOutcome(submitCode(browser, await authenticator.next()))).toBe('signed-in')
  expect(await browser.user()).toMatchObject({ email: ANN.email })
  expect(await portal.db.selectFrom('session').select('id').execute()).toHaveLength(2)
})

test.each([' Ann@Example.com ', 'ann-lee'])('requires the code for the name %j', async (name) => {
  const { portal } = await createEnrolledUser()
  expect(await getOutcome(portal.browser().signIn(name))).toBe('step')
})

test('requires the code after a link', async () => {
  const { portal, user } = await createEnrolledUser()
  const link = new Hono().post('/link', async (c) =>
    c.json(await completeSignIn(c, portal, user, { method: 'link', remember: true })),
  )
  expect(await getOutcome(createTestClient(link, portal).post('link'))).toBe('step')
})

test.each([
  ['pasted with a space', (code) => ` ${code.slice(0, 3)} ${code.slice(3)}\n`],
  ['in full-width digits', (code) => code.replace(/\d/g, (digit) => '０１２３４５６７８９'[digit])],
])('accepts a code %s', async (_, formatCode) => {
  const { authenticator, beginSignIn } = await createEnrolledUser()
  expect(await getOutcome(submitCode(await beginSignIn(), formatCode(await authenticator.next())))).toBe(
    'signed-in',
  )
})

test('accepts a code once, even from concurrent requests', async () => {
  const { authenticator, usedCode, beginSignIn } = await createEnrolledUser()
  const browsers = [await beginSignIn(), await beginSignIn()]
  expect(await getOutcome(submitCode(browsers[0], usedCode))).toBe('wrong-code')
  const code = await authenticator.next()
  const outcomes = await Promise.all(browsers.map((browser) => getOutcome(submitCode(browser, code))))
  expect(outcomes.sort()).toEqual(['signed-in', 'wrong-code'])
})

test('accepts a recovery code once in any format, and renewal invalidates the old codes', async () => {
  const { first, recoveryCodes, beginSignIn } = await createEnrolledUser()
  const [code, another] = recoveryCodes
  expect(new Set(recoveryCodes).size).toBe(10)
  expect(await getOutcome(submitCode(await beginSignIn(), code.toUpperCase().replace('-', ' ')))).toBe(
    'signed-in',
  )
  expect(await getOutcome(submitCode(await beginSignIn(), code))).toBe('wrong-code')
  expect((await readJson(first.get('api/account'))).secondFactor.recoveryCodesLeft).toBe(9)

  const renewed = await readJson(first.post('api/account/second-factor/recovery-codes'))
  expect(await getOutcome(submitCode(await beginSignIn(), another))).toBe('wrong-code')
  expect(await getOutcome(submitCode(await beginSignIn(), renewed.recoveryCodes[0]))).toBe('signed-in')
})

test('throttles the account after five wrong codes from any browsers', async () => {
  const { authenticator, beginSignIn } = await createEnrolledUser()
  for (const guess of ['000001', '', 'abcde-fghjk', '000002', '1'])
    expect(await getOutcome(submitCode(await beginSignIn(), guess))).toBe('wrong-code')
  const browser = await beginSignIn()
  expect(await getOutcome(submitCode(browser, await authenticator.next()))).toBe('throttled')
  expect(await browser.user()).toBeNull()
})

test.each([
  ['ten minutes', () => shiftClock(10.1 * 60_000)],
  ['a new password', ({ portal, user }) => storePassword(portal.db, user.id, 'another')],
  ['being disabled', ({ portal }) => portal.db.updateTable('user').set({ disabled: true }).execute()],
])('the code step expires after %s', async (_, change) => {
  const fixture = await createEnrolledUser()
  const browser = await fixture.beginSignIn()
  await change(fixture)
  expect(await getOutcome(submitCode(browser, await fixture.authenticator.next()))).toBe('step-expired')
})

test.each([true, false])('"keep me signed in" is still %s after the code', async (remember) => {
  const { authenticator, beginSignIn } = await createEnrolledUser()
  const response = await submitCode(await beginSignIn(remember), await authenticator.next())
  const cookie = response.headers.getSetCookie().findLast((line) => line.includes('session_token'))
  expect(cookie.includes('Max-Age')).toBe(remember)
})

test('reauthentication requires the code, and keeps the old session until then', async () => {
  const { first, authenticator } = await createEnrolledUser()
  expect(await getOutcome(first.signIn())).toBe('step')
  expect(await getOutcome(submitCode(first, '000000'))).toBe('wrong-code')
  const before = first.cookieHeader()
  expect(await first.user()).not.toBeNull()
  expect(await getOutcome(submitCode(first, await authenticator.next()))).toBe('signed-in')
  expect(await readJson(first.get('api/session', { cookie: before }))).toEqual({ user: null })
})

test('stores the key and recovery codes encrypted, and sends no session token in a body', async () => {
  const { portal, uri, authenticator, recoveryCodes, beginSignIn } = await createEnrolledUser()
  const browser = await beginSignIn()
  const responseBodies =
    (await (await submitCode(browser, await authenticator.next())).text()) +
    (await (await browser.get('api/account')).text())
  for (const { token } of await portal.db.selectFrom('session').select('token').execute())
    expect(responseBodies).not.toContain(token)
  const { encryptedSecret, encryptedRecoveryCodes } = await portal.db
    .selectFrom('totp')
    .selectAll()
    .executeTakeFirst()
  expect(encryptedSecret).not.toContain(
    Secret.fromBase32(new URL(uri).searchParams.get('secret')).hex.toLowerCase(),
  )
  expect(Buffer.from(encryptedRecoveryCodes, 'hex').toString()).not.toContain(recoveryCodes[0])
})

test('stores only the hash of the MFA challenge token', async () => {
  const { portal, beginSignIn } = await createEnrolledUser()
  const [, token] = /mfa=([\w-]+)/.exec((await beginSignIn()).cookieHeader())
  expect(JSON.stringify(await portal.db.selectFrom('challenge').selectAll().execute())).not.toContain(token)
})

test('an enrolled key cannot be replaced, but can be removed or reset', async () => {
  const { portal, first, user } = await createEnrolledUser()
  expect((await first.post('api/account/second-factor/start')).status).toBe(409)
  await createUserService(portal).resetFactors(user.id)
  expect(await getOutcome(portal.browser().signIn())).toBe('signed-in')

  const second = await createEnrolledUser()
  expect((await second.first.post('api/account/second-factor/remove')).status).toBe(204)
  expect(await getOutcome(second.portal.browser().signIn())).toBe('signed-in')
})

test.each([
  ['everyone', [], 'step'],
  ['[everyone]', [], 'step'],
  ['[it, Everyone]', [], 'step'],
  ['[it,\u00a0finance]', ['finance'], 'step'],
  ['[finance]', ['Finance'], 'step'],
  ['[finance]', ['sales'], 'signed-in'],
])('with required: %s, a member of %j gets %s', async (required, groups, outcome) => {
  const portal = await createTestPortal({ config: `secondFactor: { required: ${required} }` })
  await portal.addUser({ groups })
  expect(await getOutcome(portal.browser().signIn())).toBe(outcome)
})

test('the policy forces enrollment at sign-in with a new key per browser, and forbids removal', async () => {
  const portal = await createTestPortal({
    config: 'secondFactor: { required: everyone }\nbrand: { name: "A: B" }',
  })
  await portal.addUser()
  const [early, browser] = [portal.browser(), portal.browser()]
  const earlyAuthenticator = createAuthenticator((await readJson(early.signIn())).step.uri)
  const { step } = await readJson(browser.signIn())
  expect(step).toEqual({
    type: 'enrol',
    uri: expect.stringMatching(/^otpauth:\/\/totp\/A%20B:ann%40example.com\?issuer=A%20B&secret=\w{32}&/),
    replacesKey: true,
  })
  expect(await browser.user()).toBeNull()
  expect(await getOutcome(submitCode(browser, await earlyAuthenticator.next()))).toBe('wrong-code')

  const outcome = await readJson(submitCode(browser, await createAuthenticator(step.uri).next()))
  expect([outcome.kind, outcome.recoveryCodes.length]).toEqual(['signed-in', 10])
  expect(await getOutcome(submitCode(early, await earlyAuthenticator.next()))).toBe('wrong-code')
  expect(await getOutcome(browser.post('api/account/second-factor/remove'))).toBe('forbidden')
  expect((await readJson(portal.browser().signIn())).step.type).toBe('code')
})

test('enrollment at sign-in revokes password-only sessions', async () => {
  const portal = await createTestPortal({ config: 'secondFactor: { required: [it] }' })
  await portal.addUser()
  const [earlier, browser] = [portal.browser(), portal.browser()]
  await earlier.signIn()
  await portal.db.updateTable('user').set({ groups: '["it"]' }).execute()
  const { step } = await readJson(browser.signIn())
  expect(await getOutcome(submitCode(browser, await createAuthenticator(step.uri).next()))).toBe('signed-in')
  await portal.db.updateTable('user').set({ groups: '[]' }).execute()
  expect(await earlier.user()).toBeNull()
})

test('accepts a recovery code once from concurrent requests, and two different ones both', async () => {
  const { recoveryCodes, beginSignIn } = await createEnrolledUser()
  const browsers = [await beginSignIn(), await beginSignIn(), await beginSignIn()]
  const outcomes = browsers.map((browser, index) => getOutcome(submitCode(browser, recoveryCodes[index % 2])))
  expect((await Promise.all(outcomes)).sort()).toEqual(['signed-in', 'signed-in', 'wrong-code'])
})

test('a reload resumes the code step, and signing out cancels it', async () => {
  const { authenticator, beginSignIn } = await createEnrolledUser()
  const browser = await beginSignIn()
  const cookie = browser.cookieHeader()
  expect(await readJson(browser.get('api/session'))).toEqual({
    user: null,
    step: { type: 'code', recovery: true },
  })
  await browser.post('api/sign-out')
  const response = browser.post('api/sign-in/code', { code: await authenticator.next() }, { cookie })
  expect(await getOutcome(response)).toBe('step-expired')
})

test('reports recovery codes as unsaved until the user confirms them', async () => {
  const { first } = await createEnrolledUser()
  const getUnsavedFlags = async () => [
    (await readJson(first.get('api/session'))).recoveryCodesUnsaved,
    (await readJson(first.get('api/account'))).secondFactor.recoveryCodesUnsaved,
  ]
  expect(await getUnsavedFlags()).toEqual([true, true])
  await first.post('api/account/second-factor/recovery-codes/saved')
  expect(await getUnsavedFlags()).toEqual([undefined, false])
  await first.post('api/account/second-factor/recovery-codes')
  expect(await getUnsavedFlags()).toEqual([true, true])
})

test('a factor reset lifts the lockout for wrong codes', async () => {
  const { portal, user, beginSignIn } = await createEnrolledUser()
  for (let attempt = 0; attempt < 5; attempt++) await submitCode(await beginSignIn(), 'wrong')
  await createUserService(portal).resetFactors(user.id)
  const browser = portal.browser()
  await browser.signIn()
  const { authenticator } = await enrollAuthenticator(browser)
  expect(await getOutcome(submitCode(await beginSignIn(), await authenticator.next()))).toBe('signed-in')
})

describe('a pending enrollment', () => {
  test('has one key after a double click, and a repeated confirmation reports that it is done', async () => {
    const { first } = await createSignedInUser()
    const [enrollment, duplicate] = await Promise.all([startEnrollment(first), startEnrollment(first)])
    expect(duplicate).toEqual({ uri: enrollment.uri })
    expect((await confirmEnrollment(first, enrollment.uri)).status).toBe(200)
    expect(await getOutcome(confirmEnrollment(first, enrollment.uri))).toBe('already-enrolled')
  })

  test('keeps its key after 11 minutes and a reauthentication', async () => {
    const { first } = await createSignedInUser()
    const { uri } = await startEnrollment(first)
    shiftClock(11 * 60_000)
    await first.signIn()
    expect(await startEnrollment(first)).toEqual({ uri })
    expect((await confirmEnrollment(first, uri)).status).toBe(200)
  })

  test('at sign-in keeps its key after a reload, a second sign-in and 11 minutes', async () => {
    const portal = await createTestPortal({ config: REQUIRED_FOR_EVERYONE })
    await portal.addUser()
    const browser = portal.browser()
    const { step } = await readJson(browser.signIn())
    expect((await readJson(browser.signIn())).step).toEqual(step)
    expect((await readJson(browser.get('api/session'))).step).toEqual(step)
    shiftClock(11 * 60_000)
    expect(await getOutcome(submitCode(browser, await createAuthenticator(step.uri).next()))).toBe(
      'signed-in',
    )
  })

  test('reports that another browser replaced the key, and codes of the old key cause no lockout', async () => {
    const { portal, first } = await createSignedInUser()
    const replaced = await startEnrollment(first)
    const browser = portal.browser()
    await browser.signIn()
    const { uri, replacesKey } = await startEnrollment(browser)
    expect(replacesKey).toBe(true)
    for (let attempt = 0; attempt < 6; attempt++)
      expect(await getOutcome(confirmEnrollment(browser, replaced.uri))).toBe('wrong-code')
    expect((await confirmEnrollment(browser, uri)).status).toBe(200)
  })
})

describe('the MFA policy on open sessions', () => {
  const GATE_CONFIG = 'url: http://localhost:3000\napps: [{ name: Wiki, url: "http://localhost:3000/wiki" }]'
  const REQUIRED_FOR_IT = { config: `${GATE_CONFIG}\nsecondFactor: { required: [it] }` }
  const joinGroup = ({ db }) => db.updateTable('user').set({ groups: '["it"]' }).execute()
  const getGateStatus = async (browser) =>
    (await browser.get('gate/auth-request', { 'x-original-url': 'http://localhost:3000/wiki' })).status

  test('suspends a password-only session, which resumes at the enrollment step', async () => {
    const { portal, first } = await createSignedInUser(REQUIRED_FOR_IT)
    expect(await getGateStatus(first)).toBe(200)
    await joinGroup(portal)
    expect([await getGateStatus(first), (await first.get('api/account')).status]).toEqual([401, 401])

    const { user, step } = await readJson(first.get('api/session'))
    expect([user, step.type]).toEqual([null, 'enrol'])
    expect(await getOutcome(submitCode(first, await createAuthenticator(step.uri).next()))).toBe('signed-in')
    expect(await getGateStatus(first)).toBe(200)
  })

  test('requires the password again if the session is not recent, so that a cookie alone cannot enroll', async () => {
    const { portal, first } = await createSignedInUser(REQUIRED_FOR_IT)
    shiftClock(11 * 60_000)
    await joinGroup(portal)
    expect(await readJson(first.get('api/session'))).toEqual({ user: null })
    expect((await readJson(first.signIn())).step.type).toBe('enrol')
  })

  test('keeps a session that has a second factor, also after a password change', async () => {
    const { portal, first } = await createEnrolledUser(REQUIRED_FOR_IT)
    await joinGroup(portal)
    await first.post('api/account/password', { current: PASSWORD, password: 'two otters share a stone' })
    expect(await getGateStatus(first)).toBe(200)
  })

  test('suspends a session whose second factor was removed', async () => {
    const { portal, first } = await createEnrolledUser(REQUIRED_FOR_IT)
    await first.post('api/account/second-factor/remove')
    await joinGroup(portal)
    expect(await getGateStatus(first)).toBe(401)
  })
})
