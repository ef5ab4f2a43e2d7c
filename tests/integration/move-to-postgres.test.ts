import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { openDatabase } from '../../src/server/database/open.ts'
import { signInAsAdmin, createHttpClient } from '../server/support/client.ts'
import { ADMIN } from '../server/support/portal.ts'
import { query } from '../server/support/postgres.ts'
import { inviteUser, test } from './support/fixtures.ts'

/** Starts a portal on SQLite with some data. `target` is the environment of an empty PostgreSQL database. */
async function startPortalWithData({ start, postgres }) {
  const portal = await start()
  const admin = await signInAsAdmin(portal)
  await admin.post('api/admin/users', {
    name: '张三 "Z" O\'Neil \\ 🙂',
    email: 'zhang@example.com',
    groups: ['R&D'],
    language: 'en',
  })
  await inviteUser(admin, 'guest@example.com')
  await admin.post('api/admin/look', { landing: { effect: 'wave' }, login: { effect: 'ripple' } })
  await createHttpClient(portal).signIn(ADMIN.email, 'not the password')
  const FOYER_SECRET = readFileSync(join(portal.baseDirectory, 'data/secret'), 'utf8')
  return { portal, admin, target: { ...(await postgres.createDatabase()), FOYER_SECRET } }
}

/** Returns every row of every table, in a form that is the same for both databases. */
async function readAllTables(dataDirectory, url) {
  const { db, close } = await openDatabase(dataDirectory, url)
  const contents = {}
  const normalizeValue = (_, value) => (typeof value === 'boolean' ? Number(value) : value)
  for (const { name } of await db.introspection.getTables())
    contents[name] = (await db.selectFrom(name).selectAll().execute())
      .map((row) => JSON.stringify(row, normalizeValue))
      .sort()
  await close()
  return contents
}

const listUsers = ({ DATABASE_URL }) => query(DATABASE_URL, 'select email from "user"')

test('every row is copied, and sessions stay valid', async ({ start, postgres }) => {
  const { portal, admin, target } = await startPortalWithData({ start, postgres })
  await portal.halt()
  await portal.command(['move-to-postgres'], target)
  expect(await readAllTables('', target.DATABASE_URL)).toEqual(await readAllTables(portal.env.FOYER_DATA))

  await portal.start({ ...target, FOYER_DATA: 'unused' })
  expect(await admin.user()).toMatchObject({ email: ADMIN.email })
  expect((await inviteUser(await signInAsAdmin(portal), 'later@example.com')).status).toBe(200)
  expect(await listUsers(target)).toHaveLength(4)
})

test('the move is rejected while the portal runs, with another secret, and into a database in use', async ({
  start,
  postgres,
}) => {
  const { portal, target } = await startPortalWithData({ start, postgres })
  const runMove = (envOverrides) => portal.command(['move-to-postgres'], { ...target, ...envOverrides })
  await expect(runMove()).rejects.toThrow('Stop Foyer first')
  await portal.halt()
  await expect(runMove({ FOYER_SECRET: 'x'.repeat(32) })).rejects.toThrow('FOYER_SECRET differs')

  await start({ env: target })
  await expect(runMove()).rejects.toThrow('has users already')
  expect(await listUsers(target)).toEqual([{ email: ADMIN.email }])
})

test('a move that fails is rolled back, and can be retried', async ({ start, postgres }) => {
  const { portal, target } = await startPortalWithData({ start, postgres })
  await portal.halt()
  const emptyTables = await readAllTables('', target.DATABASE_URL)
  await query(target.DATABASE_URL, 'alter table session add constraint injected_failure check (false)')
  await expect(portal.command(['move-to-postgres'], target)).rejects.toThrow('injected_failure')
  expect(await readAllTables('', target.DATABASE_URL)).toEqual(emptyTables)

  await query(target.DATABASE_URL, 'alter table session drop constraint injected_failure')
  await portal.command(['move-to-postgres'], target)
  expect(await listUsers(target)).toHaveLength(3)
})
