import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { sql } from 'kysely'
import { expect, onTestFinished, test } from 'vitest'
import { runMigrations } from '../../../src/server/database/migrate.ts'
import { openDatabase } from '../../../src/server/database/open.ts'
import { openSqlite } from '../../../src/server/database/sqlite.ts'
import { createTestDirectory, createTestPortal } from '../support/harness.ts'

/** Returns a migrated database, and a second connection that stands in for another process. */
async function createTestDatabase(options) {
  const path = join(createTestDirectory(), 'foyer.db')
  const { db, close } = openSqlite(path, options)
  await runMigrations(db)
  const otherConnection = new DatabaseSync(path)
  onTestFinished(async () => {
    otherConnection.close()
    await close()
  })
  return { db, otherConnection }
}

const createInsert = (db, key) =>
  db.insertInto('throttle').values({ key, failures: 1, expiresAt: new Date() })
const listKeys = async (db) =>
  (await db.selectFrom('throttle').select('key').orderBy('key').execute()).map(({ key }) => key)

test('commits are durable, and foreign keys are enforced', async () => {
  const { db } = await createTestDatabase()
  const query = sql`select * from pragma_journal_mode, pragma_synchronous, pragma_foreign_keys`
  const { rows } = await db.transaction().execute((transaction) => query.execute(transaction))
  expect(rows).toEqual([{ journal_mode: 'wal', synchronous: 2, foreign_keys: 1 }])
})

test('a read outside a transaction does not see its uncommitted changes', async () => {
  const { db, database, addUser } = await createTestPortal()
  const { id } = await addUser()
  const createQuery = (key) => db.selectFrom('user').select('name').where('id', '=', key)
  const runPreparedQuery = database.prepare(createQuery)
  await db.transaction().execute(async (transaction) => {
    await transaction.updateTable('user').set({ name: 'Anne' }).execute()
    expect((await runPreparedQuery(id))[0].name).toBe('Ann')
    expect((await createQuery(id).execute())[0].name).toBe('Ann')
  })
  expect((await runPreparedQuery(id))[0].name).toBe('Anne')
})

test('while writes wait for the lock of another process, reads complete', async () => {
  const { db, otherConnection } = await createTestDatabase({ lockTimeoutMs: 60_000 })
  otherConnection.exec('begin immediate')
  const writes = Promise.all([
    createInsert(db, 'a').execute(),
    db.transaction().execute((transaction) => createInsert(transaction, 'b').execute()),
  ])
  await new Promise((resolve) => setTimeout(resolve, 20))
  expect(await listKeys(db)).toEqual([])

  otherConnection.exec('commit')
  await writes
  expect(await listKeys(db)).toEqual(['a', 'b'])
})

test.each([
  ['a write', (db) => createInsert(db, 'rejected').execute()],
  ['a write that returns rows', (db) => createInsert(db, 'rejected').returningAll().execute()],
  ['a transaction', (db) => db.transaction().execute(async () => {})],
])(
  'after %s times out on the lock of another process, later writes are committed',
  async (_, attemptWrite) => {
    const { db, otherConnection } = await createTestDatabase({ lockTimeoutMs: 10 })
    otherConnection.exec('begin immediate')
    await expect(attemptWrite(db)).rejects.toThrow('locked')
    otherConnection.exec('commit')

    await createInsert(db, 'committed').execute()
    expect(otherConnection.prepare('select key from throttle').all()).toEqual([{ key: 'committed' }])
  },
)

test('a write outside a transaction survives the rollback of a concurrent one', async () => {
  const { db } = await createTestDatabase()
  let concurrentWrite
  const failingTransaction = db.transaction().execute(async (transaction) => {
    concurrentWrite = createInsert(db, 'committed').execute()
    await createInsert(transaction, 'rolled back').execute()
    throw new Error('injected failure')
  })
  await expect(failingTransaction).rejects.toThrow('injected failure')
  await concurrentWrite
  expect(await listKeys(db)).toEqual(['committed'])
})

test('a full disk is reported as the cause, and rolls back only the transaction that hit it', async () => {
  const { db } = await createTestDatabase()
  await createInsert(db, 'committed').execute()
  await sql`pragma max_page_count = 1`.execute(db)
  const largeTransaction = db.transaction().execute(async (transaction) => {
    for (const key of ['small', 'large'.repeat(100_000)]) await createInsert(transaction, key).execute()
  })
  await expect(largeTransaction).rejects.toThrow('disk is full')
  expect(await listKeys(db)).toEqual(['committed'])
})

test.each([
  ['corrupt', 'foyer.db', 'Not a database. '.repeat(100), /foyer\.db: file is not a database/],
  ['empty', 'foyer.db', '', /foyer\.db has 0 bytes.*Restore a backup/],
  ['missing beside its log', 'foyer.db-wal', 'frames', /foyer\.db is missing, but .*-wal exists/],
])('a database file that is %s is rejected and not modified', async (_, fileName, content, message) => {
  const directory = createTestDirectory({ [fileName]: content })
  await expect(openDatabase(directory)).rejects.toThrow(message)
  expect(readdirSync(directory)).toEqual([fileName])
  expect(readFileSync(join(directory, fileName), 'utf8')).toBe(content)
})
