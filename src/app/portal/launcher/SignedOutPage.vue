<script setup lang="ts">
import { computed } from 'vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { useHeadingFocus } from '@/app/composables/focus.ts'
import { t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import { useApiQuery } from '@/app/portal/api/useApi.ts'
import CardActions from '@/app/portal/components/CardActions.vue'
import SignOutButton from '@/app/sign-in/SignOutButton.vue'
import UserChip from './UserChip.vue'

// Opening this URL revokes nothing, so the page reports a sign-out only if the server confirms it.
const { data: status, error } = useApiQuery((request) => request('GET /session'))

const state = computed(() => {
  if (status.value) return status.value.user ? 'signed-in' : 'signed-out'
  return error.value ? 'unknown' : 'loading'
})
useHeadingFocus(() => state.value)
</script>

<template>
  <CardLayout
    v-if="state === 'signed-out'"
    :title="t('launcher.signedOut')"
    :lead="t('launcher.signedOutLead')"
  >
    <RouterLink class="button primary" to="/login">{{ t('launcher.signInAgain') }}</RouterLink>
  </CardLayout>
  <CardLayout
    v-else-if="state !== 'loading'"
    :title="t('launcher.stillSignedIn')"
    :lead="state === 'signed-in' ? t('launcher.stillSignedInLead') : undefined"
  >
    <UserChip v-if="status?.user" :user="status.user" />
    <ErrorNotice :error />
    <CardActions>
      <SignOutButton @signed-out="status = { user: null }" />
      <RouterLink class="button quiet" to="/apps">{{ t('launcher.goToApps') }}</RouterLink>
    </CardActions>
  </CardLayout>
</template>
