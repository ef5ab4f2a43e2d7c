import { sql, type TableMetadata } from 'kysely'
import { ConfigError } from '../../config/config-error.ts'
import type { Db } from './tables.ts'

const BATCH_SIZE = 5000

/**
 * Copies every table from SQLite to PostgreSQL in one transaction. Both databases must be migrated.
 *
 * @returns The number of rows copied.
 * @throws {ConfigError} If `postgres` already has users.
 */
export async function copyTables(sqlite: Db, postgres: Db): Promise<number> {
  const tableNames = await sortTablesByDependency(sqlite)
  return postgres.transaction().execute(async (target) => {
    await sql`lock table "user"`.execute(target)
    if (await target.selectFrom('user').select('id').limit(1).executeTakeFirst())
      throw new ConfigError('The database of DATABASE_URL has users already, so nothing was moved.')

    const targetTables = await target.introspection.getTables()
    const tables = tableNames.flatMap((name) => targetTables.find((table) => table.name === name) ?? [])
    // An instance that was started before the move has stored a setup token and its secret's fingerprint.
    await sql`truncate ${sql.join(tables.map(({ name }) => sql.table(name)))}`.execute(target)
    let rowCount = 0
    for (const table of tables) {
      // The rows that triggers derive, such as counters, are copied too.
      await sql`alter table ${sql.table(table.name)} disable trigger user`.execute(target)
      rowCount += await copyTable(sqlite, target, table)
      await sql`alter table ${sql.table(table.name)} enable trigger user`.execute(target)
    }
    return rowCount
  })
}

/** Returns the table names in topological order: each after the tables that its foreign keys reference. */
async function sortTablesByDependency(sqlite: Db): Promise<string[]> {
  const sorted: string[] = []
  const visited = new Set<string>()
  async function visitTable(name: string) {
    if (visited.has(name)) return
    visited.add(name)
    const foreignKeys = sql<{ table: string }>`select * from pragma_foreign_key_list(${name})`
    for (const { table } of (await foreignKeys.execute(sqlite)).rows) await visitTable(table)
    sorted.push(name)
  }
  for (const { name } of await sqlite.introspection.getTables()) await visitTable(name)
  return sorted
}

async function copyTable(sqlite: Db, target: Db, { name, columns }: TableMetadata): Promise<number> {
  const table = sql.table(name)
  const batch: unknown[] = []
  let rowCount = 0
  async function flushBatch() {
    rowCount += batch.length
    // PostgreSQL casts SQLite's ISO 8601 text, and its 0 and 1, to each column's type.
    const rows = sql`json_populate_recordset(null::${table}, ${JSON.stringify(batch.splice(0))})`
    await sql`insert into ${table} overriding system value select * from ${rows}`.execute(target)
  }
  for await (const row of sqlite.selectFrom(table.as('source')).selectAll().stream())
    if (batch.push(row) === BATCH_SIZE) await flushBatch()
  await flushBatch()

  for (const column of columns.filter(({ isAutoIncrementing }) => isAutoIncrementing)) {
    const sequence = sql`pg_get_serial_sequence(quote_ident(${name}), ${column.name})`
    await sql`select setval(${sequence}, max(${sql.ref(column.name)})) from ${table}`.execute(target)
  }
  await sql`analyze ${table}`.execute(target)
  return rowCount
}
