<script setup lang="ts">
import { t } from '@/app/i18n/index.ts'
import type { DeviceRequest } from '@/shared/portal/oidc.ts'

defineProps<{ request: DeviceRequest; account: string }>()
</script>

<template>
  <div class="summary">
    <p class="user-code" dir="ltr" translate="no">{{ request.userCode }}</p>
    <dl>
      <div>
        <dt>{{ t('oidc.device.account') }}</dt>
        <dd>{{ account }}</dd>
      </div>
      <div v-if="request.ipAddress">
        <dt>{{ t('oidc.device.ipAddress') }}</dt>
        <dd>{{ request.ipAddress }}</dd>
      </div>
      <div>
        <dt>{{ t('oidc.device.duration') }}</dt>
        <dd>{{ request.offline ? t('oidc.device.untilRevoked') : t('oidc.device.untilSignOut') }}</dd>
      </div>
    </dl>
  </div>
</template>

<style scoped>
.summary {
  overflow: hidden;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}

.user-code {
  padding: 1rem 0.5rem;
  background: var(--wash);
  font:
    600 1.625rem/1.2 ui-monospace,
    monospace;
  letter-spacing: 0.12em;
  text-align: center;
}

dl {
  display: grid;
  gap: 0.5rem;
  padding: 0.875rem;
  font-size: 0.875rem;
}

dl div {
  display: flex;
  flex-wrap: wrap;
  justify-content: space-between;
  column-gap: 1rem;
}

dt {
  color: var(--muted);
}

dd {
  font-weight: 550;
}
</style>
