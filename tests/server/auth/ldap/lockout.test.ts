import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import {
  claimFirstBindRejection,
  getFailureLimit,
  runWithBindLimit,
} from '../../../../src/server/auth/ldap/lockout.ts'
import { clearUserRateLimits } from '../../../../src/server/auth/rate-limit.ts'
import { createTestPortal } from '../../support/harness.ts'

const MINUTE_MS = 60_000
const POLICY = { threshold: 5, windowMs: 30 * MINUTE_MS, durationMs: 30 * MINUTE_MS }
const TARGET = { key: 'entry', policy: POLICY, failureCount: 0, isLikelyOwner: false }

/** Makes `count` wrong guesses, and returns how many reached the directory. */
async function countBinds(portal, count, overrides) {
  const bind = vi.fn(async () => ({ isPasswordCorrect: false }))
  await Promise.all(
    Array.from({ length: count }, () => runWithBindLimit(portal, { ...TARGET, ...overrides }, bind)),
  )
  return bind.mock.calls.length
}

function advanceClock(minutes) {
  vi.setSystemTime(Date.now() + minutes * MINUTE_MS)
  onTestFinished(() => vi.useRealTimers())
}

test('every limit is below the threshold, and a known browser has at least that of an unknown one', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 2, max: 999 }), (threshold) => {
      const [unknownLimit, knownLimit] = [false, true].map((isKnown) =>
        getFailureLimit({ ...POLICY, threshold }, isKnown),
      )
      return unknownLimit >= 1 && unknownLimit <= knownLimit && knownLimit < threshold
    }),
    { seed: 1 },
  )
})

test("includes the directory's own count, and is shared by instances", async () => {
  const portal = await createTestPortal()
  const otherInstance = await createTestPortal({ baseDirectory: portal.baseDirectory })
  expect(await countBinds(portal, 1, { failureCount: 1 })).toBe(1)
  expect(await countBinds(otherInstance, 9)).toBe(1)
  expect(await countBinds(portal, 9, { isLikelyOwner: true })).toBe(1)
})

test("keeps counting for the directory's whole window after the last failure", async () => {
  const portal = await createTestPortal()
  await countBinds(portal, 1)
  advanceClock(25)
  expect(await countBinds(portal, 9)).toBe(2)
  advanceClock(30)
  expect(await countBinds(portal, 9)).toBe(0)
  advanceClock(2)
  expect(await countBinds(portal, 9)).toBe(3)
})

test('forgets a count that was written while the clock was ahead', async () => {
  const portal = await createTestPortal()
  advanceClock(480)
  await countBinds(portal, 9)
  advanceClock(-480)
  expect(await countBinds(portal, 9)).toBe(3)
})

test('counts neither a failed connection nor a correct password that was refused', async () => {
  const portal = await createTestPortal()
  await countBinds(portal, 1)
  for (let count = 0; count < 5; count++) {
    await expect(runWithBindLimit(portal, TARGET, () => Promise.reject(new Error('lost')))).rejects.toThrow(
      'lost',
    )
    await runWithBindLimit(portal, TARGET, async () => ({ isPasswordCorrect: true, changeReason: 'expired' }))
  }
  expect(await countBinds(portal, 9)).toBe(2)
})

test('limits only unknown browsers where the directory has no lockout', async () => {
  const portal = await createTestPortal()
  const policy = { threshold: Infinity, windowMs: 0, durationMs: 0 }
  expect(await countBinds(portal, 12, { policy })).toBe(10)
  expect(await countBinds(portal, 12, { policy, isLikelyOwner: true })).toBe(12)
})

test("an entry's lockout is reported once, and ends with its user's rate limits", async () => {
  const portal = await createTestPortal()
  const { id: userId } = await portal.addUser()
  expect(await countBinds(portal, 5, { userId })).toBe(3)
  expect(await portal.db.selectFrom('throttle').selectAll().execute()).toMatchObject([
    { userId, failures: 3, maxFailures: 3 },
  ])
  expect(await claimFirstBindRejection(portal, TARGET)).toBe(true)
  expect(await claimFirstBindRejection(portal, TARGET)).toBe(false)

  await clearUserRateLimits(portal.db, userId)
  expect(await countBinds(portal, 1, { userId })).toBe(1)
})
