<script setup lang="ts">
import { computed, useTemplateRef, watchEffect } from 'vue'
import { config } from '@/app/config.ts'
import { effects } from '@/backdrop/effects/index.ts'
import { hasScene } from '@/backdrop/effects/resolve-config.ts'
import { resolvePresetId, type BackdropError, type Effect } from '@/backdrop/index.ts'
import { FoyerBackdrop } from '@/backdrop/vue/index.ts'
import { createPlaceholder, getPosterUrl } from '@/shared/backdrop-placeholder.ts'
import { applyOverrides } from './apply-overrides.ts'
import { createWorker } from './preload.ts'
import { useBackdropStore } from './store.ts'

const store = useBackdropStore()
const backdrop = useTemplateRef('backdrop')

const backdropConfig = computed(() => applyOverrides(store.request.config, store.overrides))
const effectId = computed(() => backdropConfig.value.effect)
const preview = computed(() => store.request.preview)
const brand = computed(() => preview.value?.brand ?? config.brand)

const effect = computed<Effect>(() => {
  const id = effectId.value
  return {
    ...effects[id],
    id,
    createWorker: hasScene(id) ? createWorker : undefined,
    getPosterUrl: (preset, size) => getPosterUrl(id, preset, size),
  }
})

watchEffect(() => (store.instance = backdrop.value))
watchEffect(() => (store.resolvedPlaceholder = createPlaceholder(backdropConfig.value, brand.value)))

function onError(error: BackdropError) {
  if (error.url) store.mediaError = error
  else store.sceneError = error
}
</script>

<!-- Connects the store to the FoyerBackdrop component. -->
<template>
  <FoyerBackdrop
    ref="backdrop"
    :effect
    :preset="resolvePresetId(effect, backdropConfig.preset)"
    :settings="backdropConfig.settings"
    :brand
    :paused="!preview && store.isPaused"
    :time="(preview ?? store.urlOverride).time"
    :quality="store.urlOverride.quality"
    :occluded-rect="store.request.occludedRect"
    :pixel-ratio="preview?.pixelRatio"
    @ready="store.sceneError = undefined"
    @error="onError"
    @status-change="store.status = $event"
    @stats="store.stats = $event"
  />
</template>
