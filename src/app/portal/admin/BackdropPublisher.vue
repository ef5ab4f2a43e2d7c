<script setup lang="ts">
import { computed, ref } from 'vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import { useApiAction, useApiQuery } from '@/app/portal/api/useApi.ts'
import RetryNotice from '@/app/portal/components/RetryNotice.vue'
import type { BackdropConfig } from '@/shared/page-config.ts'

const { backdrops } = defineProps<{
  /** The draft to publish. Without it, the component only shows the status and can unpublish. */
  backdrops?: { landing: BackdropConfig; login: BackdropConfig }
}>()

const { data: status, error: loadError, reload } = useApiQuery((request) => request('GET /admin/look'))
const { run, error } = useApiAction({ reload })

const publishedJson = ref<string>()
const isDraftPublished = computed(() => backdrops && publishedJson.value === JSON.stringify(backdrops))

const publishBackdrops = (body: NonNullable<typeof backdrops>) =>
  run(async (request) => {
    publishedJson.value = undefined
    await request('POST /admin/look', { body })
    publishedJson.value = JSON.stringify(body)
  })

function unpublishBackdrops() {
  publishedJson.value = undefined
  return run((request) => request('POST /admin/look/withdraw'), {
    isApplied: () => status.value?.source === 'file',
  })
}
</script>

<template>
  <div class="publisher">
    <p v-if="isDraftPublished" class="success" role="status">{{ t('admin.backdrop.published') }}</p>
    <p v-else role="status">{{ status && t(`admin.backdrop.source.${status.source}`) }}</p>
    <ErrorNotice v-if="error" :error />
    <RetryNotice v-else-if="loadError" :error="loadError" @retry="reload" />
    <div class="actions">
      <slot />
      <button v-if="backdrops" type="button" class="button primary" @click="publishBackdrops(backdrops)">
        {{ t('admin.backdrop.publish') }}
      </button>
      <button
        v-if="status && status.source !== 'file'"
        type="button"
        class="button quiet"
        @click="unpublishBackdrops"
      >
        {{ t('admin.backdrop.unpublish') }}
      </button>
    </div>
  </div>
</template>

<style scoped>
.publisher {
  display: grid;
  gap: 0.75rem;
}

.actions {
  display: flex;
  flex-wrap: wrap;
  gap: 0.5rem;
}
</style>
