import { config } from '@/app/config.ts'
import { portal } from '@/app/extension.ts'
import type { BackendConfig } from '@/shared/backend-schema.ts'
import type { Backend } from './backend.ts'
import { onDemand } from './on-demand.ts'
import { unconfiguredBackend } from './unconfigured.ts'

/** Returns the backend that `settings`, the `backend` section of foyer.yaml, describes. */
function selectBackend(settings?: BackendConfig): Backend {
  if (settings?.type === 'http')
    return onDemand(['signIn', 'answer'], async () => (await import('./http.ts')).createHttpBackend(settings))
  if (settings?.type === 'oidc')
    return onDemand(['signInAt', 'resume'], async () =>
      (await import('./oidc.ts')).createOidcBackend(settings),
    )
  return unconfiguredBackend
}

/** The backend that the app signs in against. */
export const backend = portal?.backend ?? selectBackend(config.backend)
