import { watchEffect } from 'vue'
import { config } from '@/app/config.ts'

/** Keeps `document.title` at "TITLE · BRAND", or at the brand name if there is no `getTitle`. */
export function usePageTitle(getTitle?: () => string) {
  watchEffect(() => (document.title = [getTitle?.(), config.brand.name].filter(Boolean).join(' · ')))
}
