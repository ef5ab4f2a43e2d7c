<script setup lang="ts">
import { computed } from 'vue'
import { useBackdropStore } from '@/app/backdrop/store.ts'
import { t } from '@/app/i18n/index.ts'
import type { MediaSetting } from '@/backdrop/core/settings.ts'
import FileButton from './FileButton.vue'
import { createLocalUrl, getLocalFileName } from './local-files.ts'

defineProps<{ descriptor: MediaSetting; label: string }>()
const url = defineModel<string>({ required: true })
const backdrop = useBackdropStore()

const errorMessage = computed(() => {
  if (backdrop.mediaError?.url !== url.value) return undefined
  return backdrop.mediaError.code === 'media-blocked' ? t('studio.mediaBlocked') : t('studio.mediaUnreadable')
})
</script>

<template>
  <span>{{ label }}</span>
  <button v-if="url" type="button" class="button quiet small" @click="url = ''">
    {{ t('studio.removeFile') }}
  </button>
  <FileButton
    v-else
    :accept="descriptor.video ? 'image/*,.mp4,.webm' : 'image/*'"
    @select="url = createLocalUrl($event)"
  />
  <p v-if="url" class="hint full-width">{{ getLocalFileName(url) ?? t('studio.deployedFile') }}</p>
  <p v-if="errorMessage" class="notice danger full-width" role="alert">{{ errorMessage }}</p>
</template>
