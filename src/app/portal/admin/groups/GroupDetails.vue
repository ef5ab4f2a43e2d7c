<script setup lang="ts">
import AppIcon from '@/app/components/AppIcon.vue'
import { t } from '@/app/i18n/index.ts'
import UsersSection from '@/app/portal/admin/users/UsersSection.vue'
import { useApiQuery } from '@/app/portal/api/useApi.ts'

const { group } = defineProps<{ group: string }>()

// Undefined for a new group. The member list reports a failure to load.
const { data: summary, reload } = useApiQuery(async (request) => {
  const { items } = await request('GET /admin/groups', { query: { search: group } })
  return items.find(({ name }) => name === group)
})
</script>

<template>
  <div class="summary">
    <RouterLink :to="{ query: { tab: 'groups' } }" aria-current-value="false">{{
      t('admin.groups.showAll')
    }}</RouterLink>
    <h2>{{ group }}</h2>
    <p v-if="summary?.apps.length" class="hint">
      {{ t('admin.groups.opens', { apps: summary.apps.join(', ') }) }}
    </p>
    <p v-if="summary?.sources.includes('directory')" class="hint">{{ t('admin.groups.directoryHint') }}</p>
    <p v-if="summary?.configured && !summary.memberCount" class="notice">
      <AppIcon name="alert" />{{ t('admin.groups.emptyWarning') }}
    </p>
  </div>
  <UsersSection :group @change="reload" />
</template>

<style scoped>
.summary {
  display: grid;
  gap: 0.25rem;
}

a {
  justify-self: start;
  font-size: 0.875rem;
}

h2 {
  font-size: 1.25rem;
  font-weight: 650;
  letter-spacing: -0.02em;
}

.notice {
  margin-top: 0.5rem;
  color: var(--warning);
}
</style>
