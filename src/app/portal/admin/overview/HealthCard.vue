<script setup lang="ts">
import { useIntervalFn } from '@vueuse/core'
import AppBadge from '@/app/components/AppBadge.vue'
import { t } from '@/app/i18n/index.ts'
import { getSourceName } from '@/app/portal/admin/format.ts'
import { useApiQuery } from '@/app/portal/api/useApi.ts'
import RetryNotice from '@/app/portal/components/RetryNotice.vue'
import OverviewCard from './OverviewCard.vue'

const POLL_INTERVAL_MS = 2000

const { data: health, error, reload } = useApiQuery((request) => request('GET /admin/health'))

useIntervalFn(() => {
  if (!error.value && health.value?.services.some(({ status }) => status === 'checking')) void reload()
}, POLL_INTERVAL_MS)
</script>

<template>
  <OverviewCard :title="t('admin.health.title')">
    <RetryNotice v-if="error" :error @retry="reload" />
    <ul v-else-if="health?.services.length">
      <li v-for="{ kind, name, status, error: cause } in health.services" :key="`${kind} ${name}`">
        <span>
          {{ t(`admin.health.kinds.${kind}`) }}
          <span class="hint">{{ kind === 'provider' ? getSourceName(`sso:${name}`) : name }}</span>
        </span>
        <AppBadge :class="status" :success="status === 'ok'">{{
          t(`admin.health.statuses.${status}`)
        }}</AppBadge>
        <span v-if="cause" class="hint cause">{{ cause }}</span>
      </li>
    </ul>
    <p v-else-if="health" class="hint">{{ t('admin.health.empty') }}</p>
  </OverviewCard>
</template>

<style scoped>
li .failed,
.cause {
  color: var(--danger);
}

.cause {
  grid-column: 1 / -1;
}
</style>
