import { shallowRef } from 'vue'
import type { Router } from 'vue-router'
import type { Failure } from '@/shared/sign-in.ts'
import { BackendError } from './sign-in/backends/backend.ts'

const PROBE_TIMEOUT_MS = 10_000
const RELOAD_COOLDOWN_MS = 30_000

type LoadErrorCause = 'upgraded' | 'server-error' | 'unreachable'

/** Set while a page cannot be shown: the cause, and the URL that a retry opens. */
export const pageError = shallowRef<{ failure: Failure; url: string }>()

/**
 * Determines why a chunk did not load, which browsers do not report, by requesting the page again.
 * The entry script's content hash covers the names of all other files, so a new name means an upgrade.
 */
async function diagnoseLoadError(): Promise<LoadErrorCause> {
  const entryUrl = document.querySelector('script[type=module]')?.getAttribute('src') ?? ''
  try {
    const response = await fetch(document.baseURI, { signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) })
    return response.ok && !(await response.text()).includes(entryUrl) ? 'upgraded' : 'server-error'
  } catch {
    return 'unreachable'
  }
}

const toFailure = (cause: LoadErrorCause): Failure => ({
  kind: 'failure',
  code: cause === 'upgraded' ? 'server-error' : cause,
})

/**
 * Replaces the current page with the error page, after a chunk that it cannot work without has failed to load.
 * Returns the failure that is shown.
 */
export async function showLoadError(): Promise<Failure> {
  const failure = toFailure(await diagnoseLoadError())
  pageError.value = { failure, url: location.href }
  return failure
}

/** While old and new instances both serve requests, a reload can fail again. This prevents a reload loop. */
function wasJustReloaded() {
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[]
  return performance.now() < RELOAD_COOLDOWN_MS && navigation?.type === 'reload'
}

/**
 * Handles failed navigations and failed chunks. An upgrade removes files that an open tab has yet to load,
 * and the tab then loads the new version. Any other failed navigation sets `pageError`.
 */
export function handleLoadErrors(router: Router) {
  let isNavigationFailing = false
  let hasUnsavedInput = false
  let wasLastActionSubmit = false

  router.onError(async (error, to, from) => {
    const url = router.resolve(to.fullPath).href
    if (error instanceof BackendError) {
      pageError.value = { failure: error.failure, url }
      return
    }
    console.error(error)
    isNavigationFailing = from.matched.length > 0
    const cause = await diagnoseLoadError()
    if (cause === 'upgraded' && from.matched.length) location.assign(url)
    else pageError.value = { failure: toFailure(cause), url }
  })

  router.afterEach((to, from) => {
    hasUnsavedInput &&= to.path === from.path
    pageError.value = undefined
  })

  for (const type of ['input', 'submit', 'keydown', 'pointerdown'])
    addEventListener(type, () => {
      hasUnsavedInput ||= type === 'input'
      wasLastActionSubmit = type === 'submit'
    })

  addEventListener('vite:preloadError', async () => {
    isNavigationFailing = false
    if ((await diagnoseLoadError()) !== 'upgraded' || isNavigationFailing) return
    // A part of the page failed. A reload discards typed input, which only the form's next step justifies.
    if ((!hasUnsavedInput || wasLastActionSubmit) && !wasJustReloaded()) location.reload()
  })
}
