<script setup lang="ts">
import { refDebounced } from '@vueuse/core'
import { ref, useTemplateRef } from 'vue'
import AppBadge from '@/app/components/AppBadge.vue'
import AppDialog from '@/app/components/AppDialog.vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import TextField from '@/app/components/TextField.vue'
import { restoreFocus } from '@/app/composables/focus.ts'
import { t } from '@/app/i18n/index.ts'
import { getSourceName } from '@/app/portal/admin/format.ts'
import { useApiAction, useApiQuery } from '@/app/portal/api/useApi.ts'

const SEARCH_DEBOUNCE_MS = 150

const { group, reloadList } = defineProps<{ group: string; reloadList: () => Promise<boolean> }>()
defineEmits<{ close: [] }>()

const searchText = ref('')
const search = refDebounced(searchText, SEARCH_DEBOUNCE_MS)
const {
  data: users,
  error: loadError,
  reload,
} = useApiQuery((request) => request('GET /admin/users', { query: { search: search.value } }), {
  watchSource: () => search.value,
})
const { run, isPending, error } = useApiAction({
  reload: async () => (await Promise.all([reload(), reloadList()]))[0],
})

const content = useTemplateRef('content')

async function addMember(id: string) {
  await run((request) => request('POST /admin/bulk', { body: { action: 'add-to-group', group, ids: [id] } }))
  restoreFocus(content.value?.querySelector('input'))
}
</script>

<template>
  <AppDialog :title="t('admin.groups.addMembers')" :lead="group" wide @close="$emit('close')">
    <div ref="content" class="content">
      <TextField v-model="searchText" :label="t('admin.groups.findUser')" type="search" />
      <ErrorNotice :error="error ?? loadError" />
      <p v-if="users && !users.items.length" class="hint" role="status">{{ t('users.empty') }}</p>
      <ul v-else tabindex="0" :aria-label="t('admin.tabs.users')">
        <li v-for="{ id, name, email, groups, source } in users?.items" :key="id">
          <span
            >{{ name }} <span class="hint">{{ email }}</span></span
          >
          <AppBadge v-if="groups.includes(group)" success>{{ t('admin.groups.member') }}</AppBadge>
          <AppBadge v-else-if="source === 'directory'">{{ getSourceName(source) }}</AppBadge>
          <button
            v-else
            type="button"
            class="button quiet small"
            :disabled="isPending"
            :aria-label="t('admin.groups.addUser', { name })"
            @click="addMember(id)"
          >
            {{ t('admin.groups.add') }}
          </button>
        </li>
      </ul>
    </div>
  </AppDialog>
</template>

<style scoped>
/* A fixed height keeps the search field in place while the results change. */
.content {
  display: flex;
  flex-direction: column;
  gap: 0.75rem;
  height: min(28rem, 65dvh);
}

ul {
  padding: 0;
  overflow-y: auto;
  list-style: none;
}

li {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: center;
  gap: 0.75rem;
  padding: 0.375rem 0.25rem;
}

li + li {
  border-top: 1px solid var(--line);
}

li .hint {
  display: block;
}
</style>
