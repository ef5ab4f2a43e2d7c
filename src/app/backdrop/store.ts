import { useMediaQuery } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, shallowRef } from 'vue'
import { usePreference } from '@/app/composables/usePreference.ts'
import { config } from '@/app/config.ts'
import type {
  Backdrop,
  BackdropError,
  BackdropStatus,
  Brand,
  Rect,
  RenderStats,
  Signal,
} from '@/backdrop/index.ts'
import { BACKDROP_PAGES, type BackdropConfig, type BackdropPlaceholder } from '@/shared/page-config.ts'
import { hasSelection, parseUrlOverride, parseVisitorChoice, type BackdropOverride } from './overrides.ts'

/** The options that the studio sets for its preview. */
export interface PreviewOptions {
  brand: Brand
  time?: number
  pixelRatio: number
}

/** What one page requests of the backdrop. */
export interface BackdropRequest {
  config: BackdropConfig
  occludedRect?: Rect
  preview?: PreviewOptions
}

/** The state of the app's one backdrop. It is in the first load, so it imports no effect: LiveBackdrop.vue does. */
export const useBackdropStore = defineStore('backdrop', () => {
  const requestGetters = shallowRef<(() => BackdropRequest)[]>([])
  // During a navigation there is no request, and the previous one stays.
  const request = computed<BackdropRequest>(
    (previous) => requestGetters.value.at(-1)?.() ?? previous ?? { config: config.backdrop.login },
  )
  const visitorChoice = usePreference('backdrop', parseVisitorChoice)
  const urlOverride = shallowRef(parseUrlOverride(location.search))
  const prefersReducedMotion = useMediaQuery('(prefers-reduced-motion: reduce)')
  const isPaused = computed(() => visitorChoice.value.paused ?? prefersReducedMotion.value)

  /** What overrides `request.config`, lowest priority first. */
  const overrides = computed<BackdropOverride[]>(() => {
    if (request.value.preview) return []
    return [...(config.backdrop.visitorsMayChoose ? [visitorChoice.value] : []), urlOverride.value]
  })

  // LiveBackdrop.vue writes these.
  const instance = shallowRef<Pick<Backdrop, 'sendSignal' | 'captureScreenshot'> | null>()
  const status = shallowRef<BackdropStatus>('loading')
  const stats = shallowRef<RenderStats>()
  const resolvedPlaceholder = shallowRef<BackdropPlaceholder>()
  /** The reason for the fallback, until the next frame is drawn. */
  const sceneError = shallowRef<BackdropError>()
  const mediaError = shallowRef<BackdropError>()

  /** Until the effects have loaded, only the placeholders that came with the page are known. */
  const placeholder = computed(() => {
    if (resolvedPlaceholder.value || overrides.value.some(hasSelection)) return resolvedPlaceholder.value
    const page = BACKDROP_PAGES.find((name) => config.backdrop[name] === request.value.config)
    return page && config.placeholders?.[page]
  })

  /** Adds a request, which wins over earlier ones. Returns a function that removes it. */
  function addRequest(getRequest: () => BackdropRequest) {
    requestGetters.value = [...requestGetters.value, getRequest]
    return () => void (requestGetters.value = requestGetters.value.filter((other) => other !== getRequest))
  }

  /** Stores the visitor's choice, which then also replaces the URL's. With no argument, restores the default. */
  function selectBackdrop({ effect, preset }: BackdropOverride = {}) {
    visitorChoice.value = { paused: visitorChoice.value.paused, effect, preset }
    urlOverride.value = { ...urlOverride.value, effect: undefined, preset: undefined }
  }

  function togglePause() {
    // Only a value that differs from the system's preference is stored, so a later change of that still applies.
    const paused = isPaused.value === prefersReducedMotion.value ? !isPaused.value : undefined
    visitorChoice.value = { ...visitorChoice.value, paused }
  }

  const sendSignal = (signal: Signal) => instance.value?.sendSignal(signal)

  return {
    request,
    overrides,
    urlOverride,
    isPaused,
    instance,
    status,
    stats,
    resolvedPlaceholder,
    placeholder,
    sceneError,
    mediaError,
    addRequest,
    selectBackdrop,
    togglePause,
    sendSignal,
  }
})
