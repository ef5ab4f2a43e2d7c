import type { ServiceHealth } from '../../shared/portal/service-health.ts'
import { probeLdapServer } from '../auth/ldap/connection.ts'
import { createSsoService } from '../auth/sso/service.ts'
import type { ServerContext } from '../context.ts'
import { verifySmtpConnection } from '../mail/smtp.ts'
import { MINUTE_MS } from '../runtime/clock.ts'
import { describeError } from '../runtime/errors.ts'
import { redactUrlPasswords } from '../runtime/log.ts'

const MAX_RESULT_AGE_MS = MINUTE_MS

interface Probe {
  health: ServiceHealth
  /** The `performance.now()` from which the probe is due. Infinite while it runs. */
  dueTime: number
  run(): Promise<unknown>
}

const probesByConfig = new WeakMap<ServerContext['config'], Probe[]>()

/**
 * Returns the last known health of each directory server, the mail server and each SSO provider. It never waits:
 * a result that is missing or older than a minute is refreshed in the background, for a later call.
 */
export function getServiceHealth(context: ServerContext): ServiceHealth[] {
  const probes = probesByConfig.getOrInsertComputed(context.config, () => createProbes(context))
  for (const probe of probes) if (performance.now() >= probe.dueTime) void runProbe(probe)
  return probes.map(({ health }) => health)
}

function createProbes(context: ServerContext): Probe[] {
  const { directory, mail, sso } = context.config
  const createProbe = (kind: ServiceHealth['kind'], name: string, run: Probe['run']): Probe => ({
    health: { kind, name, status: 'checking' },
    dueTime: 0,
    run,
  })
  return [
    ...(directory?.url ?? []).map((url) =>
      createProbe('directory', url, () => probeLdapServer(context, url)),
    ),
    ...(mail ? [createProbe('mail', `${mail.host}:${mail.port}`, () => verifySmtpConnection(context))] : []),
    ...sso.map((provider) =>
      createProbe('provider', provider.id, async () => createSsoService(context, provider).checkProvider()),
    ),
  ]
}

async function runProbe(probe: Probe) {
  probe.dueTime = Infinity
  const result = await probe.run().then(
    () => ({ status: 'ok' as const }),
    (error) => ({ status: 'failed' as const, error: redactUrlPasswords(describeError(error)) }),
  )
  const { kind, name } = probe.health
  probe.health = { kind, name, ...result, checkedAt: new Date().toISOString() }
  probe.dueTime = performance.now() + MAX_RESULT_AGE_MS
}
