<script setup lang="ts">
import AppDialog from '@/app/components/AppDialog.vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import { hasUnsavedRecoveryCodes } from '@/app/portal/sign-in/session-status.ts'
import RecoveryCodes from '@/app/sign-in/steps/RecoveryCodes.vue'

defineProps<{ codes: string[] }>()
const emit = defineEmits<{ saved: [] }>()

const { run, error } = useApiAction()

async function markAsSaved() {
  if (!(await run((request) => request('POST /account/second-factor/recovery-codes/saved')))) return
  hasUnsavedRecoveryCodes.value = false
  emit('saved')
}
</script>

<!-- The codes are shown only once, so the dialog cannot be dismissed. -->
<template>
  <AppDialog :title="t('recoveryCodes.title')" persistent>
    <div class="content">
      <RecoveryCodes :codes @saved="markAsSaved" />
      <ErrorNotice :error />
    </div>
  </AppDialog>
</template>

<style scoped>
.content {
  display: grid;
  gap: 1rem;
}
</style>
