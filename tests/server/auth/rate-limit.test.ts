import { describe, expect, test, vi } from 'vitest'
import { runWithRateLimit } from '../../../src/server/auth/rate-limit.ts'
import { issueLink } from '../../../src/server/auth/links/links.ts'
import { findFreePort } from '../support/portal.ts'
import { shiftClock } from '../support/clock.ts'
import { ANN, getOutcome, PASSWORD, createTestPortal } from '../support/harness.ts'

// These tests count hundreds of guesses, so hashing uses the minimum cost.
vi.mock('@node-rs/argon2', async (original) => {
  const argon2 = await original()
  const minimumCost = { memoryCost: 8, timeCost: 1 }
  return {
    ...argon2,
    hash: (text) => argon2.hash(text, minimumCost),
    hashSync: (text) => argon2.hashSync(text, minimumCost),
  }
})

const runConcurrently = (count, action) =>
  Promise.all(Array.from({ length: count }, (_, index) => action(index)))
const countOutcomes = (outcomes) =>
  outcomes.reduce((counts, name) => ({ ...counts, [name]: (counts[name] ?? 0) + 1 }), {})

/** Each guess comes from another IP address. */
const sendWrongGuesses = (portal, count, name) =>
  runConcurrently(count, (index) =>
    getOutcome(portal.browser({ address: `198.51.100.${index}` }).signIn(name, 'wrong')),
  )

async function createPortalWithUser(options) {
  const portal = await createTestPortal(options)
  await portal.addUser()
  return portal
}

test.each([ANN.email, 'nobody@example.com'])('answers 10 of 40 concurrent guesses for %s', async (name) => {
  expect(countOutcomes(await sendWrongGuesses(await createPortalWithUser(), 40, name))).toEqual({
    'wrong-credentials': 10,
    throttled: 30,
  })
})

test('rejects a correct guess that was in progress when the limit was reached', async () => {
  const portal = await createTestPortal()
  const limits = [{ key: 'code', limit: 3 }]
  const correctGuess = runWithRateLimit(portal, limits, async () => {
    await runConcurrently(3, () => runWithRateLimit(portal, limits, async () => undefined))
    return 'right'
  })
  await expect(correctGuess).rejects.toMatchObject({ code: 'throttled' })
})

test('throttles the correct password on every instance until the window ends', async () => {
  const portal = await createPortalWithUser()
  await sendWrongGuesses(portal, 5, ANN.email)
  await sendWrongGuesses(portal, 5, ' Ann@Example.com ')

  const response = await (await createTestPortal({ baseDirectory: portal.baseDirectory })).browser().signIn()
  const { code, retryAfter } = await response.json()
  expect([response.status, code, response.headers.get('retry-after')]).toEqual([
    429,
    'throttled',
    `${retryAfter}`,
  ])
  expect(retryAfter).toBeGreaterThan(800)

  shiftClock(retryAfter * 1000)
  expect(countOutcomes(await sendWrongGuesses(portal, 9, ANN.email))).toEqual({ 'wrong-credentials': 9 })
  expect(await getOutcome(portal.browser().signIn())).toBe('signed-in')
})

test('email and username share a counter without revealing it', async () => {
  const portal = await createPortalWithUser()
  await sendWrongGuesses(portal, 10, ANN.email)
  expect(await getOutcome(portal.browser().signIn(ANN.username))).toBe('wrong-credentials')
  expect(await getOutcome(portal.browser().signIn('nobody'))).toBe('wrong-credentials')
  expect(countOutcomes(await sendWrongGuesses(portal, 12, ANN.username))).toEqual(
    countOutcomes(await sendWrongGuesses(portal, 12, 'nobody')),
  )
})

test('a known device is exempt from the account limit and has its own', async () => {
  const portal = await createPortalWithUser()
  await portal.addUser({ email: 'bob@example.com', username: 'bob' })
  const [annClient, bobClient] = [portal.browser(), portal.browser()]
  await annClient.signIn()
  await annClient.post('api/sign-out')
  await bobClient.signIn('bob')

  await sendWrongGuesses(portal, 10, ANN.email)
  expect(await getOutcome(bobClient.signIn())).toBe('throttled')
  expect(await getOutcome(annClient.signIn())).toBe('signed-in')
  await runConcurrently(10, () => annClient.signIn(ANN.email, 'wrong'))
  expect(await getOutcome(annClient.signIn())).toBe('throttled')
})

test('all known devices of a user share one limit', async () => {
  const portal = await createPortalWithUser()
  const browsers = await runConcurrently(5, () => portal.browser())
  for (const browser of browsers) await browser.signIn()
  const outcomes = await runConcurrently(50, (index) =>
    getOutcome(browsers[index % 5].signIn(ANN.email, 'wrong')),
  )
  expect(countOutcomes(outcomes)).toEqual({ 'wrong-credentials': 30, throttled: 20 })
})

test('a password change invalidates the device cookies of other browsers', async () => {
  const portal = await createPortalWithUser()
  const [annClient, attackerClient] = [portal.browser(), portal.browser()]
  const password = 'two otters share a stone'
  await attackerClient.signIn()
  await annClient.signIn()
  await annClient.post('api/account/password', { current: PASSWORD, password })
  await sendWrongGuesses(portal, 10, ANN.email)
  expect(await getOutcome(attackerClient.signIn(ANN.email, password))).toBe('throttled')
  expect(await getOutcome(annClient.signIn(ANN.email, password))).toBe('signed-in')
})

