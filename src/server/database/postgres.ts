import { createHash } from 'node:crypto'
import { Kysely, PostgresDialect, sql, type Compilable } from 'kysely'
import { DEFAULT_MIGRATION_TABLE } from 'kysely/migration'
import { ConfigError } from '../../config/config-error.ts'
import { describeError } from '../runtime/errors.ts'
import { log } from '../runtime/log.ts'
import { listTableNames } from './migrate.ts'
import type { Database } from './open.ts'
import { PostgresPool } from './postgres-pool.ts'
import { REVOCABLE_TABLES } from './revocable-tables.ts'
import type { Db, Tables } from './tables.ts'

const READINESS_QUERY = `select current_setting('transaction_read_only') = 'on' as "isReadOnly",
  (select id from "user" limit 1)`

const createKysely = (pool: PostgresPool) =>
  new Kysely<Tables>({
    dialect: new PostgresDialect({
      pool: { connect: () => pool.connect(), end: () => pool.end(), options: {} },
    }),
  })

/** Opens a pool for serving requests. If the database hangs, requests fail after a timeout. */
export function openPostgres(url: string): Database {
  const pool = new PostgresPool(url, { hasTimeouts: true })
  return {
    db: createKysely(pool),
    type: 'postgres',
    prepare<Row>(createQuery: (key: string) => Compilable<Row>) {
      const text = createQuery('').compile().sql
      const name = createHash('sha256').update(text).digest('base64')
      return async (key: string) => {
        const client = await pool.connect()
        let hasFailed = true
        try {
          const { rows } = await client.query({ name, text, values: [key] })
          hasFailed = false
          return rows as Row[]
        } finally {
          client.release(hasFailed)
        }
      }
    },
    async checkReady() {
      const client = await pool.connect()
      let isReady = false
      try {
        const { rows } = await client.query(READINESS_QUERY)
        if (rows[0].isReadOnly) throw new Error('PostgreSQL is read-only: transaction_read_only is on.')
        isReady = true
      } finally {
        client.release(!isReady)
      }
    },
    close: () => pool.end(),
  }
}

/**
 * Calls `callback` with a connection that has no query timeout, for long operations such as a migration.
 *
 * @throws {ConfigError} If the connection fails, with the cause.
 */
export async function runWithPostgres<Result>(
  url: string,
  callback: (db: Db) => Promise<Result>,
): Promise<Result> {
  const pool = new PostgresPool(url, { hasTimeouts: false })
  try {
    const client = await pool.connect().catch((error) => {
      throw new ConfigError(`Cannot connect to the PostgreSQL of DATABASE_URL: ${describeError(error)}`)
    })
    client.release()
    return await callback(createKysely(pool))
  } finally {
    await pool.end()
  }
}

/**
 * Deletes the sessions, links and challenges that `pg_restore --single-transaction` loaded from a dump. Only a
 * restore writes them in the same transaction as the first migration's row, so they share its `xmin`. Call it
 * before migrating, which may rewrite rows.
 */
export async function revokeRestoredRows(db: Db): Promise<void> {
  const tableNames = await listTableNames(db)
  const restorableTables = REVOCABLE_TABLES.filter((name) => tableNames.includes(name))
  if (!restorableTables.length || !tableNames.includes(DEFAULT_MIGRATION_TABLE)) return

  const restoreId = sql`(select xmin from ${sql.table(DEFAULT_MIGRATION_TABLE)} order by name limit 1)`
  // A restore also wrote the first user row. This test saves every other start the table scans.
  const restoredUser = sql`select 1 from (select xmin from "user" limit 1) as first where xmin = ${restoreId}`
  if (!(await restoredUser.execute(db)).rows.length) return

  let revokedRows = 0
  for (const name of restorableTables) {
    const result = await sql`delete from ${sql.table(name)} where xmin = ${restoreId}`.execute(db)
    revokedRows += Number(result.numAffectedRows)
  }
  if (revokedRows) log.warn('backup-restored', { revokedRows })
}
