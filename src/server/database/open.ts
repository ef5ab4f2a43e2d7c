import type { Compilable } from 'kysely'
import { ConfigError } from '../../config/config-error.ts'
import { getSqlitePath } from '../runtime/data-directory.ts'
import { describeError, getErrorCode } from '../runtime/errors.ts'
import { runMigrations } from './migrate.ts'
import type { Db } from './tables.ts'

/** An open SQLite or PostgreSQL database. */
export interface Database {
  db: Db
  type: 'sqlite' | 'postgres'
  /** Prepares a frequent select that has one parameter. The returned function bypasses Kysely. */
  prepare<Row>(createQuery: (key: string) => Compilable<Row>): (key: string) => Row[] | Promise<Row[]>
  /** Rejects if the database cannot be read, or if PostgreSQL is read-only. */
  checkReady(): Promise<void>
  close(): Promise<void>
}

/**
 * Opens and migrates the PostgreSQL database at `url`, or else the SQLite database in `dataDirectory`. Only the
 * selected driver is loaded. If the database was restored from a backup, its sessions are revoked.
 *
 * @throws {ConfigError} If the database is unreachable, damaged, or from a newer Foyer.
 */
export async function openDatabase(dataDirectory: string, url?: string): Promise<Database> {
  if (url) {
    const { openPostgres, revokeRestoredRows, runWithPostgres } = await import('./postgres.ts')
    await runWithPostgres(url, async (db) => {
      await revokeRestoredRows(db)
      await runMigrations(db)
    })
    return openPostgres(url)
  }

  const { openSqlite } = await import('./sqlite.ts')
  const path = getSqlitePath(dataDirectory)
  let database: Database | undefined
  try {
    database = openSqlite(path)
    await runMigrations(database.db)
    return database
  } catch (error) {
    await database?.close()
    if (getErrorCode(error) !== 'ERR_SQLITE_ERROR') throw error
    throw new ConfigError(`${path}: ${describeError(error)}`)
  }
}
