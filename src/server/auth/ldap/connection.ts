import { readFile } from 'node:fs/promises'
import { isIP } from 'node:net'
import { resolve } from 'node:path'
import { BusyError, Client, InvalidCredentialsError, ResultCodeError, UnavailableError } from 'ldapts'
import { ConfigError } from '../../../config/config-error.ts'
import type { DirectoryConfig } from '../../config/ldap.ts'
import type { ServerContext } from '../../context.ts'
import { ApiError } from '../../http/api-error.ts'
import { MINUTE_MS } from '../../runtime/clock.ts'
import { log } from '../../runtime/log.ts'
import { runWithTimeout, TimeoutError } from '../../runtime/timeout.ts'

/** The interval at which a failed server is probed, while other servers take its requests. */
const RECOVERY_PROBE_INTERVAL_MS = MINUTE_MS

/** An encrypted connection with a verified certificate. It starts bound as the service account, `bindDn`. */
export interface LdapConnection extends Pick<Client, 'search' | 'bind' | 'modify' | 'exop'> {
  config: DirectoryConfig
  /** The server, which is one of `config.url`. */
  url: string
  /** Restores the service account's access after a bind as a user. */
  bindServiceAccount(): Promise<void>
}

type LdapCallback<Result> = (connection: LdapConnection) => Promise<Result>

/** What happened on one connection. It decides whether a failed exchange may be repeated on another server. */
interface ExchangeState {
  /** The server was unreachable, dropped the connection, or reported that it is busy or unavailable. */
  hasServerFailed?: boolean
  /** A modification was sent. It may have been applied, so it must not be repeated. */
  hasSentWrite?: boolean
}

/** For each failed server's URL, the `performance.now()` of its last failure or probe. */
const failureTimesByConfig = new WeakMap<DirectoryConfig, Map<string, number>>()

const getFailureTimes = (config: DirectoryConfig) =>
  failureTimesByConfig.getOrInsertComputed(config, () => new Map())

/** Returns `config.directory`, for code that runs only where a directory is configured. */
export function getDirectoryConfig({ config }: ServerContext): DirectoryConfig {
  if (!config.directory) throw new Error('foyer.yaml has no "directory" section.')
  return config.directory
}

/** @throws {ConfigError} If `FOYER_DIRECTORY_PASSWORD` is unset or empty. */
export function getBindPassword({ env }: ServerContext): string {
  if (!env.FOYER_DIRECTORY_PASSWORD)
    throw new ConfigError('Set FOYER_DIRECTORY_PASSWORD to the password of directory.bindDn.')
  return env.FOYER_DIRECTORY_PASSWORD
}

/**
 * Opens a connection to the first working server of `directory.url`, runs `callback` on it, and closes it. If that
 * server fails or times out before a modification is sent, `callback` runs again, from its start, on the next one.
 *
 * @param timeoutSeconds The deadline of the whole exchange with one server. Default: `directory.timeoutSeconds`.
 */
export async function runWithLdapConnection<Result>(
  context: ServerContext,
  callback: LdapCallback<Result>,
  timeoutSeconds?: number,
): Promise<Result> {
  const config = getDirectoryConfig(context)
  const failureTimes = getFailureTimes(config)
  const errors = []
  for (const url of selectServers(context)) {
    const state: ExchangeState = {}
    try {
      const result = await runWithLdapServer(context, url, callback, { timeoutSeconds, state })
      failureTimes.delete(url)
      return result
    } catch (error) {
      const isServerFailure = state.hasServerFailed || error instanceof TimeoutError
      if (!isServerFailure || error instanceof ApiError || config.url.length === 1) throw error
      if (!failureTimes.has(url)) log.warn('directory-failover', { url, error })
      failureTimes.set(url, performance.now())
      if (state.hasSentWrite) throw error
      errors.push(error)
    }
  }
  throw new AggregateError(errors, 'Every server of directory.url failed')
}

/**
 * Returns the servers in the order to try: the working ones as configured, then the failed ones. A failed server is
 * probed in the background, so that no request waits for its timeout a second time.
 */
function selectServers(context: ServerContext): string[] {
  const config = getDirectoryConfig(context)
  const failureTimes = getFailureTimes(config)
  for (const [url, failureTime] of failureTimes) {
    if (performance.now() - failureTime < RECOVERY_PROBE_INTERVAL_MS) continue
    failureTimes.set(url, performance.now())
    probeLdapServer(context, url).catch((error) => log.warn('directory-probe-failed', { url, error }))
  }
  return config.url.toSorted((a, b) => Number(failureTimes.has(a)) - Number(failureTimes.has(b)))
}

