<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'
import { config } from '@/app/config.ts'
import { t } from '@/app/i18n/index.ts'
import { applyOverrides } from './apply-overrides.ts'
import EffectChooser from './EffectChooser.vue'
import { useBackdropStore } from './store.ts'

const { trigger } = defineProps<{
  /** The button that opened the picker. */
  trigger: HTMLElement | null
}>()
const emit = defineEmits<{ close: [] }>()

const store = useBackdropStore()
const panel = useTemplateRef('panel')
const selection = computed({
  get: () => applyOverrides(store.request.config, store.overrides),
  set: store.selectBackdrop,
})

useEventListener('pointerdown', ({ target }) => {
  if (![panel.value, trigger].some((element) => element?.contains(target as Node))) emit('close')
})
useEventListener('keydown', ({ key }) => {
  if (key !== 'Escape') return
  if (panel.value?.contains(document.activeElement)) trigger?.focus()
  emit('close')
})
</script>

<!-- Not a popover, which some supported browsers lack. -->
<template>
  <section ref="panel" class="surface" :aria-label="t('backdrop.title')">
    <EffectChooser v-model="selection" :brand="config.brand" />
    <button type="button" class="button quiet small" @click="store.selectBackdrop()">
      {{ t('backdrop.reset') }}
    </button>
  </section>
</template>

<style scoped>
section {
  position: fixed;
  inset: auto var(--edge) calc(var(--edge) + 3.25rem) auto;
  z-index: 1;
  width: min(23rem, 100vw - 2 * var(--edge));
  max-height: calc(100dvh - 6rem);
  padding: 1.125rem;
  overflow-y: auto;
  color: var(--text);
}

button {
  width: 100%;
  margin-top: 1rem;
}
</style>
