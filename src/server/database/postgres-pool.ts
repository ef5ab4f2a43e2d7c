import pg from 'pg'
import { describeError, getErrorCode } from '../runtime/errors.ts'
import { log } from '../runtime/log.ts'
import { getTlsAttempts, parsePostgresUrl } from './postgres-url.ts'

/** How long a request waits for a connection, and then how long its query or transaction may take. */
export const POSTGRES_TIMEOUT_MS = 5000

const READ_ONLY_TRANSACTION = '25006'
const INVALID_AUTHORIZATION = '28000'
/** The `pg` driver sets no code on this error. */
const TLS_UNSUPPORTED_MESSAGE = 'The server does not support SSL connections'

/** Counts are returned as numbers, as SQLite returns them. */
const types = new pg.TypeOverrides()
types.setTypeParser(pg.types.builtins.INT8, Number)

/** A connection pool that negotiates TLS as libpq does, and keeps no connection to a read-only server. */
export class PostgresPool {
  /** One for each TLS attempt of the `sslmode`, because a `pg.Pool` has a single TLS setting. */
  readonly #pools: pg.Pool[]

  /** @param hasTimeouts Whether a query, a transaction or a lock wait fails after `POSTGRES_TIMEOUT_MS`. */
  constructor(url: string, { hasTimeouts }: { hasTimeouts: boolean }) {
    const target = parsePostgresUrl(url)
    this.#pools = getTlsAttempts(target).map((ssl) => createPool(target.url, ssl, hasTimeouts))
  }

  async connect(): Promise<pg.PoolClient> {
    const [pool, fallbackPool] = this.#pools as [pg.Pool, pg.Pool?]
    if (!fallbackPool) return pool.connect()
    // The first attempt is repeated once the fallback's connections are gone, as after a restart or a failover.
    if (fallbackPool.totalCount) return fallbackPool.connect()
    try {
      return await pool.connect()
    } catch (error) {
      if (describeError(error) === TLS_UNSUPPORTED_MESSAGE) return fallbackPool.connect()
      // pg_hba.conf may accept only TLS, or only plaintext.
      if (getErrorCode(error) !== INVALID_AUTHORIZATION) throw error
      return fallbackPool.connect().catch((fallbackError) => {
        throw new AggregateError([error, fallbackError])
      })
    }
  }

  async end(): Promise<void> {
    await Promise.all(this.#pools.filter(({ ending }) => !ending).map((pool) => pool.end()))
  }
}

function createPool(url: URL, ssl: pg.PoolConfig['ssl'], hasTimeouts: boolean) {
  // The locks of an instance whose machine has failed must not block the other instances.
  const settings = hasTimeouts
    ? ['lock_timeout', 'idle_in_transaction_session_timeout'].map(
        (name) => `set_config('${name}', '${POSTGRES_TIMEOUT_MS}', false)`,
      )
    : []
  const setupQuery = `select ${['pg_is_in_recovery() as "isStandby"', ...settings].join(', ')}`

  const pool = new pg.Pool({
    connectionString: url.href,
    ssl,
    types,
    application_name: 'foyer',
    connectionTimeoutMillis: POSTGRES_TIMEOUT_MS,
    keepAlive: true,
    allowExitOnIdle: hasTimeouts,
    async onConnect(client) {
      // An 'error' event with no listener would end the process. The pending query fails with the same error.
      client.on('error', () => {})
      const { rows } = await client.query({
        text: setupQuery,
        query_timeout: POSTGRES_TIMEOUT_MS,
      } as pg.QueryConfig)
      // A standby cannot store a sign-in, and may not have replicated a revocation yet.
      if (rows[0].isStandby) throw new Error('PostgreSQL is a read-only standby. Foyer needs the primary.')
    },
  })
  pool.on('error', ({ message }) => log.warn('database-connection-lost', { message }))
  discardReadOnlyConnections(pool)
  if (hasTimeouts) closeSlowConnections(pool)
  return pool
}

/** A server can become read-only without closing its connections. A new connection may reach the new primary. */
function discardReadOnlyConnections(pool: pg.Pool) {
  const readOnlyClients = new WeakSet<pg.PoolClient>()
  pool.on('connect', (client) =>
    client.connection.on('errorMessage', ({ code }: pg.DatabaseError) => {
      if (code === READ_ONLY_TRANSACTION) readOnlyClients.add(client)
    }),
  )
  pool.on('release', (_, client) => {
    if (readOnlyClients.has(client)) void client.end()
  })
}

/** The driver's `query_timeout` returns a hung connection to the pool, where it fails the next query too. */
function closeSlowConnections(pool: pg.Pool) {
  const timers = new WeakMap<pg.PoolClient, NodeJS.Timeout>()
  function closeConnection(client: pg.PoolClient) {
    log.error('database-too-slow', { ms: POSTGRES_TIMEOUT_MS })
    void client.end()
  }
  pool.on('acquire', (client) => timers.set(client, setTimeout(closeConnection, POSTGRES_TIMEOUT_MS, client)))
  pool.on('release', (_, client) => clearTimeout(timers.get(client)))
}
