<script setup lang="ts">
import { ref } from 'vue'
import { useRouter } from 'vue-router'
import AppBadge from '@/app/components/AppBadge.vue'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import { t } from '@/app/i18n/index.ts'
import { getSourceName, translateCount, translateTotal } from '@/app/portal/admin/format.ts'
import PaginatedList from '@/app/portal/admin/PaginatedList.vue'
import { usePagination } from '@/app/portal/admin/usePagination.ts'
import { parseGroups } from './group-list.ts'
import GroupsField from './GroupsField.vue'

const router = useRouter()
const pagination = usePagination(['search'], (request, filter, after) =>
  request('GET /admin/groups', { query: { ...filter, after } }),
)
const { filter } = pagination

const getGroupRoute = (group: string) => ({ query: { tab: 'groups', group } })

const isDialogOpen = ref(false)
const newGroupName = ref('')
const nameError = ref<string>()

// A group exists only through its members, so a new one starts as an empty member list.
async function openNewGroup() {
  const [name, ...otherNames] = parseGroups(newGroupName.value)
  if (name && !otherNames.length) await router.push(getGroupRoute(name))
  else nameError.value = t('admin.groups.invalidName')
}
</script>

<template>
  <div class="toolbar">
    <input
      v-model="filter.search"
      class="input"
      type="search"
      :aria-label="t('admin.groups.search')"
      :placeholder="t('admin.groups.search')"
    />
    <button type="button" class="button primary" @click="isDialogOpen = true">
      {{ t('admin.groups.create') }}
    </button>
  </div>
  <PaginatedList :pagination :label="t('admin.tabs.groups')" :empty-text="t('admin.groups.empty')">
    <template #header>
      <div class="columns header hint">
        <span role="status">{{
          pagination.page && translateTotal('admin.groups.count', pagination.page)
        }}</span>
        <span aria-hidden="true">{{ t('admin.groups.members') }}</span>
        <span aria-hidden="true">{{ t('users.filters.source') }}</span>
        <span aria-hidden="true">{{ t('users.access.apps') }}</span>
      </div>
    </template>
    <li v-for="{ name, memberCount, sources, apps, configured } in pagination.page?.items" :key="name">
      <RouterLink class="columns" :to="getGroupRoute(name)" aria-current-value="false">
        <strong>{{ name }}</strong>
        <span v-if="configured && !memberCount"
          ><AppBadge class="flag">{{ t('admin.groups.emptyFlag') }}</AppBadge></span
        >
        <span v-else class="hint">{{ translateCount('admin.groups.memberCount', memberCount) }}</span>
        <span class="hint">{{ sources.map(getSourceName).join(', ') }}</span>
        <span class="hint">{{ apps.join(', ') }}</span>
      </RouterLink>
    </li>
  </PaginatedList>
  <AppDialog
    v-if="isDialogOpen"
    :title="t('admin.groups.create')"
    :lead="t('admin.groups.createLead')"
    @close="isDialogOpen = false"
  >
    <AppForm :submit="openNewGroup" :submit-label="t('admin.groups.continue')" :error="nameError">
      <GroupsField v-model="newGroupName" single required />
    </AppForm>
  </AppDialog>
</template>

<style scoped>
.toolbar {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  gap: 0.5rem;
  margin-bottom: -0.5rem;
}

.columns {
  display: grid;
  grid-template-columns: minmax(0, 3fr) minmax(0, 3fr) minmax(0, 2fr) minmax(0, 3fr);
  align-items: center;
  gap: 0.125rem 1rem;
  padding: 0.625rem 0.875rem;
}

.header {
  border-bottom: 1px solid var(--line);
  background: color-mix(in srgb, var(--wash) 60%, transparent);
  font-weight: 550;
}

a {
  border-radius: calc(var(--radius) - 1px);
  outline-offset: -2px;
  color: inherit;
  text-decoration: none;
}

li:hover {
  background: color-mix(in srgb, var(--wash) 50%, transparent);
}

strong {
  font-weight: 600;
}

a .flag {
  color: var(--warning);
}

@container screen (width < 48rem) {
  .columns {
    grid-template-columns: minmax(0, 1fr) auto;
  }

  .columns > :nth-child(even) {
    text-align: end;
  }

  .header > :not(:first-child) {
    display: none;
  }
}
</style>
