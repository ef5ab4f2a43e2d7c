<script setup lang="ts">
import { computed, defineAsyncComponent, ref, useTemplateRef } from 'vue'
import AppIcon from '@/app/components/AppIcon.vue'
import { config } from '@/app/config.ts'
import { t } from '@/app/i18n/index.ts'
import { useBackdropStore } from './store.ts'

const BackdropPicker = defineAsyncComponent(() => import('./BackdropPicker.vue'))

const store = useBackdropStore()
const isPickerOpen = ref(false)
const pickerButton = useTemplateRef('pickerButton')
const pauseLabel = computed(() => (store.isPaused ? t('backdrop.play') : t('backdrop.pause')))
</script>

<template>
  <button
    v-if="store.status !== 'still'"
    type="button"
    :aria-label="pauseLabel"
    :title="pauseLabel"
    @click="store.togglePause"
  >
    <AppIcon :name="store.isPaused ? 'play' : 'pause'" />
  </button>
  <template v-if="config.backdrop.visitorsMayChoose">
    <button
      ref="pickerButton"
      type="button"
      :aria-expanded="isPickerOpen"
      :aria-label="t('backdrop.title')"
      :title="t('backdrop.title')"
      @click="isPickerOpen = !isPickerOpen"
    >
      <AppIcon name="image" />
    </button>
    <BackdropPicker v-if="isPickerOpen" :trigger="pickerButton" @close="isPickerOpen = false" />
  </template>
</template>