test('ignores a device cookie with an invalid signature', async () => {
  const portal = await createTestPortal()
  const { id } = await portal.addUser()
  await sendWrongGuesses(portal, 10, ANN.email)
  const headers = { cookie: `foyer.browser=${id}:${Date.now()}:1.${'A'.repeat(43)}%3D` }
  expect(await getOutcome(portal.browser({ headers }).signIn())).toBe('throttled')
})

test('a success clears the account counter', async () => {
  const portal = await createPortalWithUser()
  await sendWrongGuesses(portal, 9, ANN.email)
  await portal.browser().signIn()
  expect(countOutcomes(await sendWrongGuesses(portal, 10, ANN.email))).toEqual({ 'wrong-credentials': 10 })
})

test('allows 100 failures per IP address, regardless of headers and successes', async () => {
  const portal = await createPortalWithUser()
  const sprayPasswords = (count) =>
    runConcurrently(count, (index) => {
      const headers = { 'x-forwarded-for': `10.0.0.${index}`, 'x-foyer-address': `10.0.0.${index}` }
      return getOutcome(portal.browser({ headers }).signIn(`user${index}`))
    })
  await sprayPasswords(60)
  await portal.browser().signIn()
  expect(countOutcomes(await sprayPasswords(60))).toEqual({ 'wrong-credentials': 40, throttled: 20 })
  expect(await getOutcome(portal.browser({ address: '192.0.2.2' }).signIn())).toBe('signed-in')
})

test('admits 300 concurrent users behind one IP address, 30 of them after a typo', async () => {
  const portal = await createTestPortal()
  await runConcurrently(300, (index) =>
    portal.addUser({ email: `u${index}@example.com`, username: `u${index}` }),
  )
  const outcomes = await runConcurrently(300, async (index) => {
    const browser = portal.browser()
    if (index % 10 === 0) await browser.signIn(`u${index}`, 'typo')
    return getOutcome(browser.signIn(`u${index}`))
  })
  expect(countOutcomes(outcomes)).toEqual({ 'signed-in': 300 })
})

test('does not store the submitted name', async () => {
  const portal = await createTestPortal()
  await sendWrongGuesses(portal, 1, 'my-password')
  const rows = await portal.db.selectFrom('throttle').select('key').execute()
  expect(rows).toHaveLength(3)
  expect(JSON.stringify(rows)).not.toContain('my-password')
})

test('a reset link lifts the lockout on every device, by email and by username', async () => {
  const portal = await createTestPortal()
  const user = await portal.addUser()
  for (const name of [ANN.email, ANN.username]) await sendWrongGuesses(portal, 10, name)
  const token = new URL((await issueLink(portal, user, 1)).url).hash.slice(1)
  const password = 'two otters share a stone'
  await portal.browser().post('api/links/password', { token, password })
  for (const name of [ANN.email, ANN.username])
    expect(await getOutcome(portal.browser().signIn(name, password))).toBe('signed-in')
})

test('ignores a lockout that began while the clock was 8 hours ahead', async () => {
  const portal = await createPortalWithUser()
  shiftClock(8 * 3_600_000)
  await sendWrongGuesses(portal, 10, ANN.email)
  expect(await getOutcome(portal.browser().signIn())).toBe('throttled')
  shiftClock(-8 * 3_600_000)
  expect(countOutcomes(await sendWrongGuesses(portal, 9, ANN.email))).toEqual({ 'wrong-credentials': 9 })
  expect(await getOutcome(portal.browser().signIn())).toBe('signed-in')
})

describe('while the directory is down', () => {
  async function createPortalWithOutage() {
    const directory = {
      kind: 'ldap',
      url: `ldaps://127.0.0.1:${await findFreePort()}`,
      bindDn: 'cn=foyer',
      base: 'dc=example',
    }
    return createPortalWithUser({
      config: `directory: ${JSON.stringify(directory)}`,
      env: { FOYER_DIRECTORY_PASSWORD: 'unused' },
    })
  }

  test('retries by directory users are not counted, so a local user behind the same IP address signs in', async () => {
    const portal = await createPortalWithOutage()
    const outcomes = await runConcurrently(120, (index) =>
      getOutcome(portal.browser().signIn(`staff${index % 4}`)),
    )
    expect(countOutcomes(outcomes)).toEqual({ 'directory-unavailable': 120 })
    expect(await getOutcome(portal.browser().signIn())).toBe('signed-in')
  })

  test('wrong local passwords are counted, and the responses do not reveal that the name is local', async () => {
    const portal = await createPortalWithOutage()
    for (const name of [ANN.email, 'nobody@example.com']) {
      expect(countOutcomes(await sendWrongGuesses(portal, 12, name))).toEqual({ 'directory-unavailable': 12 })
      expect(await getOutcome(portal.browser().signIn(name))).toBe('directory-unavailable')
    }
    shiftClock(16 * 60_000)
    expect(await getOutcome(portal.browser().signIn())).toBe('signed-in')
  })
})