/** Binds to the server `url` as `bindDn`. If that succeeds, a failed server receives requests again. */
export async function probeLdapServer(context: ServerContext, url: string): Promise<void> {
  await runWithLdapServer(context, url, async () => {})
  if (getFailureTimes(getDirectoryConfig(context)).delete(url)) log.info('directory-recovered', { url })
}

/** Like `runWithLdapConnection`, but only on the server `url`. It records the exchange's progress in `state`. */
export async function runWithLdapServer<Result>(
  context: ServerContext,
  url: string,
  callback: LdapCallback<Result>,
  { timeoutSeconds, state = {} }: { timeoutSeconds?: number; state?: ExchangeState } = {},
): Promise<Result> {
  const config = getDirectoryConfig(context)
  const { caFile, bindDn } = config
  const bindPassword = getBindPassword(context)
  const { protocol, hostname } = new URL(url)
  const host = hostname.replace(/^\[|\]$/g, '')
  const tlsOptions = {
    // Without `host`, StartTLS verifies the certificate against "localhost".
    host,
    servername: isIP(host) ? undefined : host,
    ca: caFile && (await readFile(resolve(context.files.baseDirectory, caFile))),
    rejectUnauthorized: true,
  }
  const usesStartTls = protocol === 'ldap:'
  timeoutSeconds ??= config.timeoutSeconds
  const client = new Client({
    url,
    timeout: timeoutSeconds * 1000,
    connectTimeout: config.timeoutSeconds * 1000,
    tlsOptions: usesStartTls ? undefined : tlsOptions,
  })

  // After a disconnect, ldapts reconnects unbound. An anonymous search that finds no entry would read as a deletion.
  function getConnectedClient() {
    if (!client.isConnected) throw new Error(`The connection to ${url} was lost.`)
    return client
  }

  /** Runs one LDAP operation, and records a failure that another server might not have. */
  async function runOperation<Response>(operation: () => Promise<Response>): Promise<Response> {
    try {
      return await operation()
    } catch (error) {
      state.hasServerFailed ||=
        !(error instanceof ResultCodeError) || error instanceof BusyError || error instanceof UnavailableError
      throw error
    }
  }

  const runWrite = <Response>(write: (connectedClient: Client) => Promise<Response>) =>
    runOperation(() => {
      const connectedClient = getConnectedClient()
      state.hasSentWrite = true
      return write(connectedClient)
    })

  const bindServiceAccount = (getClient: () => Client) =>
    runOperation(() => getClient().bind(bindDn, bindPassword)).catch((error) => {
      if (!(error instanceof InvalidCredentialsError)) throw error
      throw new Error(
        `LDAP invalidCredentials (49): ${url} refuses bindDn "${bindDn}" with FOYER_DIRECTORY_PASSWORD`,
        { cause: error },
      )
    })

  async function connectAndRun() {
    if (usesStartTls) await runOperation(() => client.startTLS(tlsOptions))
    await bindServiceAccount(usesStartTls ? getConnectedClient : () => client)
    return callback({
      config,
      url,
      search: (...args) => runOperation(() => getConnectedClient().search(...args)),
      bind: (...args) => runOperation(() => getConnectedClient().bind(...args)),
      modify: (...args) => runWrite((connectedClient) => connectedClient.modify(...args)),
      exop: (...args) => runWrite((connectedClient) => connectedClient.exop(...args)),
      bindServiceAccount: () => bindServiceAccount(getConnectedClient),
    })
  }

  // Closed in both places, because the connection can still be established after the deadline.
  const closeClient = () => void client.unbind().catch(() => {})
  return runWithTimeout(
    timeoutSeconds,
    connectAndRun().finally(closeClient),
    `The LDAP exchange with ${url}`,
  ).finally(closeClient)
}

/** A `.catch()` handler for requests: logs the cause and throws `directory-unavailable`. An `ApiError` passes through. */
export function throwDirectoryUnavailable(error: unknown): never {
  if (error instanceof ApiError) throw error
  log.error('directory-failed', { error })
  throw new ApiError('directory-unavailable', { status: 503 })
}
