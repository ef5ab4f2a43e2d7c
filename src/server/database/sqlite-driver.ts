import type { DatabaseSync, SQLInputValue, StatementSync } from 'node:sqlite'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  CompiledQuery,
  SelectQueryNode,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  type QueryResult,
} from 'kysely'

const MAX_CACHED_STATEMENTS = 500
const MAX_RETRY_DELAY_MS = 50
const SQLITE_BUSY = 5

interface DialectOptions {
  /** Must have `busy_timeout = 0`, because SQLite's own wait would block the event loop. */
  writer: DatabaseSync
  reader: DatabaseSync
  /** How long a write waits for another process to release the write lock. */
  lockTimeoutMs: number
}

/** Whether `error` is SQLITE_BUSY or one of its extended result codes. */
export const isBusyError = (error: unknown) =>
  error instanceof Error && 'errcode' in error && (Number(error.errcode) & 0xff) === SQLITE_BUSY

/**
 * Creates a Kysely dialect for `node:sqlite`. Writes and transactions are queued for `writer`, and wait for
 * another process's lock asynchronously. A select outside a transaction runs on `reader` and never waits.
 */
export function createSqliteDialect({ writer, reader, lockTimeoutMs }: DialectOptions): Dialect {
  const shared: SharedState = {
    writer: new StatementRunner(writer),
    reader: new StatementRunner(reader),
    writeQueue: Promise.resolve(),
    lockTimeoutMs,
  }
  const driver: Driver = {
    init: async () => {},
    acquireConnection: async () => new SqliteConnection(shared),
    beginTransaction: (connection: SqliteConnection) => connection.beginTransaction(),
    commitTransaction: async (connection: SqliteConnection) => connection.endTransaction('commit'),
    rollbackTransaction: async (connection: SqliteConnection) => connection.endTransaction('rollback'),
    releaseConnection: async (connection: SqliteConnection) => connection.releaseWriter(),
    destroy: () => shared.writeQueue,
  }
  return {
    createDriver: () => driver,
    createAdapter: () => new ConcurrentSqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  }
}

class ConcurrentSqliteAdapter extends SqliteAdapter {
  /** Turns off Kysely's mutex, which would queue reads behind a waiting write. */
  override get supportsMultipleConnections() {
    return true
  }

  /** SQLite can roll back a schema change, although Kysely assumes otherwise. This makes migrations atomic. */
  override get supportsTransactionalDdl() {
    return true
  }
}

/** Lets queries pass dates and booleans, as they can to PostgreSQL. */
function toSqliteValue(value: unknown) {
  if (value instanceof Date) return value.toISOString()
  return (typeof value === 'boolean' ? Number(value) : value) as SQLInputValue
}

/** Runs queries on one native connection, and prepares each statement once. */
class StatementRunner {
  readonly connection: DatabaseSync
  readonly #statements = new Map<string, { statement: StatementSync; returnsRows: boolean }>()

  constructor(connection: DatabaseSync) {
    this.connection = connection
  }

  run<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    if (this.#statements.size >= MAX_CACHED_STATEMENTS) this.#statements.clear()
    const { statement, returnsRows } = this.#statements.getOrInsertComputed(sql, () => {
      const statement = this.connection.prepare(sql)
      return { statement, returnsRows: statement.columns().length > 0 }
    })
    const values = parameters.map(toSqliteValue)
    if (returnsRows) return { rows: statement.all(...values) as Row[] }
    const { changes, lastInsertRowid } = statement.run(...values)
    return { rows: [], numAffectedRows: BigInt(changes), insertId: BigInt(lastInsertRowid) }
  }
}

interface SharedState {
  writer: StatementRunner
  reader: StatementRunner
  /** Resolves when the last queued user of `writer` has released it. */
  writeQueue: Promise<void>
  lockTimeoutMs: number
}

/** A logical connection. It owns the writer for one write, or from `begin` to the end of the transaction. */
class SqliteConnection implements DatabaseConnection {
  readonly #shared: SharedState
  #release?: () => void
  #inTransaction = false

  constructor(shared: SharedState) {
    this.#shared = shared
  }

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (this.#inTransaction) return this.#runInTransaction(query)
    if (SelectQueryNode.is(query.query) || /^\s*select\b/i.test(query.sql))
      return this.#shared.reader.run(query)
    try {
      return await this.#acquireWriterAndRun(query)
    } finally {
      this.releaseWriter()
    }
  }

  /** Uses the writer, because an open cursor would pin the reader to an old snapshot. */
  async *streamQuery<Row>({ sql, parameters }: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    if (!this.#inTransaction) await this.#acquireWriter()
    const statement = this.#shared.writer.connection.prepare(sql)
    for (const row of statement.iterate(...parameters.map(toSqliteValue))) yield { rows: [row as Row] }
  }

  async beginTransaction() {
    // A deferred transaction cannot wait for the lock: it fails if another process writes after its first read.
    await this.#acquireWriterAndRun(CompiledQuery.raw('begin immediate'))
    this.#inTransaction = true
  }

  endTransaction(command: 'commit' | 'rollback') {
    // After a full disk SQLite has already rolled back, and the error of a second rollback would hide the cause.
    if (command === 'commit' || this.#shared.writer.connection.isTransaction)
      this.#runInTransaction(CompiledQuery.raw(command))
    this.releaseWriter()
  }

  releaseWriter() {
    this.#release?.()
    this.#release = undefined
    this.#inTransaction = false
  }

  #runInTransaction<Row>(query: CompiledQuery): QueryResult<Row> {
    if (!this.#shared.writer.connection.isTransaction)
      throw new Error('SQLite rolled back the transaction after an earlier error.')
    return this.#shared.writer.run(query)
  }

  async #acquireWriter() {
    const previous = this.#shared.writeQueue
    const { promise, resolve } = Promise.withResolvers<void>()
    this.#shared.writeQueue = promise
    await previous
    this.#release = resolve
  }

  async #acquireWriterAndRun<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    // The timeout includes the time in the queue, which bounds the queue while the database is locked.
    const deadline = performance.now() + this.#shared.lockTimeoutMs
    await this.#acquireWriter()
    for (let delayMs = 1; ; delayMs = Math.min(delayMs * 2, MAX_RETRY_DELAY_MS)) {
      try {
        return this.#shared.writer.run(query)
      } catch (error) {
        if (!isBusyError(error) || performance.now() >= deadline) throw error
      }
      await sleep(delayMs)
    }
  }
}
