import { ref, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { getUserKey, useSessionStore } from '@/app/stores/session.ts'
import { getLoginRoute } from './login-route.ts'

/**
 * Keeps an open `meta.signedIn` page consistent with the session. When the session ends, it redirects to the
 * sign-in page. When another user signs in, `pageKey` changes, so that the page is created again.
 */
export function useSessionGuard() {
  const route = useRoute()
  const router = useRouter()
  const session = useSessionStore()
  const pageKey = ref(0)

  watch(
    () => getUserKey(session.user),
    (userKey, previousKey) => {
      if (!route.meta.signedIn || !previousKey) return
      if (userKey) pageKey.value++
      // After its own sign-out, a tab chooses where to go.
      else if (!session.hasSignedOut) void router.replace(getLoginRoute(router, route.fullPath))
    },
  )

  return { pageKey }
}
