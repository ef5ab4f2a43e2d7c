<script setup lang="ts">
import { computed, ref } from 'vue'
import { t } from '@/app/i18n/index.ts'
import { useApiQuery } from '@/app/portal/api/useApi.ts'
import PortalIcon from '@/app/portal/components/PortalIcon.vue'
import AppTile from './AppTile.vue'
import EmptyState from './EmptyState.vue'
import { searchApps } from './search.ts'

defineProps<{ admin?: boolean }>()

const { data: apps, error, reload } = useApiQuery(async (request) => (await request('GET /apps')).apps)
const query = ref('')
const matches = computed(() => searchApps(apps.value ?? [], query.value))

function openFirstMatch() {
  if (query.value && matches.value[0]) location.assign(matches.value[0].url)
}
</script>

<template>
  <template v-if="apps?.length">
    <form role="search" @submit.prevent="openFirstMatch">
      <PortalIcon name="search" />
      <!-- Not `v-model`, which would not filter during the composition that Android keyboards use for each word. -->
      <input
        class="input"
        type="search"
        enterkeyhint="go"
        autocomplete="off"
        maxlength="100"
        :aria-label="t('launcher.search')"
        :placeholder="t('launcher.search')"
        @input="query = ($event.target as HTMLInputElement).value.trim()"
      />
      <p class="visually-hidden" role="status">{{ query && t('launcher.matchCount', matches.length) }}</p>
    </form>
    <ul v-if="matches.length">
      <li v-for="app in matches" :key="app.url"><AppTile :app /></li>
    </ul>
    <EmptyState v-else :title="t('launcher.noMatch', { query })" :hint="t('launcher.noMatchHint')" />
  </template>
  <EmptyState
    v-else-if="apps"
    :title="t('launcher.noApps')"
    :hint="admin ? t('launcher.noAppsAdminHint') : t('launcher.noAppsHint')"
  />
  <EmptyState v-else-if="error" role="alert" :title="t('launcher.loadFailed')" :hint="error">
    <button type="button" class="button quiet small" @click="reload">{{ t('common.retry') }}</button>
  </EmptyState>
  <div v-else class="loading" />
</template>

<style scoped>
form {
  position: relative;
  display: grid;
  align-items: center;
}

form .icon {
  position: absolute;
  inset-inline-start: 0.875rem;
  color: var(--muted);
  pointer-events: none;
}

input {
  padding-inline-start: 2.625rem;
}

input::placeholder {
  color: var(--muted);
}

ul {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(min(100%, 14rem), 1fr));
  gap: 0.75rem;
  padding: 0;
  list-style: none;
}

/* Approximately the height of a short list, to minimize the layout shift. */
.loading {
  height: 9rem;
}
</style>
