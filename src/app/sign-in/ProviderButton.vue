<script setup lang="ts">
import { ref } from 'vue'
import { t } from '@/app/i18n/index.ts'

const { signIn } = defineProps<{ name: string; signIn: () => Promise<void> }>()
const isPending = ref(false)

/** `isPending` is reset before the browser leaves, so a page restored by the Back button is usable. */
async function onClick() {
  if (isPending.value) return
  isPending.value = true
  await signIn().finally(() => (isPending.value = false))
}
</script>

<template>
  <button type="button" class="button" :aria-disabled="isPending" @click="onClick">
    {{ t('signIn.continueWith', { name }) }}
  </button>
</template>
