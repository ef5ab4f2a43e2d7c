import { expect, test, vi } from 'vitest'
import { createBatcher, createWriteBehind } from '../../../src/server/database/batch.ts'
import { createTestPortal } from '../support/harness.ts'

/** Returns a batch function whose calls stay pending until the test settles them. */
function createManualBatches() {
  const batches = []
  const runBatch = (keys) => new Promise((resolve, reject) => batches.push({ keys, resolve, reject }))
  return { batches, runBatch }
}

test('concurrent calls share one batch, and a later call never joins a batch that has started', async () => {
  const { batches, runBatch } = createManualBatches()
  const enqueue = createBatcher(runBatch)
  const concurrentCalls = Promise.allSettled([enqueue('a'), enqueue('b')])
  await vi.waitUntil(() => batches.length === 1)
  const laterCall = enqueue('a')
  await vi.waitUntil(() => batches.length === 2)
  expect(batches.map(({ keys }) => keys)).toEqual([['a', 'b'], ['a']])

  batches[0].reject(new Error('down'))
  batches[1].resolve('fresh')
  expect((await concurrentCalls).map(({ status }) => status)).toEqual(['rejected', 'rejected'])
  expect(await laterCall).toBe('fresh')
})

test('a blocked write-behind releases its callers, and queues each key once', async () => {
  const { batches, runBatch } = createManualBatches()
  const enqueue = createWriteBehind(runBatch)
  for (const key of ['a', 'b', 'a', 'b', 'c']) await enqueue(key)
  await vi.waitUntil(() => batches.length === 1)
  batches[0].resolve()
  await vi.waitUntil(() => batches.length === 2)
  expect(batches.map(({ keys }) => keys)).toEqual([['a'], ['b', 'c']])
})

test('sessions that are looked up together each get their own user, and each record activity', async () => {
  const portal = await createTestPortal()
  const emails = ['a', 'b', 'c'].map((name) => `${name}@example.com`)
  const cookies = []
  for (const email of emails) {
    await portal.addUser({ email, username: '', name: `"${email}" \\ [张]` })
    const browser = portal.browser()
    await browser.signIn(email)
    cookies.push(browser.cookieHeader())
  }
  const anHourAgo = new Date(Date.now() - 3_600_000)
  await portal.db.updateTable('session').set({ updatedAt: anHourAgo }).execute()
  await portal.db.updateTable('user').set({ disabled: true }).where('email', '=', emails[1]).execute()

  const sessions = await Promise.all([...cookies, cookies[0]].map((cookie) => portal.findSession(cookie)))
  expect(sessions.map((session) => session?.user.email)).toEqual([emails[0], undefined, emails[2], emails[0]])
  expect(sessions[0].user).toMatchObject({ name: `"${emails[0]}" \\ [张]`, groups: [], admin: false })
  const activeSessions = portal.db.selectFrom('session').select('id').where('updatedAt', '>', anHourAgo)
  await expect.poll(() => activeSessions.execute(), { timeout: 10_000 }).toHaveLength(2)
})
