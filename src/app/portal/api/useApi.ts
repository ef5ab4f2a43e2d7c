import { computed, nextTick, onScopeDispose, shallowRef, watch } from 'vue'
import { t, te } from '@/app/i18n/index.ts'
import { toMessageKey } from '@/app/portal/format.ts'
import { describeFailure } from '@/app/sign-in/describe-failure.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import type { ApiFailureCode } from '@/shared/portal/api.ts'
import type { Failure } from '@/shared/sign-in.ts'
import { ApiError, createApiClient, hasFailureCode, type ApiClient, type ApiFailure } from './client.ts'
import { requestReauthentication } from './reauthentication.ts'

/** Failures that mean the session store is out of date. */
const SESSION_FAILURE_CODES: ApiFailureCode[] = ['signed-out', 'session-changed', 'forbidden']

/** Returns the localized message for `failure`. Requires the namespace `api`. */
function describeApiFailure(failure: ApiFailure) {
  const name = toMessageKey(failure.code)
  const key = [`api.failure.${name}`, `admin.failure.${name}`].find((candidate) => te(candidate))
  return key ? t(key) : describeFailure(failure as Failure)
}

/** Returns the failure of an `ApiError`, and rethrows any other error. */
function getFailure(error: unknown) {
  if (error instanceof ApiError) return error.failure
  throw error
}

/**
 * Returns a client bound to the user who is signed in during the component's setup. After `stale-session` it
 * reauthenticates and retries once. After a session failure it refreshes the store, which makes the app
 * redirect to the sign-in form or remount the page.
 */
function useSessionClient(): ApiClient {
  const session = useSessionStore()
  const userId = session.user?.id
  const request = createApiClient(userId)

  return async (route, ...input) => {
    try {
      return await request(route, ...input).catch(async (error) => {
        // A passkey can sign in a different user, for whom the request was not intended.
        if (
          hasFailureCode(error, 'stale-session') &&
          (await requestReauthentication()) &&
          session.user?.id === userId
        )
          return request(route, ...input)
        throw error
      })
    } catch (error) {
      // If the refresh fails too, the original error is the one to report.
      if (SESSION_FAILURE_CODES.includes(getFailure(error).code)) await session.refresh().catch(() => {})
      throw error
    }
  }
}

/**
 * Loads data during setup. `data` keeps its last value while reloading and after a failure.
 *
 * @param load Sends the request.
 * @param options.watchSource A change of this getter's value triggers a reload.
 * @returns `data`, the last `failure`, its message as `error`, and `reload`, which never rejects with `ApiError`.
 * @example const { data: overview, error, reload } = useApiQuery((request) => request('GET /account'))
 */
export function useApiQuery<Data>(
  load: (request: ApiClient) => Promise<Data>,
  { watchSource }: { watchSource?: () => unknown } = {},
) {
  const request = useSessionClient()
  const data = shallowRef<Data>()
  const failure = shallowRef<ApiFailure>()
  let latestReload: Promise<boolean>
  let isDisposed = false

  /** Resolves to whether `data` is current. A superseded call discards its response and awaits the latest. */
  function reload(): Promise<boolean> {
    if (isDisposed) return Promise.resolve(false)
    const currentReload: Promise<boolean> = load(request).then(
      (result) => {
        if (currentReload !== latestReload) return latestReload
        data.value = result
        failure.value = undefined
        return true
      },
      (error) => {
        if (currentReload !== latestReload) return latestReload
        failure.value = getFailure(error)
        return false
      },
    )
    return (latestReload = currentReload)
  }

  if (watchSource) watch(watchSource, reload)
  onScopeDispose(() => (isDisposed = true))
  void reload()

  return { data, failure, error: computed(() => failure.value && describeApiFailure(failure.value)), reload }
}

interface RunOptions {
  /** Called after a lost response and the reload. If it returns true, the action counts as successful. */
  isApplied?: () => boolean
}

/**
 * Runs writes, one at a time, and keeps the last failure.
 *
 * @param options.reload Reloads the data that the actions change, and resolves to whether that succeeded.
 *   It runs after failures too, because the server may have processed a request whose response was lost.
 * @example
 * const { run, error } = useApiAction({ reload })
 * if (await run((request) => request('POST /account/passkeys/remove', { body: { id } }))) closeDialog()
 */
export function useApiAction({ reload }: { reload?: () => Promise<boolean> } = {}) {
  const request = useSessionClient()
  const failure = shallowRef<ApiFailure>()
  const isPending = shallowRef(false)
  /** True if a response was lost, and only the reloaded data can tell the user what happened. */
  const isResultUnknown = shallowRef(false)

  function clearFailure() {
    failure.value = undefined
    isResultUnknown.value = false
  }

  /** Resolves to whether `action` succeeded. A call during another one, as from a double click, is ignored. */
  async function run(action: (request: ApiClient) => Promise<unknown>, { isApplied }: RunOptions = {}) {
    if (isPending.value) return false
    isPending.value = true
    clearFailure()
    try {
      const actionFailure = await action(request).then(() => undefined, getFailure)
      const isReloaded = await reload?.()
      if (actionFailure?.code === 'unreachable') {
        // `isApplied` may read props, which receive the reloaded data in the next render.
        await nextTick()
        if (isApplied?.()) return true
        isResultUnknown.value = Boolean(isReloaded && !isApplied)
      }
      failure.value = actionFailure
      return !actionFailure
    } finally {
      isPending.value = false
    }
  }

  const error = computed(() =>
    isResultUnknown.value ? t('api.responseLost') : failure.value && describeApiFailure(failure.value),
  )

  return { run, isPending, failure, error, clearFailure }
}
