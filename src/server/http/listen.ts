import { once } from 'node:events'
import { createServer, type RequestListener, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { ConfigError } from '../../config/config-error.ts'

export const DEFAULT_PORT = 3000

const SERVER_OPTIONS = {
  // The gate receives the cookies of every app on the domain.
  maxHeaderSize: 64 * 1024,
  headersTimeout: 10_000,
  requestTimeout: 30_000,
  connectionsCheckingInterval: 1000,
  // Longer than a proxy's idle timeout, so that no proxy sends a request on a connection that is closing.
  keepAliveTimeout: 125_000,
}

/**
 * Starts an HTTP server on `HOST` and `PORT`, and returns it with its address.
 *
 * @param prefix Selects other variables, such as `METRICS_` for `METRICS_PORT`. The host still defaults to `HOST`.
 * @throws {ConfigError} If the port is invalid or cannot be bound.
 */
export async function startHttpServer(listener: RequestListener, env: NodeJS.ProcessEnv, prefix = '') {
  const portVariable = `${prefix}PORT`
  const hostVariable = env[`${prefix}HOST`] ? `${prefix}HOST` : 'HOST'
  const port = Number(env[portVariable] || DEFAULT_PORT)
  const host = env[hostVariable] || '127.0.0.1'
  if (!Number.isInteger(port) || port < 0 || port > 65_535)
    throw new ConfigError(`${portVariable} must be a number from 0 to 65535, not "${env[portVariable]}".`)

  const server = createServer(SERVER_OPTIONS, listener).listen(port, host)
  await once(server, 'listening').catch(({ code, message }: NodeJS.ErrnoException) => {
    throw new ConfigError(
      code === 'EADDRINUSE'
        ? `Port ${port} is in use. Set ${portVariable} to a free one.`
        : `Cannot listen on ${hostVariable} ${host} and ${portVariable} ${port}: ${message}`,
    )
  })
  return { server, ...(server.address() as AddressInfo) }
}

/** Stops accepting connections, and resolves when every in-flight request has its response. */
export async function drainServer(server: Server) {
  server.prependListener('request', (_, response) => response.setHeader('Connection', 'close'))
  // `close` ends only the connections that are idle at that moment.
  const idleTimer = setInterval(() => server.closeIdleConnections(), 50)
  await once(server.close(), 'close')
  clearInterval(idleTimer)
}
