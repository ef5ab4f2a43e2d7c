import { verify } from '@node-rs/argon2'
import { expect, onTestFinished, test, vi } from 'vitest'
import { MAX_QUEUE_LENGTH, verifyPassword } from '../../../../src/server/auth/password/hash.ts'
import { createTestPortal, getOutcome } from '../../support/harness.ts'

vi.mock('@node-rs/argon2', async (original) => {
  const argon2 = await original()
  return { ...argon2, verify: vi.fn(argon2.verify) }
})

/** Makes every verification wait, and then succeed. Returns the function that releases them. */
function blockHashing() {
  const { promise, resolve } = Promise.withResolvers()
  verify.mockClear().mockImplementation(() => promise)
  onTestFinished(() => {
    resolve(true)
    verify.mockReset()
  })
  return () => resolve(true)
}

const startVerifications = (count, signal) =>
  Promise.allSettled(Array.from({ length: count }, () => verifyPassword('password', undefined, signal)))

test('a full queue responds with 503 and Retry-After, which is not counted as a failure', async () => {
  const portal = await createTestPortal()
  await portal.addUser()
  const releaseHashing = blockHashing()
  const verifications = startVerifications(2 * MAX_QUEUE_LENGTH)

  for (let attempt = 0; attempt < 11; attempt++) {
    const response = await portal.browser().signIn()
    expect([response.status, response.headers.get('retry-after'), await getOutcome(response)]).toEqual([
      503,
      '5',
      'server-busy',
    ])
  }
  releaseHashing()
  await verifications
  expect(await getOutcome(portal.browser().signIn())).toBe('signed-in')
})

test('an aborted request leaves the queue unhashed, and a running one keeps its slot', async () => {
  const releaseHashing = blockHashing()
  const controller = new AbortController()
  const verifications = startVerifications(MAX_QUEUE_LENGTH, controller.signal)
  const runningCount = verify.mock.calls.length
  controller.abort()

  const laterVerifications = startVerifications(MAX_QUEUE_LENGTH)
  await new Promise(setImmediate)
  expect(verify).toHaveBeenCalledTimes(runningCount)
  releaseHashing()
  const isFulfilled = ({ status }) => status === 'fulfilled'
  expect((await verifications).filter(isFulfilled)).toHaveLength(runningCount)
  expect((await laterVerifications).every(isFulfilled)).toBe(true)
})

test('creates no session for a client that disconnects during hashing', async () => {
  const portal = await createTestPortal()
  await portal.addUser()
  const releaseHashing = blockHashing()
  const controller = new AbortController()
  const response = portal.browser({ signal: controller.signal }).signIn()
  await vi.waitFor(() => expect(verify).toHaveBeenCalled(), { timeout: 20_000 })
  controller.abort()
  releaseHashing()
  expect((await response).status).toBe(503)
  expect(await portal.db.selectFrom('session').select('id').execute()).toEqual([])
})
