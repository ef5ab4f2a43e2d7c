import { computed } from 'vue'
import { usePreference } from '@/app/composables/usePreference.ts'

/** The lifetime of a reset link that a user requests. */
const LINK_LIFETIME_MS = 60 * 60_000

interface StoredReturnUrl {
  url: string
  expiresAt: number
}

function parseStoredReturnUrl(value: unknown): StoredReturnUrl | undefined {
  const { url, expiresAt } = Object(value)
  return typeof url === 'string' && expiresAt > Date.now() ? { url, expiresAt } : undefined
}

/**
 * The `next` URL of a password reset in progress. The emailed link opens in a new tab, so it is kept in
 * local storage. It is untrusted; the sign-in page validates it like any other `next`.
 */
export function useResetReturnUrl() {
  const stored = usePreference('resetReturnUrl', parseStoredReturnUrl)
  return computed({
    get: () => stored.value?.url,
    set: (url) => (stored.value = url ? { url, expiresAt: Date.now() + LINK_LIFETIME_MS } : undefined),
  })
}
