import { computed } from 'vue'
import { useRouter } from 'vue-router'
import { config } from '@/app/config.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import { backend } from './backends/index.ts'
import { getLoginRoute } from './login-route.ts'

const apiUrl = new URL(config.backend?.api ?? '', document.baseURI)

/** For pages that need a session. Returns the signed-in `user`, and a `fetch` that calls the API as that user. */
export function useSignedIn() {
  const router = useRouter()
  const session = useSessionStore()

  /**
   * Like `fetch`, but resolves a path against the API's URL, and sends credentials to that origin only.
   * On HTTP 401 it redirects to the sign-in page, which leads back here, and still returns the response.
   */
  async function fetchAsUser(input: RequestInfo | URL, init?: RequestInit) {
    const request = new Request(
      typeof input === 'string' ? new URL(input.replace(/^\/+/, ''), apiUrl) : input,
      init,
    )
    if (new URL(request.url).origin !== apiUrl.origin) return fetch(request)

    const response = await (backend.fetch?.(request) ?? fetch(request))
    const { path, fullPath } = router.currentRoute.value
    if (response.status === 401 && path !== '/login') {
      session.user = undefined
      void router.replace(getLoginRoute(router, fullPath))
    }
    return response
  }

  return { user: computed(() => session.user), fetch: fetchAsUser }
}
