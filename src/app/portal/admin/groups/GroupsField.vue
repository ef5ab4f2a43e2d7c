<script setup lang="ts">
import { refDebounced } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'
import TextField from '@/app/components/TextField.vue'
import { t } from '@/app/i18n/index.ts'
import { useApiQuery } from '@/app/portal/api/useApi.ts'
import { getLastGroup, parseGroups } from './group-list.ts'

const MAX_SUGGESTIONS = 8
const SEARCH_DEBOUNCE_MS = 120

const { single } = defineProps<{
  /** Takes one group instead of a list. */ single?: boolean
  required?: boolean
}>()
const text = defineModel<string>({ required: true })

const lastGroup = computed(() => (single ? text.value : getLastGroup(text.value)))
const search = refDebounced(lastGroup, SEARCH_DEBOUNCE_MS)
// A failure only leaves the field without suggestions.
const { data: groups } = useApiQuery(
  (request) => request('GET /admin/groups', { query: { search: search.value } }),
  { watchSource: () => search.value },
)

const suggestions = computed(() => {
  const typedGroups = parseGroups(text.value)
  const names = groups.value?.items.map(({ name }) => name) ?? []
  return names.filter((name) => !typedGroups.includes(name)).slice(0, MAX_SUGGESTIONS)
})

const root = useTemplateRef('root')

function completeGroup(name: string) {
  const prefix = text.value.slice(0, text.value.length - lastGroup.value.length)
  text.value = single ? name : `${prefix}${name}, `
  root.value?.querySelector('input')?.focus()
}
</script>

<!-- A text field for group names, which suggests existing groups for the name being typed. -->
<template>
  <div ref="root" class="groups-field">
    <TextField
      v-model="text"
      :label="single ? t('users.group') : t('users.groups')"
      :required
      autocapitalize="none"
      autocomplete="off"
    >
      <div class="suggestions">
        <button
          v-for="name in suggestions"
          :key="name"
          type="button"
          :aria-label="t('users.useSuggestion', { name })"
          @click="completeGroup(name)"
        >
          {{ name }}
        </button>
        <span v-if="!suggestions.length && !single" class="hint">{{ t('users.groupsHint') }}</span>
      </div>
    </TextField>
  </div>
</template>

<style scoped>
/* The suggestions scroll instead of widening the form. */
.groups-field {
  contain: inline-size;
}

/* One line of a fixed height, so that the buttons below do not move while the admin types. */
.suggestions {
  display: flex;
  align-items: center;
  gap: 0.375rem;
  height: 2rem;
  contain: inline-size;
  overflow-x: auto;
  scrollbar-width: none;
}

button {
  flex: none;
  padding: 0.1875rem 0.625rem;
  border: 1px solid var(--line);
  border-radius: 1rem;
  outline-offset: -2px;
  font-size: 0.8125rem;
}

button:hover {
  background: var(--wash);
}
</style>
