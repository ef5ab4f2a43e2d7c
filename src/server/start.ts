import type { RequestListener, Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { isatty } from 'node:tty'
import { getRequestListener } from '@hono/node-server'
import { getServiceHealth } from './admin/service-health.ts'
import { createApp } from './app.ts'
import { scheduleLdapRecheck } from './auth/ldap/recheck.ts'
import { prepareFirstAdmin } from './auth/setup/first-admin.ts'
import { scheduleCleanup } from './cleanup.ts'
import { createServerContext, type ServerContext } from './context.ts'
import { drainServer, startHttpServer } from './http/listen.ts'
import { scheduleMailRetries } from './mail/password-link.ts'
import { countQueuedMail } from './mail/queue.ts'
import { subscribeToAuditEvents } from './metrics/events.ts'
import { scheduleOidcJobs } from './oidc-provider/index.ts'
import { reloadServerContext } from './reload.ts'
import { describeError } from './runtime/errors.ts'
import { log } from './runtime/log.ts'
import type { Frontend } from './site/frontend.ts'

/** How long in-flight work may continue after a stop signal. Docker sends SIGKILL after ten seconds. */
const SHUTDOWN_TIMEOUT_MS = 8000

/** Each starts background jobs, and returns a function that stops them. */
const JOB_SCHEDULERS = [scheduleLdapRecheck, scheduleCleanup, scheduleMailRetries, scheduleOidcJobs]

export type FrontendFactory = (context: ServerContext, server: Server) => Frontend | Promise<Frontend>

/** Everything that depends on the config. A reload replaces it whole, and requests in flight finish on the old one. */
interface Generation {
  context: ServerContext
  listener: RequestListener
  jobs: DisposableStack
}

/**
 * Starts the HTTP server and the background jobs. SIGHUP reloads the config, and SIGINT or SIGTERM shuts them down
 * gracefully.
 */
export async function startServer(createFrontend: FrontendFactory): Promise<void> {
  // By default SIGHUP terminates the process, so one that arrives during startup is deferred.
  const startup = Promise.withResolvers<void>()
  const hadTerminal = isatty(process.stdout.fd)
  process.on('SIGHUP', async () => {
    await startup.promise
    // A terminal also sends SIGHUP when it closes, after which it is no longer a TTY.
    if (hadTerminal && !isatty(process.stdout.fd)) await shutDown()
    else reloadConfig()
  })

  // The server listens first, because with PORT=0 the default `url` depends on the assigned port.
  let listener: RequestListener = (_, response) => response.writeHead(503, { 'Retry-After': 1 }).end()
  const { server, ...addressInfo } = await startHttpServer(
    (request, response) => listener(request, response),
    process.env,
  )

  const context = await createServerContext({ ...process.env, PORT: String(addressInfo.port) })
  const frontend = await createFrontend(context, server)
  subscribeToAuditEvents(({ event, subject, actor, address, detail }) =>
    log.info('audit', { action: event, subject, actor, address, detail }),
  )
  let generation: Generation | undefined
  const getContext = () => generation?.context ?? context
  const metrics = process.env.METRICS_PORT ? await startMetrics(server, getContext) : undefined
  const setupLink = await prepareFirstAdmin(context)

  function activateContext(nextContext: ServerContext) {
    const nextGeneration = startGeneration(nextContext, frontend)
    generation?.jobs.dispose()
    generation = nextGeneration
    listener = nextGeneration.listener
  }
  activateContext(context)

  function reloadConfig() {
    if (!server.listening) return
    try {
      activateContext(reloadServerContext(getContext()))
      metrics?.recordReload(true)
      log.info('reloaded')
    } catch (error) {
      metrics?.recordReload(false)
      log.error('reload-failed', {
        reason: describeError(error),
        message: 'The previous config stays in effect.',
      })
    }
  }

  async function shutDown() {
    // `npm start` forwards a Ctrl+C that the terminal has already sent, so a signal may arrive twice.
    if (!server.listening) return
    log.info('stopping')
    generation?.jobs.dispose()
    setTimeout(() => {
      log.warn('stop-cut-short', { ms: SHUTDOWN_TIMEOUT_MS })
      process.exit()
    }, SHUTDOWN_TIMEOUT_MS).unref()
    // The database closes only when the event loop is empty, because mail is sent after its request's response.
    process.once('beforeExit', () => context.database.close())
    await Promise.all([drainServer(server), metrics && drainServer(metrics.server), frontend.close?.()])
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, shutDown)

  console.log(formatStartupMessage(context.url, addressInfo, metrics, setupLink))
  startup.resolve()
}

/** @throws {ConfigError} If a secret that the config needs is missing. No job is left running then. */
function startGeneration(context: ServerContext, frontend: Frontend): Generation {
  const appListener = getRequestListener(createApp(context, frontend).fetch)
  const listener = frontend.wrapListener?.(appListener) ?? appListener
  using jobs = new DisposableStack()
  for (const scheduleJobs of JOB_SCHEDULERS) jobs.defer(scheduleJobs(context))
  return { context, listener, jobs: jobs.move() }
}

/** Serves the metrics of `server` on `METRICS_PORT`. `getContext` returns the context of the current config. */
async function startMetrics(server: Server, getContext: () => ServerContext) {
  const { createMetrics } = await import('./metrics/prometheus.ts')
  const { db, env, url } = getContext()
  const { listener, recordReload } = createMetrics({
    server,
    basePath: url.pathname,
    getServiceHealth: () => getServiceHealth(getContext()),
    countQueuedMail: () => countQueuedMail(db),
  })
  return { ...(await startHttpServer(listener, env, 'METRICS_')), recordReload }
}

const formatAddress = ({ address, family, port }: AddressInfo) =>
  `${family === 'IPv6' ? `[${address}]` : address}:${port}`

function formatStartupMessage(
  url: URL,
  address: AddressInfo,
  metricsAddress?: AddressInfo,
  setupLink?: string,
) {
  const lines = [`Foyer is at ${url} (listening on ${formatAddress(address)})`]
  if (metricsAddress) lines.push(`Metrics are at http://${formatAddress(metricsAddress)}/metrics`)
  if (setupLink)
    lines.push('', 'Create the first admin here. The link works once, within a day:', `  ${setupLink}`)
  return lines.join('\n')
}
