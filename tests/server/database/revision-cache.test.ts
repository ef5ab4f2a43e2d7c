import { expect, test } from 'vitest'
import { createRevisionCacheLoader, RevisionCache } from '../../../src/server/database/revision-cache.ts'
import { shiftClock } from '../support/clock.ts'
import { createTestPortal } from '../support/harness.ts'

const ENTRY = { size: 1, expiresAt: Infinity }

test('holds at most maxSize, and counts a replaced entry once', () => {
  const cache = new RevisionCache(3)
  const listValues = () => ['a', 'b', 'c', 'd'].flatMap((key) => cache.get(key) ?? [])
  for (const key of ['a', 'b', 'b', 'b', 'c']) cache.set(key, key, ENTRY)
  expect(listValues()).toEqual(['a', 'b', 'c'])
  cache.set('d', 'd', ENTRY)
  expect(listValues()).toEqual(['d'])
})

test.each([60_000, -60_000])('drops an entry when the clock moves by %i ms', (offsetMs) => {
  const cache = new RevisionCache(1)
  cache.set('a', 1, { size: 1, expiresAt: Date.now() + 60_000 })
  shiftClock(offsetMs)
  expect(cache.get('a')).toBeUndefined()
})

test('a value that was read before a change is not stored for the next revision', async () => {
  const portal = await createTestPortal()
  await portal.addUser()
  const loadCache = createRevisionCacheLoader(portal.database, 10)
  const oldCache = await loadCache()
  expect(await loadCache()).toBe(oldCache)
  await portal.db.updateTable('user').set({ disabled: true }).execute()
  await loadCache()
  oldCache.set('a', 1, ENTRY)
  expect((await loadCache()).get('a')).toBeUndefined()
})

test('caches nothing without the revision row', async () => {
  const { db, database } = await createTestPortal()
  await db.deleteFrom('revision').execute()
  const loadCache = createRevisionCacheLoader(database, 10)
  expect(await loadCache()).not.toBe(await loadCache())
})
