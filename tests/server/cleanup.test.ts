import { expect, test } from 'vitest'
import { deleteExpiredRows } from '../../src/server/cleanup.ts'
import { BACKGROUND_BATCH_SIZE } from '../../src/server/runtime/background.ts'
import { createTestPortal } from './support/harness.ts'

test('deletes every expired row, in batches between which other queries run', async () => {
  const { db } = await createTestPortal()
  const expiredCount = 3 * BACKGROUND_BATCH_SIZE + 1
  const rows = Array.from({ length: expiredCount + 1 }, (_, index) => ({
    key: `key-${index}`,
    failures: 1,
    expiresAt: new Date(Date.now() + (index ? -60_000 : 60_000)),
  }))
  await db.insertInto('throttle').values(rows).execute()

  const observedCounts = new Set()
  let isRunning = true
  const cleanup = deleteExpiredRows(db).finally(() => (isRunning = false))
  while (isRunning) {
    observedCounts.add((await db.selectFrom('throttle').select('key').execute()).length)
    await new Promise((resolve) => setImmediate(resolve))
  }
  await cleanup
  expect([...observedCounts].some((count) => count > 1 && count < rows.length)).toBe(true)
  expect(await db.selectFrom('throttle').select('key').execute()).toEqual([{ key: 'key-0' }])
})
