import { useStorage } from '@vueuse/core'
import { computed } from 'vue'

/**
 * Returns a ref that is stored as JSON under `foyer.NAME` in `localStorage`, and shared between tabs.
 * Where storage is blocked or full, the value lasts until the page is unloaded.
 * @param parse Converts whatever is stored, which may be null or of any shape, to a valid value.
 */
export function usePreference<Value>(name: string, parse: (stored: unknown) => Value) {
  const stored = useStorage<unknown>(`foyer.${name}`, null, undefined, {
    serializer: { read: JSON.parse, write: JSON.stringify },
    shallow: true,
    onError: () => {},
  })
  return computed({ get: () => parse(stored.value), set: (value) => (stored.value = value) })
}
