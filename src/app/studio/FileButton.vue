<script setup lang="ts">
import { t } from '@/app/i18n/index.ts'

defineProps<{ accept: string }>()
const emit = defineEmits<{ select: [file: File] }>()

function onChange({ target }: Event) {
  const input = target as HTMLInputElement
  const file = input.files?.[0]
  if (file) emit('select', file)
  // Otherwise the same file could not be selected again.
  input.value = ''
}
</script>

<template>
  <label class="button quiet small">
    {{ t('studio.chooseFile') }}
    <input type="file" class="visually-hidden" :accept @change="onChange" />
  </label>
</template>

<style scoped>
label {
  cursor: pointer;
}

label:has(:focus-visible) {
  outline: 2px solid var(--ink);
}
</style>
