<script setup lang="ts">
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import { describeFailure } from '@/app/sign-in/describe-failure.ts'
import type { Failure } from '@/shared/sign-in.ts'

const { url } = defineProps<{ failure: Failure; url: string }>()

/** Loads the whole document, because a browser may never repeat a failed module import. */
function reloadPage() {
  if (new URL(url, location.href).href === location.href) location.reload()
  else location.assign(url)
}
</script>

<!-- Replaces a page that could not be opened. -->
<template>
  <CardLayout :title="t('pages.loadFailed')">
    <ErrorNotice :error="describeFailure(failure)" />
    <button type="button" class="button primary" @click="reloadPage">{{ t('common.retry') }}</button>
  </CardLayout>
</template>
