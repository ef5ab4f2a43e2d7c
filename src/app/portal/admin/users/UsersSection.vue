<script setup lang="ts">
import { computed, ref, shallowReactive, shallowRef, watch } from 'vue'
import { config } from '@/app/config.ts'
import { t } from '@/app/i18n/index.ts'
import ExportButton from '@/app/portal/admin/ExportButton.vue'
import { getSourceName, translateTotal } from '@/app/portal/admin/format.ts'
import AddMembersDialog from '@/app/portal/admin/groups/AddMembersDialog.vue'
import ImportDialog from '@/app/portal/admin/import/ImportDialog.vue'
import PaginatedList from '@/app/portal/admin/PaginatedList.vue'
import SelectField from '@/app/portal/admin/SelectField.vue'
import { usePagination } from '@/app/portal/admin/usePagination.ts'
import { toMessageKey } from '@/app/portal/format.ts'
import { USER_SORTS, USER_STATES, type ManagedUser, type UserFilter } from '@/shared/portal/admin.ts'
import InviteDialog from './InviteDialog.vue'
import SelectionBar from './SelectionBar.vue'
import UserDialog from './UserDialog.vue'
import UserRow from './UserRow.vue'

const FILTER_NAMES = ['search', 'only', 'source', 'sort'] as const

const { group } = defineProps<{ /** Restricts the list to the members of this group. */ group?: string }>()
const emit = defineEmits<{ change: [] }>()

const sources = ['local', 'directory', ...(config.signIn?.providers ?? []).map(({ id }) => `sso:${id}`)]

const createOptions = (
  defaultLabel: string,
  values: readonly string[],
  getLabel: (value: string) => string,
) => Object.fromEntries([['', defaultLabel], ...values.map((value) => [value, getLabel(value)])])

const selectOptions = computed(() => ({
  only: createOptions(t('users.states.all'), USER_STATES, (state) =>
    t(`users.states.${toMessageKey(state)}`),
  ),
  source: createOptions(t('users.sources.all'), sources, getSourceName),
  sort: createOptions(t('users.sorts.default'), USER_SORTS, (sort) =>
    t(`users.sorts.${toMessageKey(sort.replace(/^-/, 'descending-'))}`),
  ),
}))

const toUserFilter = (filter: Record<(typeof FILTER_NAMES)[number], string>): UserFilter => ({
  search: filter.search,
  only: USER_STATES.find((state) => state === filter.only),
  source: sources.find((source) => source === filter.source),
  sort: USER_SORTS.find((sort) => sort === filter.sort),
  group,
})

const pagination = usePagination(FILTER_NAMES, (request, filter, after) =>
  request('GET /admin/users', { query: { ...toUserFilter(filter), after } }),
)
const { filter } = pagination
const users = computed(() => pagination.page?.items ?? [])
const exportQuery = computed(() =>
  pagination.appliedFilter && users.value.length ? toUserFilter(pagination.appliedFilter) : undefined,
)

/** The selected users by id. It persists across pages and searches. */
const selection = shallowReactive(new Map<string, ManagedUser>())
const selectedRowCount = computed(() => users.value.filter(({ id }) => selection.has(id)).length)
const isPageSelected = computed(() => selectedRowCount.value === users.value.length)

function selectUsers(targets: ManagedUser[], isSelected: boolean) {
  for (const user of targets) {
    if (isSelected) selection.set(user.id, user)
    else selection.delete(user.id)
  }
}

// A confirmation names the selected users, so their data must stay current.
watch(users, () =>
  selectUsers(
    users.value.filter(({ id }) => selection.has(id)),
    true,
  ),
)

function reloadList() {
  emit('change')
  return pagination.reload()
}

const openDialog = ref<'invite' | 'import' | 'add-members'>()
const openUser = shallowRef<ManagedUser>()
</script>

