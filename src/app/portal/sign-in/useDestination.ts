import { computed, shallowRef } from 'vue'
import { t } from '@/app/i18n/index.ts'
import { requestApi } from '@/app/portal/api/client.ts'
import type { Destination } from '@/shared/portal/apps.ts'
import { getReturnUrl } from '@/shared/return-url.ts'
import { isReauthenticationPending } from './reauthentication-request.ts'
import { hasUnsavedRecoveryCodes } from './session-status.ts'

/**
 * Returns the app that `next` leads to, or undefined if it is not a listed app's URL. The page has no list of
 * apps, so the server checks this one URL. Rejects with `ApiError`.
 */
export async function fetchDestination(next: string | undefined): Promise<Destination | undefined> {
  // The gate writes absolute URLs; the portal's own pages write paths.
  if (!next || !/^https?:/i.test(next)) return undefined
  return (await requestApi('GET /destination', { query: { next } })).destination
}

/** Appends the page's fragment to `url` unless it has one. A deep link's fragment survives the gate's redirect. */
export const restoreFragment = (url: string) => (url.includes('#') ? url : url + location.hash)

/** Provides the sign-in page with the name, backdrop and URL of the app in its `next` parameter. */
export function useDestination() {
  const next = getReturnUrl(location.search)
  const destination = shallowRef<Destination>()
  const requiresNewSignIn = isReauthenticationPending()

  async function loadDestination() {
    destination.value = await fetchDestination(next).catch(() => undefined)
    return destination.value
  }
  const initialRequest = loadDestination()

  return {
    requiresNewSignIn,
    loginHint: new URLSearchParams(location.search).get('login_hint') ?? undefined,
    lead: computed(() => {
      const app = destination.value?.name
      return (
        app && (requiresNewSignIn ? t('portal.signInAgainFor', { app }) : t('portal.continueTo', { app }))
      )
    }),
    backdrop: computed(() => destination.value?.backdrop),

    async resolveUrl() {
      // Retries once, because the first request may have failed with a network error.
      const url = ((await initialRequest) ?? (await loadDestination()))?.url
      if (!url || !hasUnsavedRecoveryCodes.value) return url
      // The app cannot prompt for the codes, so the launcher does, and then continues to `next`.
      return new URL(`apps?${new URLSearchParams({ next: restoreFragment(url) })}`, document.baseURI).href
    },
  }
}
