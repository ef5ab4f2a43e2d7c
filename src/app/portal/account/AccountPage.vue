<script setup lang="ts">
import { watch } from 'vue'
import { t } from '@/app/i18n/index.ts'
import PortalPage from '@/app/pages/PortalPage.vue'
import { useApiQuery } from '@/app/portal/api/useApi.ts'
import RetryNotice from '@/app/portal/components/RetryNotice.vue'
import { hasUnsavedRecoveryCodes } from '@/app/portal/sign-in/session-status.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import AccessTokensSection from './AccessTokensSection.vue'
import OfflineAccessSection from './OfflineAccessSection.vue'
import PasskeysSection from './PasskeysSection.vue'
import PasswordSection from './PasswordSection.vue'
import SecondFactorSection from './SecondFactorSection.vue'
import SessionsSection from './SessionsSection.vue'

// Not reactive, so that the header does not change between sign-out and navigation.
const { user } = useSessionStore()
const lead = [user?.name, user?.email].filter(Boolean).join(' · ')

const { data: overview, error, reload } = useApiQuery((request) => request('GET /account'))

// The prompt above the page replaces the recovery codes, which changes their count.
watch(hasUnsavedRecoveryCodes, (isUnsaved) => isUnsaved || reload())
</script>

<template>
  <PortalPage :title="t('account.title')" :lead>
    <RetryNotice v-if="error" :error @retry="reload" />
    <template v-if="overview">
      <PasswordSection :managed-by="overview.managedBy" :reload />
      <SecondFactorSection v-if="overview.secondFactor" :second-factor="overview.secondFactor" :reload />
      <PasskeysSection v-if="overview.passkeys" :passkeys="overview.passkeys" :reload />
      <AccessTokensSection v-if="overview.accessTokens" :access-tokens="overview.accessTokens" :reload />
      <SessionsSection :sessions="overview.sessions" :reload />
      <OfflineAccessSection :sessions="overview.sessions" />
    </template>
  </PortalPage>
</template>
