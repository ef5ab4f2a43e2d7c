// Loaded only if METRICS_PORT is set. Every label value comes from a fixed set or from the config, never from a request.
import type { RequestListener, Server, ServerResponse } from 'node:http'
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from '@prometheus-io/client'
import { AUDIT_EVENTS } from '../../shared/portal/audit.ts'
import type { ServiceHealth } from '../../shared/portal/service-health.ts'
import { log } from '../runtime/log.ts'
import { subscribeToAuditEvents } from './events.ts'

const DURATION_BUCKETS_SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 15]

/** The `handler` label by the first path segment. Any other request is `site`: a page or a static file. */
const HANDLER_BY_SEGMENT = new Map([
  ['api', 'api'],
  ['oidc', 'oidc'],
  ['.well-known', 'oidc'],
  ['healthz', 'health'],
  ['readyz', 'health'],
])

/** What the metrics describe. The functions are called at each scrape. */
export interface MetricSources {
  server: Server
  /** The path of `url`, with a trailing slash. */
  basePath: string
  getServiceHealth(): ServiceHealth[]
  countQueuedMail(): Promise<number>
}

export interface Metrics {
  /** Serves `GET /metrics`. */
  listener: RequestListener
  recordReload(isSuccessful: boolean): void
}

/** Starts collecting metrics, for the life of the process. */
export function createMetrics(sources: MetricSources): Metrics {
  const registry = new Registry()
  collectDefaultMetrics({ register: registry })
  registerRequestMetrics(registry, sources)
  registerAuditMetrics(registry)
  registerServiceMetrics(registry, sources)

  return {
    recordReload: registerReloadMetrics(registry),
    async listener(request, response) {
      if (request.url?.split('?')[0] !== '/metrics') return response.writeHead(404).end('See /metrics')
      if (request.method !== 'GET' && request.method !== 'HEAD')
        return response.writeHead(405, { Allow: 'GET, HEAD' }).end()
      try {
        const text = await registry.metrics()
        response.writeHead(200, { 'Content-Type': registry.contentType }).end(text)
      } catch (error) {
        log.error('metrics-failed', { error })
        response.writeHead(500).end()
      }
    },
  }
}

function registerRequestMetrics(registry: Registry, { server, basePath }: MetricSources) {
  // The gate is the hot path, so it only increments an integer. The library sees the totals at a scrape.
  const gateCountByStatus = new Map<number, number>()
  function countGateResponse(this: ServerResponse) {
    gateCountByStatus.set(this.statusCode, (gateCountByStatus.get(this.statusCode) ?? 0) + 1)
  }

  const requests = new Counter({
    name: 'foyer_http_requests_total',
    help: 'HTTP responses, by handler and status code.',
    labelNames: ['handler', 'status'],
    registers: [registry],
    collect() {
      for (const [status, count] of gateCountByStatus) this.inc({ handler: 'gate', status }, count)
      gateCountByStatus.clear()
    },
  })
  const durations = new Histogram({
    name: 'foyer_http_request_duration_seconds',
    help: 'The time until a response is sent, by handler. The gate is not timed.',
    labelNames: ['handler'],
    buckets: DURATION_BUCKETS_SECONDS,
    registers: [registry],
  })

  server.prependListener('request', ({ url = '' }, response) => {
    // A reverse proxy may keep or strip the base path.
    const startIndex = url.startsWith(basePath) ? basePath.length : 1
    if (url.startsWith('gate/', startIndex)) return response.on('finish', countGateResponse)
    const [segment = ''] = url.slice(startIndex).split(/[/?]/, 1)
    const handler = HANDLER_BY_SEGMENT.get(segment) ?? 'site'
    const stopTimer = durations.startTimer({ handler })
    response.on('finish', () => {
      stopTimer()
      requests.inc({ handler, status: response.statusCode })
    })
  })
}

function registerAuditMetrics(registry: Registry) {
  const events = new Counter({
    name: 'foyer_audit_events_total',
    help: 'Audit events that this instance recorded, by event.',
    labelNames: ['event'],
    registers: [registry],
  })
  // `rate` misses the first increment of a series that did not start at zero.
  for (const event of AUDIT_EVENTS) events.inc({ event }, 0)
  subscribeToAuditEvents(({ event }) => events.inc({ event }))
}

function registerServiceMetrics(registry: Registry, sources: MetricSources) {
  new Gauge({
    name: 'foyer_service_up',
    help: 'Whether the last probe of a directory server, the mail server or an SSO provider succeeded.',
    labelNames: ['kind', 'name'],
    registers: [registry],
    collect() {
      // A reload may have removed a service.
      this.reset()
      for (const { kind, name, status } of sources.getServiceHealth())
        if (status !== 'checking') this.set({ kind, name }, Number(status === 'ok'))
    },
  })
  new Gauge({
    name: 'foyer_mail_queue_length',
    help: 'Undelivered emails, across all instances. NaN if the database is unavailable.',
    registers: [registry],
    async collect() {
      this.set(await sources.countQueuedMail().catch(() => NaN))
    },
  })
}

function registerReloadMetrics(registry: Registry): Metrics['recordReload'] {
  const reloads = new Counter({
    name: 'foyer_config_reloads_total',
    help: 'Config reloads, by result.',
    labelNames: ['result'],
    registers: [registry],
  })
  const lastResult = new Gauge({
    name: 'foyer_config_last_reload_successful',
    help: '0 if the last reload was refused, so that the config file is not in effect.',
    registers: [registry],
  })
  for (const result of ['success', 'failure']) reloads.inc({ result }, 0)
  lastResult.set(1)
  return (isSuccessful) => {
    reloads.inc({ result: isSuccessful ? 'success' : 'failure' })
    lastResult.set(Number(isSuccessful))
  }
}