<template>
  <div class="toolbar">
    <div class="row">
      <input
        v-model="filter.search"
        class="input"
        type="search"
        :aria-label="t('users.search')"
        :placeholder="t('users.searchPlaceholder')"
      />
      <ExportButton path="admin/users.csv" :query="exportQuery" />
      <button v-if="group" type="button" class="button primary" @click="openDialog = 'add-members'">
        {{ t('admin.groups.addMembers') }}
      </button>
      <template v-else>
        <button type="button" class="button quiet" @click="openDialog = 'import'">
          {{ t('admin.import.open') }}
        </button>
        <button type="button" class="button primary" @click="openDialog = 'invite'">
          {{ t('users.invite') }}
        </button>
      </template>
    </div>
    <div class="row filters">
      <SelectField
        v-for="(options, name) in selectOptions"
        :key="name"
        v-model="filter[name]"
        :label="t(`users.filters.${name}`)"
        hide-label
        :options
      />
      <p class="hint" role="status">
        {{ pagination.page && translateTotal('users.count', pagination.page) }}
      </p>
    </div>
  </div>
  <PaginatedList :pagination :label="t('admin.tabs.users')" :empty-text="t('users.empty')">
    <template #header>
      <div class="header hint">
        <label class="check">
          <input
            type="checkbox"
            :checked="isPageSelected"
            :indeterminate="selectedRowCount > 0 && !isPageSelected"
            :aria-label="t('users.selectPage')"
            @change="selectUsers(users, !isPageSelected)"
          />
        </label>
        <div class="columns" aria-hidden="true">
          <span>{{ t('users.name') }}</span>
          <span>{{ t('users.groups') }}</span>
          <span>{{ t('users.filters.only') }}</span>
          <span>{{ t('users.access.lastSignIn') }}</span>
        </div>
      </div>
    </template>
    <UserRow
      v-for="user in users"
      :key="user.id"
      :user
      :selected="selection.has(user.id)"
      @open="openUser = user"
      @select="selectUsers([user], $event)"
    />
  </PaginatedList>
  <SelectionBar :users="[...selection.values()]" :group :reload-list @clear="selection.clear()" />
  <InviteDialog v-if="openDialog === 'invite'" :reload-list @close="openDialog = undefined" />
  <ImportDialog v-if="openDialog === 'import'" :reload-list @close="openDialog = undefined" />
  <AddMembersDialog
    v-if="group && openDialog === 'add-members'"
    :group
    :reload-list
    @close="openDialog = undefined"
  />
  <UserDialog
    v-if="openUser"
    :listed-user="openUser"
    :reload-list
    @delete="selection.delete($event)"
    @close="openUser = undefined"
  />
</template>

<style scoped>
.toolbar {
  display: grid;
  gap: 0.75rem;
  margin-bottom: -0.5rem;
}

.row {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0.5rem;
}

.row > .input {
  flex: 100 1 16rem;
  width: auto;
}

.row > :deep(.button) {
  flex: 1 0 auto;
}

.filters > div {
  flex: 0 1 12rem;
}

.filters :deep(select) {
  min-height: 2.25rem;
  padding-inline: 0.5rem;
}

.filters p {
  flex: 1 0 auto;
  text-align: end;
}

.paginated-list {
  --user-columns: minmax(0, 4fr) minmax(0, 3fr) minmax(0, 3fr) 7rem;
}

.header {
  display: flex;
  align-items: center;
  border-bottom: 1px solid var(--line);
  background: color-mix(in srgb, var(--wash) 60%, transparent);
  font-weight: 550;
}

.header .check {
  justify-content: center;
  width: 2.75rem;
  height: 2.375rem;
}

.columns {
  display: grid;
  flex: 1;
  grid-template-columns: var(--user-columns);
  gap: 1rem;
  padding-inline-end: 0.875rem;
}

.columns > :last-child {
  text-align: end;
}

@container screen (width >= 48rem) {
  .filters :deep(select) {
    font-size: 0.875rem;
  }
}

@container screen (width < 48rem) {
  .filters > div {
    flex: 1 1 40%;
  }

  .filters p {
    flex: 1 1 40%;
  }

  .row > :deep(.button) {
    padding-inline: 0.625rem;
  }

  .columns {
    display: block;
  }

  .columns > :not(:first-child) {
    display: none;
  }
}
</style>
