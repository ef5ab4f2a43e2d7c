<script setup lang="ts">
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import { toQueryString } from '@/app/portal/api/client.ts'
import { useApiAction } from '@/app/portal/api/useApi.ts'

const { path, query } = defineProps<{
  /** The path of the CSV file under `api/`. */
  path: string
  /** The filter of the rows on display. Without it there is nothing to export, and the button is disabled. */
  query?: object
}>()

const { run, error } = useApiAction()

// The browser streams the file to disk, and would save an error response too. So an admin request goes first:
// if the session has ended, it leads to the sign-in form.
const downloadFile = () =>
  run(async (request) => {
    const href = `api/${path}?${toQueryString(query ?? {})}`
    await request('GET /admin/look')
    Object.assign(document.createElement('a'), { href, download: '' }).click()
  })
</script>

<template>
  <button type="button" class="button quiet" :disabled="!query" @click="downloadFile">
    {{ t('admin.export') }}
  </button>
  <ErrorNotice class="export-error" :error />
</template>

<style scoped>
.export-error {
  flex-basis: 100%;
  order: 1;
}
</style>
