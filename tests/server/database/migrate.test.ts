import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { listTableNames, runMigrations } from '../../../src/server/database/migrate.ts'
import { migrations } from '../../../src/server/database/migrations/index.ts'
import { openDatabase } from '../../../src/server/database/open.ts'
import { openSqlite } from '../../../src/server/database/sqlite.ts'
import { createTestDirectory } from '../support/harness.ts'

function openTestDatabase(directory = createTestDirectory()) {
  const { db, close } = openSqlite(join(directory, 'foyer.db'))
  onTestFinished(close)
  return db
}

test('every migration file is registered in migrations/index.ts, and they apply one at a time', async () => {
  const fileNames = readdirSync(new URL('../../../src/server/database/migrations', import.meta.url))
  expect(Object.keys(migrations).map((name) => `${name}.ts`)).toEqual(
    fileNames.filter((name) => /^\d/.test(name)),
  )
  const db = openTestDatabase()
  const entries = Object.entries(migrations)
  for (const index of entries.keys()) await runMigrations(db, Object.fromEntries(entries.slice(0, index + 1)))
  expect(await db.selectFrom('kysely_migration').select('name').execute()).toHaveLength(entries.length)
})

test('a failed migration is rolled back', async () => {
  const db = openTestDatabase()
  async function up({ schema }) {
    await schema.createTable('partial').addColumn('id', 'text').execute()
    throw new Error('injected failure')
  }
  await expect(runMigrations(db, { ...migrations, '999-broken': { up } })).rejects.toThrow('injected failure')
  expect(await listTableNames(db)).not.toContain('partial')
})

test('a database from a newer Foyer is rejected and not modified', async () => {
  const directory = createTestDirectory()
  await runMigrations(openTestDatabase(directory), { ...migrations, '999-future': { up: async () => {} } })
  const readBytes = () =>
    Buffer.concat(['foyer.db', 'foyer.db-wal'].map((name) => readFileSync(join(directory, name))))
  const originalBytes = readBytes()
  await expect(openDatabase(directory)).rejects.toThrow(/newer Foyer.*999-future/)
  expect(readBytes().equals(originalBytes)).toBe(true)
})
