<script setup lang="ts">
import { computed } from 'vue'
import AppBadge from '@/app/components/AppBadge.vue'
import { t } from '@/app/i18n/index.ts'
import { getSourceName } from '@/app/portal/admin/format.ts'
import { toMessageKey } from '@/app/portal/format.ts'
import type { ManagedUser } from '@/shared/portal/admin.ts'

const { user } = defineProps<{ user: ManagedUser }>()

const flags = computed(() => {
  const { admin, disabled, lockedUntil, invited, secondFactor } = user
  const values = { admin, disabled, locked: lockedUntil, invited, secondFactor }
  return Object.entries(values).flatMap(([flag, value]) => (value ? flag : []))
})
</script>

<template>
  <span class="badges">
    <AppBadge v-for="flag in flags" :key="flag" :class="flag" :success="flag === 'secondFactor'">
      {{ t(`users.badges.${flag}`) }}
    </AppBadge>
    <AppBadge v-if="user.directoryState" class="disabled">
      {{ t(`users.directoryStates.${toMessageKey(user.directoryState)}`) }}
    </AppBadge>
    <AppBadge v-else-if="user.source !== 'local'">
      {{ getSourceName(user.source) }}
    </AppBadge>
  </span>
</template>

<style scoped>
.badges {
  display: flex;
  flex-wrap: wrap;
  gap: 0.25rem;
}

.badges:empty {
  display: none;
}

.badges .admin {
  color: var(--ink);
}

.badges .locked,
.badges .disabled {
  color: var(--danger);
}

.badges .invited {
  color: var(--warning);
}
</style>
