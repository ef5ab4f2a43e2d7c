import { t } from '@/app/i18n/index.ts'
import type { Failure } from '@/shared/sign-in.ts'
import type { Backend } from './backend.ts'

const NO_BACKEND: Failure = {
  kind: 'failure',
  code: 'unreachable',
  // A getter, so that the text follows a change of locale.
  get message() {
    return t('signIn.noBackend')
  },
}

/** Used when foyer.yaml has no `backend`. It reports that when the form opens, and rejects every sign-in. */
export const unconfiguredBackend: Backend = {
  currentUser: async () => undefined,
  signOut: async () => true,
  signIn: async () => NO_BACKEND,
  resume: async () => NO_BACKEND,
}
