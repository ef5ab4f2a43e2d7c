<script setup lang="ts">
import { ref } from 'vue'
import { t } from '@/app/i18n/index.ts'

const { text } = defineProps<{ text: string; label: string }>()
const result = ref<'copied' | 'copyManually'>()

// Not VueUse's useClipboard: its fallback copies nothing inside a modal dialog, yet reports success.
async function copyText() {
  try {
    await navigator.clipboard.writeText(text)
    result.value = 'copied'
  } catch {
    // Permission was denied, or the page is not a secure context.
    result.value = 'copyManually'
  }
}
</script>

<template>
  <button type="button" class="button" aria-live="polite" @click="copyText" @blur="result = undefined">
    {{ result ? t(`common.${result}`) : label }}
  </button>
</template>
