<script setup lang="ts">
import { computed, ref } from 'vue'
import AppBadge from '@/app/components/AppBadge.vue'
import { t } from '@/app/i18n/index.ts'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import { formatDateTime } from '@/app/portal/format.ts'
import type { SessionSummary } from '@/shared/portal/account.ts'
import AccountRow from './AccountRow.vue'
import AccountSection from './AccountSection.vue'
import { parseUserAgent } from './user-agent.ts'

const { sessions, reload } = defineProps<{ sessions: SessionSummary[]; reload: () => Promise<boolean> }>()

const { run, error } = useApiAction({ reload })
const isRevoked = ref(false)

const rows = computed(() =>
  sessions.map(({ id, current, userAgent, ipAddress, lastUsedAt }) => {
    const lastUse = current ? t('account.sessions.activeNow') : formatDateTime(lastUsedAt)
    return {
      id,
      current,
      ...parseUserAgent(userAgent),
      detail: [lastUse, ipAddress].filter(Boolean).join(' · '),
    }
  }),
)

/** Revokes the session `id`, or without `id` every session except the current one. */
async function revokeSessions(id?: string) {
  isRevoked.value = await run((request) => request('POST /account/sessions/end', { body: { id } }), {
    isApplied: () => !sessions.some((session) => (id ? session.id === id : !session.current)),
  })
}
</script>

<template>
  <AccountSection
    :title="t('account.sessions.title')"
    :lead="t('account.sessions.lead')"
    :success="isRevoked ? t('account.sessions.revoked') : undefined"
    :error
  >
    <template v-if="sessions.length > 1" #action>
      <button type="button" class="button quiet small" @click="revokeSessions()">
        {{ t('account.sessions.revokeOthers') }}
      </button>
    </template>
    <template #rows>
      <AccountRow
        v-for="{ id, current, deviceName, isMobile, detail } in rows"
        :key="id"
        :icon="isMobile ? 'phone' : 'computer'"
        :title="deviceName"
        :detail
      >
        <AppBadge v-if="current" success>{{ t('account.sessions.current') }}</AppBadge>
        <button v-else type="button" class="button quiet small" @click="revokeSessions(id)">
          {{ t('account.sessions.revoke') }}
        </button>
      </AccountRow>
    </template>
  </AccountSection>
</template>
