<script setup lang="ts">
import { computed, ref } from 'vue'
import { t } from '@/app/i18n/index.ts'
import { useApiAction, useApiQuery } from '@/app/portal/api/useApi.ts'
import { formatDate, formatDateTime } from '@/app/portal/format.ts'
import type { SessionSummary } from '@/shared/portal/account.ts'
import type { OfflineGrant } from '@/shared/portal/oidc.ts'
import AccountRow from './AccountRow.vue'
import AccountSection from './AccountSection.vue'

const { sessions } = defineProps<{
  /** Revoking a session also revokes its offline grants, so a change reloads the list. */
  sessions: SessionSummary[]
}>()

const {
  data,
  error: loadError,
  reload,
} = useApiQuery((request) => request('GET /account/offline-grants'), { watchSource: () => sessions })
const { run, error } = useApiAction({ reload })
const grants = computed(() => data.value?.grants ?? [])
const revokedAppName = ref<string>()

async function revokeGrant({ id, appName }: OfflineGrant) {
  const isRevoked = await run((request) => request('POST /account/offline-grants/revoke', { body: { id } }), {
    isApplied: () => !grants.value.some((grant) => grant.id === id),
  })
  revokedAppName.value = isRevoked ? appName : undefined
}

const describeGrant = ({ createdAt, lastUsedAt }: OfflineGrant) =>
  t('account.offlineAccess.detail', { date: formatDate(createdAt), time: formatDateTime(lastUsedAt) })
</script>

<template>
  <AccountSection
    v-if="grants.length || revokedAppName || loadError"
    :title="t('account.offlineAccess.title')"
    :lead="t('account.offlineAccess.lead')"
    :success="revokedAppName && t('account.offlineAccess.revoked', { app: revokedAppName })"
    :error="error ?? loadError"
  >
    <template v-if="grants.length" #rows>
      <AccountRow
        v-for="grant in grants"
        :key="grant.id"
        icon="link"
        :title="grant.appName"
        :detail="describeGrant(grant)"
      >
        <button type="button" class="button quiet small" @click="revokeGrant(grant)">
          {{ t('account.revoke') }}
        </button>
      </AccountRow>
    </template>
  </AccountSection>
</template>
