// The provider's entry point. Nothing here imports the library statically.
import { setTimeout as sleep } from 'node:timers/promises'
import type { ServerContext } from '../context.ts'
import { MINUTE_MS } from '../runtime/clock.ts'
import { log } from '../runtime/log.ts'
import { listOidcApps } from './access.ts'
import { listDueClientIds, sendDueLogouts } from './backchannel-logout.ts'
import { reconcileAllUsers, reconcileQueuedUsers } from './reconcile.ts'

export { createOidcRoutes } from './routes.ts'

const POLL_INTERVAL_MS = 1000
const FULL_RECONCILIATION_INTERVAL_MS = 5 * MINUTE_MS

/** Starts reconciliation and back-channel logout, if an app has `oidc`. Returns a function that stops them. */
export function scheduleOidcJobs(context: ServerContext): () => void {
  const controller = new AbortController()
  const { signal } = controller
  const busyClientIds = new Set<string>()
  const logFailure = (error: unknown) => signal.aborted || log.error('oidc-job-failed', { error })

  async function repeatJob(intervalMs: number, job: () => Promise<void>) {
    while (!signal.aborted) {
      await job().catch(logFailure)
      await sleep(intervalMs, undefined, { ref: false, signal }).catch(() => {})
    }
  }

  /** Each client has its own loop, so that one that times out does not delay the others. */
  async function startDeliveries() {
    for (const clientId of await listDueClientIds(context.db)) {
      if (busyClientIds.has(clientId)) continue
      busyClientIds.add(clientId)
      void sendDueLogouts(context, clientId, signal)
        .catch(logFailure)
        .finally(() => busyClientIds.delete(clientId))
    }
  }

  if (listOidcApps(context).length) {
    void repeatJob(FULL_RECONCILIATION_INTERVAL_MS, () => reconcileAllUsers(context, signal))
    void repeatJob(POLL_INTERVAL_MS, () => reconcileQueuedUsers(context).then(startDeliveries))
  }
  return () => controller.abort()
}
