<script setup lang="ts">
import { ref, shallowRef } from 'vue'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import { t } from '@/app/i18n/index.ts'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import { formatDate, formatDateTime } from '@/app/portal/format.ts'
import type { AccessTokenSummary, AccountOverview } from '@/shared/portal/account.ts'
import AccountRow from './AccountRow.vue'
import AccountSection from './AccountSection.vue'
import NewAccessTokenDialog from './NewAccessTokenDialog.vue'

const { accessTokens, reload } = defineProps<{
  accessTokens: NonNullable<AccountOverview['accessTokens']>
  reload: () => Promise<boolean>
}>()

const { run, error, clearFailure } = useApiAction({ reload })
const isCreating = ref(false)
const tokenToRevoke = shallowRef<AccessTokenSummary>()

const describeToken = ({ appName, expiresAt, lastUsedAt }: AccessTokenSummary) =>
  [
    appName,
    t('account.accessTokens.expiresAt', { date: formatDate(expiresAt) }),
    lastUsedAt
      ? t('account.accessTokens.lastUsedAt', { time: formatDateTime(lastUsedAt) })
      : t('account.accessTokens.neverUsed'),
  ].join(' · ')

function closeRevokeDialog() {
  tokenToRevoke.value = undefined
  clearFailure()
}

async function revokeToken() {
  if (!tokenToRevoke.value) return
  const { id } = tokenToRevoke.value
  const isRevoked = await run((request) => request('POST /account/access-tokens/revoke', { body: { id } }), {
    isApplied: () => !accessTokens.tokens.some((token) => token.id === id),
  })
  if (isRevoked) closeRevokeDialog()
}
</script>

<template>
  <AccountSection :title="t('account.accessTokens.title')" :lead="t('account.accessTokens.lead')">
    <template v-if="accessTokens.apps.length" #action>
      <button type="button" class="button quiet small" @click="isCreating = true">
        {{ t('account.accessTokens.new') }}
      </button>
    </template>
    <template v-if="accessTokens.tokens.length" #rows>
      <AccountRow
        v-for="token in accessTokens.tokens"
        :key="token.id"
        icon="terminal"
        :title="token.name"
        :detail="describeToken(token)"
      >
        <button type="button" class="button quiet small" @click="tokenToRevoke = token">
          {{ t('account.revoke') }}
        </button>
      </AccountRow>
    </template>

    <NewAccessTokenDialog v-if="isCreating" :access-tokens :reload @close="isCreating = false" />
    <AppDialog
      v-if="tokenToRevoke"
      :title="t('account.accessTokens.revokeTitle', { name: tokenToRevoke.name })"
      :lead="t('account.accessTokens.revokeLead', { app: tokenToRevoke.appName })"
      @close="closeRevokeDialog"
    >
      <AppForm :submit="revokeToken" :submit-label="t('account.revoke')" :error />
    </AppDialog>
  </AccountSection>
</template>
