<script setup lang="ts">
import { computed } from 'vue'
import TextField from '@/app/components/TextField.vue'
import { t } from '@/app/i18n/index.ts'
import ExportButton from '@/app/portal/admin/ExportButton.vue'
import PaginatedList from '@/app/portal/admin/PaginatedList.vue'
import SelectField from '@/app/portal/admin/SelectField.vue'
import { usePagination } from '@/app/portal/admin/usePagination.ts'
import { toMessageKey } from '@/app/portal/format.ts'
import { AUDIT_EVENTS, type AuditFilter } from '@/shared/portal/audit.ts'
import AuditRow from './AuditRow.vue'

const MAX_SUGGESTIONS = 6

const FILTER_NAMES = ['search', 'event', 'from', 'to'] as const

const eventLabels = computed(() => ({
  '': t('audit.allEvents'),
  ...Object.fromEntries(AUDIT_EVENTS.map((event) => [event, t(`audit.events.${toMessageKey(event)}`)])),
}))

/** Returns local midnight of `date` plus `dayOffset` in ISO 8601, or undefined if it is empty or out of range. */
function getStartOfDay(date: string, dayOffset = 0) {
  const time = new Date(`${date}T00:00`)
  time.setDate(time.getDate() + dayOffset)
  return time.getFullYear() < 9999 ? time.toISOString() : undefined
}

const toAuditFilter = (filter: Record<(typeof FILTER_NAMES)[number], string>): AuditFilter => ({
  search: filter.search,
  event: AUDIT_EVENTS.find((event) => event === filter.event),
  from: getStartOfDay(filter.from),
  before: getStartOfDay(filter.to, 1),
})

// A partial name that matches several users finds no events, so it suggests those users.
const pagination = usePagination(FILTER_NAMES, async (request, filter, after) => {
  const { search } = filter
  const page = await request('GET /admin/audit', { query: { ...toAuditFilter(filter), after } })
  const users =
    search && !page.items.length ? await request('GET /admin/users', { query: { search } }) : undefined
  const isAmbiguous = users && users.total > 1 && !users.items.some(({ email }) => email === search)
  return { ...page, suggestedUsers: isAmbiguous ? users.items.slice(0, MAX_SUGGESTIONS) : undefined }
})
const { filter } = pagination
const exportQuery = computed(() =>
  pagination.appliedFilter && pagination.page?.items.length
    ? toAuditFilter(pagination.appliedFilter)
    : undefined,
)
</script>

<template>
  <div class="filters">
    <div class="wide"><TextField v-model="filter.search" :label="t('audit.search')" type="search" /></div>
    <SelectField v-model="filter.event" class="wide" :label="t('audit.event')" :options="eventLabels" />
    <TextField v-model="filter.from" :label="t('audit.from')" type="date" />
    <TextField v-model="filter.to" :label="t('audit.to')" type="date" />
    <ExportButton path="admin/audit.csv" :query="exportQuery" />
  </div>
  <div v-if="pagination.page?.suggestedUsers && !pagination.error" class="suggestions">
    <span class="hint">{{ t('audit.suggestions') }}</span>
    <button
      v-for="{ id, name, email } in pagination.page.suggestedUsers"
      :key="id"
      type="button"
      class="button quiet small"
      @click="filter.search = email"
    >
      {{ name }} · {{ email }}
    </button>
  </div>
  <PaginatedList v-else :pagination :label="t('admin.tabs.audit')" :empty-text="t('audit.empty')">
    <AuditRow
      v-for="record in pagination.page?.items"
      :key="record.id"
      :record
      @search="filter.search = $event"
    />
  </PaginatedList>
</template>

<style scoped>
.filters,
.suggestions {
  display: flex;
  flex-wrap: wrap;
  align-items: end;
  gap: 0.75rem;
}

.filters > div {
  flex: 1 1 9.5rem;
}

.filters > .wide {
  flex: 3 1 12rem;
}

.filters > :deep(.button) {
  flex: 1 0 auto;
}

.suggestions {
  align-items: center;
}
</style>
