<script setup lang="ts">
import { computed } from 'vue'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import { t } from '@/app/i18n/index.ts'
import RetryNotice from '@/app/portal/components/RetryNotice.vue'
import SignInForm from '@/app/sign-in/SignInForm.vue'
import { useSessionStore } from '@/app/stores/session.ts'
import { useApiAction, useApiQuery } from './useApi.ts'

defineEmits<{ confirmed: []; close: [] }>()

const session = useSessionStore()
const { data: overview, error: loadError, reload } = useApiQuery((request) => request('GET /account'))
const { run, error } = useApiAction()

/** The user's identity provider. Such a user has no password in the portal. */
const provider = computed(() =>
  overview.value?.managedBy.kind === 'provider' ? overview.value.managedBy : undefined,
)

const redirectToProvider = () =>
  run(async (request) => {
    if (!provider.value) return
    const query = `?${new URLSearchParams({ next: location.pathname + location.search })}`
    const body = { provider: provider.value.id, query, reauthenticate: true }
    session.applyOutcome(await request('POST /sign-in/sso', { body }))
  })
</script>

<!-- Opens only once its content is known, so that the initial focus goes to the password field. -->
<template>
  <AppDialog
    v-if="overview || loadError"
    :title="t('api.confirmTitle')"
    :lead="t('api.confirmLead')"
    @close="$emit('close')"
  >
    <RetryNotice v-if="loadError" :error="loadError" @retry="reload" />
    <AppForm
      v-else-if="provider"
      :submit="redirectToProvider"
      :submit-label="t('api.confirmWithProvider', { provider: provider.name })"
      :error
    >
      <p class="hint">{{ t('api.confirmWithProviderHint') }}</p>
    </AppForm>
    <SignInForm
      v-else
      :account="session.user?.username ?? session.user?.email"
      @signed-in="$emit('confirmed')"
    />
  </AppDialog>
</template>
