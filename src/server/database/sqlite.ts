import { closeSync, existsSync, openSync, statSync } from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import { Kysely, type Compilable } from 'kysely'
import { ConfigError } from '../../config/config-error.ts'
import { createFileAtomically } from '../runtime/data-directory.ts'
import { log } from '../runtime/log.ts'
import type { Database } from './open.ts'
import { REVOCABLE_TABLES } from './revocable-tables.ts'
import { createSqliteDialect, isBusyError } from './sqlite-driver.ts'
import type { Tables } from './tables.ts'

const LOCK_TIMEOUT_MS = 5000
const MMAP_SIZE_BYTES = 256 * 1024 * 1024

interface SqliteOptions {
  /** Locks the file until `close`. Default: false. */
  exclusive?: boolean
  /** How long a write waits for another process's lock. Default: 5000. */
  lockTimeoutMs?: number
}

/**
 * Opens the SQLite database at `path`, and creates it if it does not exist. It runs no migration.
 *
 * @throws {ConfigError} If the file is empty, or if `exclusive` is set and another process has it open.
 */
export function openSqlite(
  path: string,
  { exclusive = false, lockTimeoutMs = LOCK_TIMEOUT_MS }: SqliteOptions = {},
): Database {
  ensureDatabaseFile(path)
  using connections = new DisposableStack()
  const writer = connections.use(new DatabaseSync(path, { timeout: LOCK_TIMEOUT_MS }))
  // With `synchronous = full`, a committed change survives a power failure.
  writer.exec('pragma synchronous = full')
  enableWriteAheadLog(writer)
  writer.exec('pragma busy_timeout = 0')
  if (exclusive) acquireExclusiveLock(writer)

  const reader = exclusive ? writer : connections.use(new DatabaseSync(path, { timeout: LOCK_TIMEOUT_MS }))
  // Every write on the other connection invalidates the reader's page cache, but not its memory map.
  if (!exclusive) reader.exec(`pragma mmap_size = ${MMAP_SIZE_BYTES}`)
  const db = new Kysely<Tables>({ dialect: createSqliteDialect({ writer, reader, lockTimeoutMs }) })
  const openConnections = connections.move()

  return {
    db,
    type: 'sqlite',
    prepare<Row>(createQuery: (key: string) => Compilable<Row>) {
      const statement = reader.prepare(createQuery('').compile().sql)
      // node:sqlite creates rows as dictionaries, which are slower to build and to read than plain objects.
      statement.setReturnArrays(true)
      const columnNames = statement.columns().map(({ name }) => name)
      function toRow(values: unknown[]) {
        const row: Record<string, unknown> = {}
        columnNames.forEach((name, index) => (row[name] = values[index]))
        return row as Row
      }
      return (key: string) => (statement.all(key) as unknown as unknown[][]).map(toRow)
    },
    async checkReady() {
      await db.selectFrom('user').select('id').limit(1).execute()
    },
    async close() {
      await db.destroy()
      openConnections.dispose()
    },
  }
}

/**
 * Writes a consistent snapshot of the database at `path`, without the rows of `REVOCABLE_TABLES`, to the empty
 * file `outputPath`. Other processes can keep writing. The caller flushes the file to disk.
 */
export function writeSqliteBackup(path: string, outputPath: string) {
  using backup = new DatabaseSync(outputPath, {
    timeout: LOCK_TIMEOUT_MS,
    enableForeignKeyConstraints: false,
  })
  backup.exec('pragma synchronous = off; pragma journal_mode = off')
  backup.prepare('attach ? as source').run(path)
  backup.exec(`pragma source.mmap_size = ${MMAP_SIZE_BYTES}; begin`)
  const objects = backup
    .prepare(`select type, name, sql from source.sqlite_schema where name not glob 'sqlite_*' order by rowid`)
    .all() as { type: string; name: string; sql: string }[]

  // These are the steps of VACUUM INTO, which cannot omit a table's rows. With its indexes in place, SQLite
  // copies a table in key order and does not decode the rows. Triggers come last, so that none fires.
  for (const { type, sql } of objects) if (type !== 'trigger') backup.exec(sql)
  for (const { type, name } of objects)
    if (type === 'table' && !REVOCABLE_TABLES.includes(name))
      backup.exec(`insert into main."${name}" select * from source."${name}"`)
  for (const { type, sql } of objects) if (type === 'trigger') backup.exec(sql)
  backup.exec('commit')
}

function ensureDatabaseFile(path: string) {
  const hasWriteAheadLog = existsSync(`${path}-wal`)
  const size = statSync(path, { throwIfNoEntry: false })?.size
  if (size) return
  if (size === 0 || hasWriteAheadLog)
    throw new ConfigError(
      `${path} ${size === 0 ? 'has 0 bytes' : `is missing, but ${path}-wal exists`}, so its data was lost. Restore a backup, or delete ${path}* to start with an empty database.`,
    )
  // The file appears with its header written, so an empty one is never a start in progress.
  createFileAtomically(path, (temporaryPath) => {
    // SQLite would make the file world-readable. Its write-ahead log inherits this mode.
    closeSync(openSync(temporaryPath, 'wx', 0o600))
    using connection = new DatabaseSync(temporaryPath)
    connection.exec('pragma journal_mode = wal')
  })
}

/** A live database is always in WAL mode and a backup never is, so any other mode means a restored backup. */
function enableWriteAheadLog(connection: DatabaseSync) {
  if (connection.prepare('pragma journal_mode').get()?.journal_mode === 'wal') return
  // Before the mode changes, so that a crash in between repeats the deletion.
  log.warn('backup-restored', { revokedRows: deleteRevocableRows(connection) })
  connection.exec('pragma journal_mode = wal')
}

function deleteRevocableRows(connection: DatabaseSync): number {
  const findTable = connection.prepare(`select 1 from sqlite_schema where type = 'table' and name = ?`)
  let rowCount = 0
  for (const table of REVOCABLE_TABLES)
    if (findTable.get(table)) rowCount += Number(connection.prepare(`delete from "${table}"`).run().changes)
  return rowCount
}

function acquireExclusiveLock(connection: DatabaseSync) {
  try {
    connection.exec('pragma locking_mode = exclusive; begin immediate; commit')
  } catch (error) {
    throw isBusyError(error) ? new ConfigError('The database is in use. Stop Foyer first.') : error
  }
}
