import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { findUsers, iterateUserPages } from '../../../src/server/users/search.ts'
import { insertUsers } from '../../../src/server/users/repository.ts'
import { USER_SORTS } from '../../../src/shared/portal/admin.ts'
import { createAdminPortal, readJson } from '../support/admin-harness.ts'
import { createTestPortal } from '../support/harness.ts'

test('matches a prefix of any word, ignoring case and diacritics', async () => {
  const portal = await createAdminPortal()
  await portal.addUser({
    name: 'Józef van Dijk',
    email: 'j.dijk@corp.test',
    username: 'jvd',
    groups: ['Sales EU'],
  })
  await portal.addUser({ name: '李明明', email: 'li@corp.test', username: '' })
  const findNames = async (search) =>
    (await readJson(portal.admin.get(`api/admin/users?${new URLSearchParams({ search })}`))).items.map(
      ({ name }) => name,
    )
  for (const search of ['JOZ', ' van  d', 'dijk@', 'jvd', 'sales', 'j'])
    expect([search, await findNames(search)]).toEqual([search, ['Józef van Dijk']])
  expect(await findNames('明')).toEqual(['李明明'])
  expect(await findNames('corp.test')).toHaveLength(2)
  for (const search of ['ozef', '%', '_', "' or 1=1 --"]) expect(await findNames(search)).toEqual([])
  expect((await portal.admin.get('api/admin/users?after=%00')).status).toBe(400)
})

test('matches words in any order and letters as they are typed, also for users of an earlier release', async () => {
  const portal = await createAdminPortal()
  const searchesByName = {
    'Mary Jane Watson': ['mary watson', 'Watson, Mary', 'wat ja'],
    'Łukasz Strauß': ['lukasz', 'ŁUKASZ strauss'],
    '李 明': ['李明', '明 李'],
    'Søren Müller': ['soren muller', 'soeren mueller'],
    'Siobhán O’Brien': ["o'brien", 'obrien', 'brien siobhan'],
  }
  for (const [index, name] of Object.keys(searchesByName).entries())
    await portal.addUser({ name, email: `u${index}@x.test`, username: '', groups: ['it'], password: null })
  // The state in which the migration leaves stored users.
  await portal.db.deleteFrom('userTerm').execute()
  await portal.db.deleteFrom('userGroup').execute()
  await portal.db.updateTable('user').set({ sortName: '' }).execute()

  for (const [name, searches] of Object.entries({ ...searchesByName, '': ['mary smith'] }))
    for (const search of searches) {
      const query = new URLSearchParams({ search, group: 'IT' })
      const { items } = await readJson(portal.admin.get(`api/admin/users?${query}`))
      expect([search, items.map((user) => user.name).join()]).toEqual([search, name])
    }
  expect((await portal.admin.get('api/admin/users?sort=last-sign-in&after=x')).status).toBe(400)
})

test('filters, sorts and counts agree with a scan, for selective and unselective criteria', async () => {
  const { db } = await createTestPortal()
  const users = await insertUsers(
    db,
    Array.from({ length: 1300 }, (_, index) => ({
      name: `${index % 9 ? 'common' : 'rare'} n${index % 40}`,
      email: `u${String((index * 7) % 1300).padStart(4, '0')}@x.test`,
      groups: [index % 7 ? 'large' : 'small'],
      admin: index % 3 === 0,
      source: index % 11 ? 'local' : 'directory',
    })),
  )
  const createOption = (...values) => fc.constantFrom(undefined, ...values)
  const filters = fc.record({
    search: createOption('common', 'n1 rare'),
    group: createOption('large', 'small'),
    only: createOption('admin', 'invited', 'no-second-factor'),
    source: createOption('local'),
    sort: createOption(...USER_SORTS),
  })
  await fc.assert(
    fc.property(filters, async (filter) => {
      const { search = '', group, only, source, sort } = filter
      const expected = users.filter(
        (user) =>
          search.split(' ').every((word) => ` ${user.name}`.includes(` ${word}`)) &&
          (!group || user.groups.includes(group)) &&
          (!source || user.source === source) &&
          (!only ||
            {
              admin: user.admin,
              invited: user.source === 'local',
              'no-second-factor': user.source !== 'local',
            }[only]),
      )
      const getSortKey = ({ name, email }) => (sort?.endsWith('name') ? `${name} ${email}` : email)
      const expectedKeys = expected.map(getSortKey).sort()
      if (sort?.startsWith('-')) expectedKeys.reverse()
      const keys = (await Array.fromAsync(iterateUserPages(db, filter, 300))).flat().map(getSortKey)
      expect(search && !sort ? keys.sort() : keys).toEqual(expectedKeys)
      const { total, totalIsLowerBound } = await findUsers(db, filter)
      if (totalIsLowerBound) expect(total).toBeLessThanOrEqual(expected.length)
      else expect(total).toBe(expected.length)
    }),
    { seed: 1, numRuns: 50 },
  )
})

test('pagination returns each match exactly once, for any page size', async () => {
  const portal = await createTestPortal()
  const word = fc.stringMatching(/^[abc]{1,3}$/)
  const samples = await fc.sample(fc.tuple(word, word, word), { numRuns: 30, seed: 1 })
  const users = []
  for (const [index, words] of samples.entries())
    users.push(
      await portal.addUser({
        name: words.join(' '),
        email: `u${index}@x.test`,
        username: '',
        password: null,
      }),
    )
  await fc.assert(
    fc.property(fc.oneof(word, fc.constant('')), fc.integer({ min: 1, max: 9 }), async (search, size) => {
      const ids = []
      let page = {}
      do {
        page = await findUsers(portal.db, { search, after: page.next }, size)
        ids.push(...page.items.map(({ id }) => id))
      } while (page.next)
      const expected = users.filter(({ name }) => ` ${name}`.includes(` ${search}`))
      expect(ids.sort()).toEqual(expected.map(({ id }) => id).sort())
    }),
    { seed: 1, numRuns: 25 },
  )
})
