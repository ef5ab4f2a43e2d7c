import { PostgresIntrospector, sql, type Insertable } from 'kysely'
import type { Db, Tables } from './tables.ts'

export const isPostgres = (db: Db) => db.introspection instanceof PostgresIntrospector

/**
 * Inserts `rows`, which must all have the same keys. They are passed as one JSON parameter, so any number of rows
 * shares one prepared statement.
 *
 * @param options.ignoreConflicts Skips a row that violates a unique index, instead of throwing.
 */
export async function insertRows<Table extends keyof Tables>(
  db: Db,
  tableName: Table,
  rows: Insertable<Tables[Table]>[],
  { ignoreConflicts = false } = {},
): Promise<void> {
  if (!rows[0]) return
  const [table, json, columnNames] = [sql.table(tableName), JSON.stringify(rows), Object.keys(rows[0])]
  const columns = sql.join(columnNames.map((name) => sql.ref(name)))
  const selection = isPostgres(db)
    ? sql`${columns} from json_populate_recordset(null::${table}, ${json})`
    : sql`${sql.join(columnNames.map((name) => sql`value ->> ${sql.lit(name)}`))} from json_each(${json})`
  // Without `where`, SQLite would parse `on` as a join constraint.
  const conflictClause = sql.raw(ignoreConflicts ? 'where true on conflict do nothing' : '')
  await sql`insert into ${table} (${columns}) select ${selection} ${conflictClause}`.execute(db)
}
