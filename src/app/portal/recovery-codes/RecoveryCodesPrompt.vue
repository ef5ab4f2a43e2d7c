<script setup lang="ts">
import { shallowRef } from 'vue'
import AppIcon from '@/app/components/AppIcon.vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import { useApiAction, useApiQuery } from '@/app/portal/api/useApi.ts'
import { hasUnsavedRecoveryCodes } from '@/app/portal/sign-in/session-status.ts'
import { fetchDestination } from '@/app/portal/sign-in/useDestination.ts'
import { getReturnUrl } from '@/shared/return-url.ts'
import RecoveryCodesDialog from './RecoveryCodesDialog.vue'

const codes = shallowRef<string[]>()
const { run, error, isPending } = useApiAction()

// Set if the sign-in page redirected here instead of to an app.
const { data: destination } = useApiQuery(() => fetchDestination(getReturnUrl(location.search)))

// The server never returns stored codes, so unsaved ones can only be replaced.
const regenerateCodes = () =>
  run(async (request) => {
    codes.value = (await request('POST /account/second-factor/recovery-codes')).recoveryCodes
  })

function onSaved() {
  codes.value = undefined
  if (destination.value) location.replace(destination.value.url)
}
</script>

<template>
  <div v-if="hasUnsavedRecoveryCodes" class="notice prompt" role="status">
    <p><AppIcon name="alert" />{{ t('recoveryCodes.unsaved') }}</p>
    <div class="actions">
      <a v-if="destination" class="button quiet small" :href="destination.url">
        {{ t('recoveryCodes.skip', { app: destination.name }) }}
      </a>
      <button type="button" class="button primary small" :aria-busy="isPending" @click="regenerateCodes">
        {{ t('recoveryCodes.regenerate') }}
      </button>
    </div>
  </div>
  <ErrorNotice :error />
  <RecoveryCodesDialog v-if="codes" :codes @saved="onSaved" />
</template>

<style scoped>
.prompt {
  flex-wrap: wrap;
  align-items: center;
  gap: 0.75rem 1rem;
  padding: 0.75rem 0.875rem;
  color: var(--warning);
}

p {
  display: flex;
  flex: 1 1 18rem;
  gap: 0.5rem;
}

.actions {
  display: flex;
  flex-wrap: wrap;
  gap: 0.5rem;
  color: var(--text);
}

@container screen (width < 40rem) {
  .actions,
  .actions > * {
    flex: auto;
  }
}
</style>
