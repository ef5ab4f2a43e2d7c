<script setup lang="ts">
import { computed } from 'vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import { formatCount, translateCount } from '@/app/portal/admin/format.ts'
import { toMessageKey } from '@/app/portal/format.ts'
import type { ImportPreview, ImportProblem } from '@/shared/portal/admin.ts'

const FIELDS = ['name', 'email', 'username', 'groups'] as const

const { preview } = defineProps<{ preview: ImportPreview }>()

const describeProblem = ({ code }: ImportProblem) => t(`admin.import.problems.${toMessageKey(code)}`)

/** A problem that prevented reading any row. */
const fileProblem = computed(() => preview.problems.find(({ row }) => !row))
const omittedRowCount = computed(() =>
  preview.problemCount
    ? preview.problemCount - preview.problems.length
    : preview.createCount + preview.updateCount - preview.changes.length,
)
</script>

<template>
  <ErrorNotice v-if="fileProblem" :error="[describeProblem(fileProblem), fileProblem.value].join(' ')" />
  <template v-else>
    <ErrorNotice
      v-if="preview.problemCount"
      :error="translateCount('admin.import.problemCount', preview.problemCount)"
    />
    <div v-else class="counts" role="status">
      <p v-for="key in ['createCount', 'updateCount', 'unchangedCount'] as const" :key>
        <strong>{{ formatCount(preview[key]) }}</strong>
        <span class="hint">{{ t(`admin.import.${key}`) }}</span>
      </p>
    </div>
    <div
      v-if="preview.problemCount || preview.changes.length"
      class="rows"
      role="group"
      tabindex="0"
      :aria-label="t('admin.import.preview')"
    >
      <table v-if="preview.problemCount">
        <thead>
          <tr>
            <th>{{ t('admin.import.row') }}</th>
            <th>{{ t('admin.import.problem') }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="(problem, index) in preview.problems" :key="index">
            <td>{{ problem.row }}</td>
            <td class="problem">
              {{ describeProblem(problem) }} <strong>{{ problem.value }}</strong>
            </td>
          </tr>
        </tbody>
      </table>
      <table v-else>
        <thead>
          <tr>
            <th>{{ t('admin.import.row') }}</th>
            <th v-for="field in FIELDS" :key="field">{{ t(`admin.import.fields.${field}`) }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="{ row, before, after } in preview.changes" :key="row">
            <td>{{ row }}</td>
            <td v-for="field in FIELDS" :key="field">
              <template v-if="before && before[field] !== after[field]">
                <del>{{ before[field] }}</del> <ins>{{ after[field] }}</ins>
              </template>
              <template v-else>{{ after[field] }}</template>
            </td>
          </tr>
        </tbody>
      </table>
      <p v-if="omittedRowCount > 0" class="hint">
        {{ translateCount('admin.import.omittedCount', omittedRowCount) }}
      </p>
    </div>
    <p v-if="preview.ignoredColumns.length" class="hint">
      {{ t('admin.import.ignoredColumns', { columns: preview.ignoredColumns.join(', ') }) }}
    </p>
  </template>
</template>

<style scoped>
.counts {
  display: grid;
  grid-template-columns: repeat(3, minmax(0, 1fr));
  gap: 0.5rem;
}

.counts p {
  display: grid;
  padding: 0.5rem 0.75rem;
  border-radius: var(--radius);
  background: var(--wash);
}

.counts strong {
  font-size: 1.25rem;
  font-weight: 650;
}

.rows {
  max-height: 14rem;
  overflow: auto;
  border: 1px solid var(--line);
  border-radius: var(--radius);
  font-size: 0.8125rem;
}

table {
  width: 100%;
  border-collapse: collapse;
  white-space: nowrap;
}

th,
td,
.rows p {
  padding: 0.375rem 0.625rem;
  text-align: start;
  vertical-align: top;
}

th {
  position: sticky;
  top: 0;
  background: var(--solid);
  box-shadow: 0 1px var(--line);
  font-weight: 600;
}

td:first-child {
  width: 1%;
  color: var(--muted);
}

.problem {
  white-space: normal;
}

del {
  color: var(--danger);
}

ins {
  color: var(--success);
  text-decoration: none;
}
</style>
