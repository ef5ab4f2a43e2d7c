<script setup lang="ts">
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'

defineProps<{ error: string }>()
defineEmits<{ retry: [] }>()
</script>

<template>
  <div class="retry-notice">
    <ErrorNotice :error />
    <button type="button" class="button quiet" @click="$emit('retry')">{{ t('common.retry') }}</button>
  </div>
</template>

<style scoped>
.retry-notice {
  display: grid;
  gap: 0.75rem;
}
</style>
