import { unrefElement, type MaybeComputedElementRef } from '@vueuse/core'
import { computed, onScopeDispose, toValue, type MaybeRefOrGetter } from 'vue'
import type { BackdropConfig } from '@/shared/page-config.ts'
import { useBackdropStore, type PreviewOptions } from './store.ts'
import { useOffsetRect } from './useOffsetRect.ts'

export interface UseBackdropOptions {
  /** The element that covers part of the backdrop. An effect keeps its logo outside it. */
  card?: MaybeComputedElementRef
  /** Makes this a preview, which the visitor's choice and the URL do not override. */
  getPreview?: () => PreviewOptions
}

/**
 * Shows `config` behind the page while the calling component is mounted. The most recent caller wins.
 * The canvas outlives every page, so a navigation is a cross-fade.
 */
export function useBackdrop(
  config: MaybeRefOrGetter<BackdropConfig>,
  { card, getPreview }: UseBackdropOptions = {},
) {
  const store = useBackdropStore()
  const occludedRect = useOffsetRect(() => unrefElement(card) as HTMLElement | undefined)

  onScopeDispose(
    store.addRequest(() => ({
      config: toValue(config),
      occludedRect: occludedRect.value,
      preview: getPreview?.(),
    })),
  )

  return {
    /** Makes the backdrop respond briefly to a failed or successful sign-in. */
    sendSignal: store.sendSignal,
    /** Whether the effect draws the brand's name, so that the page need not. */
    showsLogo: computed(() => Boolean(store.placeholder?.showsLogo) && store.status !== 'still'),
    /** Whether text directly on the backdrop should be dark. */
    isLight: computed(() => Boolean(store.placeholder?.isLight)),
  }
}
