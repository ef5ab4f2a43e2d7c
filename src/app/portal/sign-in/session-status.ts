import { shallowRef } from 'vue'
import { requestApi } from '@/app/portal/api/client.ts'
import type { SessionStatus } from '@/shared/portal/account.ts'
import type { Failure } from '@/shared/sign-in.ts'

/** Whether the signed-in user has recovery codes that they have not confirmed as saved. */
export const hasUnsavedRecoveryCodes = shallowRef(false)

let pendingRequest: Promise<SessionStatus> | undefined
let deferredFailure: Failure | undefined

/** Requests the session status and updates `hasUnsavedRecoveryCodes`. Rejects with `ApiError`. */
export async function fetchSessionStatus() {
  const request = (pendingRequest = requestApi('GET /session'))
  try {
    const status = await request
    hasUnsavedRecoveryCodes.value = Boolean(status.recoveryCodesUnsaved)
    return status
  } finally {
    if (pendingRequest === request) pendingRequest = undefined
  }
}

/** Like `fetchSessionStatus`, but reuses a request that is in flight. */
export const getSessionStatus = () => pendingRequest ?? fetchSessionStatus()

/** Keeps `failure` for the next page, if the current one is about to be replaced. Undefined clears it. */
export function setDeferredFailure(failure?: Failure) {
  deferredFailure = failure
}

/** Returns and clears the deferred failure. */
export function consumeDeferredFailure() {
  const failure = deferredFailure
  deferredFailure = undefined
  return failure
}
