<script setup lang="ts">
import { useTemplateRef, watch } from 'vue'
import { t } from '@/app/i18n/index.ts'
import RetryNotice from '@/app/portal/components/RetryNotice.vue'
import type { UsePaginationReturn } from './usePagination.ts'

const { pagination } = defineProps<{ pagination: UsePaginationReturn; label: string; emptyText: string }>()

// The buttons are at the end of the list, and a new page is read from its start.
const root = useTemplateRef('root')
watch(
  () => pagination.pageIndex,
  () => {
    if (!root.value) return
    if (document.activeElement?.matches('body, .paginated-list nav button'))
      root.value.focus({ preventScroll: true })
    if (root.value.getBoundingClientRect().top < 0) root.value.scrollIntoView()
  },
  { flush: 'post' },
)
</script>

<template>
  <div ref="root" class="paginated-list" tabindex="-1">
    <RetryNotice v-if="pagination.error" :error="pagination.error" @retry="pagination.reload" />
    <div v-else-if="pagination.page?.items.length" class="list">
      <slot name="header" />
      <ul :aria-label="label">
        <slot />
      </ul>
    </div>
    <p v-else-if="pagination.page" class="empty" role="status">{{ emptyText }}</p>

    <nav v-if="pagination.pageIndex > 0 || pagination.page?.next" :aria-label="t('admin.pagination.label')">
      <span class="hint" role="status">{{
        t('admin.pagination.page', { number: pagination.pageIndex + 1 })
      }}</span>
      <button
        type="button"
        class="button quiet small"
        :disabled="pagination.pageIndex === 0"
        @click="pagination.loadPreviousPage"
      >
        {{ t('admin.pagination.previous') }}
      </button>
      <button
        type="button"
        class="button quiet small"
        :disabled="!pagination.page?.next"
        @click="pagination.loadNextPage"
      >
        {{ t('admin.pagination.next') }}
      </button>
    </nav>
  </div>
</template>

<style scoped>
.paginated-list {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 1rem;
  outline: none;
  scroll-margin-top: 1rem;
}

.list,
.empty {
  overflow: clip;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}

ul {
  padding: 0;
  list-style: none;
}

ul > :deep(li + li) {
  border-top: 1px solid var(--line);
}

.empty {
  padding: 3rem 1.5rem;
  color: var(--muted);
  text-align: center;
}

nav {
  display: flex;
  align-items: center;
  gap: 0.5rem;
}

nav span {
  flex: 1;
}
</style>
