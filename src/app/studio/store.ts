import { useManualRefHistory } from '@vueuse/core'
import { defineStore } from 'pinia'
import { computed, shallowRef } from 'vue'
import { applyOverrides } from '@/app/backdrop/apply-overrides.ts'
import { useBackdropStore } from '@/app/backdrop/store.ts'
import { config } from '@/app/config.ts'
import { POSTER_SECONDS } from '@/backdrop/core/protocol.ts'
import type { SettingValues } from '@/backdrop/core/settings.ts'
import { resolveBackdropConfig } from '@/backdrop/effects/resolve-config.ts'
import type { BackdropConfig, BackdropPage } from '@/shared/page-config.ts'
import { updateSettings, type Draft } from './draft.ts'
import { decodeDraft } from './share-link.ts'

/** The sizes of the preview, in CSS pixels. */
export const DEVICE_SIZES = { desktop: { width: 1280, height: 720 }, phone: { width: 390, height: 844 } }

const MAX_UNDO_STEPS = 200

/** Changes with the same merge key that are less than this far apart, as in a drag, are one undo step. */
const MERGE_INTERVAL_MS = 800

export const useStudioStore = defineStore('studio', () => {
  const { urlOverride, isPaused } = useBackdropStore()
  const { landing, login } = config.backdrop
  const deployedDraft: Draft = { accent: config.brand.accent, landing, login }

  const draft = shallowRef<Draft>({ ...deployedDraft, login: applyOverrides(login, [urlOverride]) })
  const history = useManualRefHistory(draft, { capacity: MAX_UNDO_STEPS })
  const page = shallowRef<BackdropPage>('login')
  const device = shallowRef<keyof typeof DEVICE_SIZES>('desktop')
  /** The time of the paused preview, or undefined while it plays. */
  const fixedTimeSeconds = shallowRef(urlOverride.time ?? (isPaused ? POSTER_SECONDS : undefined))
  const isLinkInvalid = shallowRef(false)

  const brand = computed(() => ({ ...config.brand, accent: draft.value.accent }))
  /** The backdrop of the selected page. */
  const backdropConfig = computed(() => draft.value[page.value])
  const settings = computed(() => resolveBackdropConfig(backdropConfig.value, brand.value).settings)

  let lastCommit: { mergeKey?: string; draft?: Draft } = {}

  function commitDraft(changes: Partial<Draft>, mergeKey?: string) {
    // After an undo, the draft is no longer the one last committed.
    const isMerged =
      mergeKey !== undefined &&
      mergeKey === lastCommit.mergeKey &&
      draft.value === lastCommit.draft &&
      Date.now() - history.last.value.timestamp < MERGE_INTERVAL_MS
    draft.value = { ...draft.value, ...changes }
    lastCommit = { mergeKey, draft: draft.value }
    if (isMerged) history.last.value = { snapshot: draft.value, timestamp: Date.now() }
    else history.commit()
  }

  /** Loads the draft in the `fragment` of a share link. */
  function openLink(fragment: string) {
    const linkedDraft = decodeDraft(fragment)
    isLinkInvalid.value = !linkedDraft
    if (linkedDraft) commitDraft(linkedDraft)
  }

  function selectBackdrop(selection: BackdropConfig) {
    commitDraft({ [page.value]: applyOverrides(backdropConfig.value, [selection]) })
  }

  function setSettings(changes: SettingValues) {
    const mergeKey = `${page.value}.${Object.keys(changes)}`
    commitDraft({ [page.value]: updateSettings(backdropConfig.value, changes, brand.value) }, mergeKey)
  }

  return {
    draft,
    page,
    device,
    fixedTimeSeconds,
    isLinkInvalid,
    brand,
    backdropConfig,
    settings,
    canUndo: history.canUndo,
    canRedo: history.canRedo,
    undo: history.undo,
    redo: history.redo,
    reset: () => commitDraft(deployedDraft),
    setAccent: (accent: string) => commitDraft({ accent }, 'accent'),
    openLink,
    selectBackdrop,
    setSettings,
  }
})
