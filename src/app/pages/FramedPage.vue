<script setup lang="ts">
import AppCard from '@/app/components/AppCard.vue'
import { locale, t } from '@/app/i18n/index.ts'

const url = location.href
</script>

<!-- Replaces the whole app inside a frame. -->
<template>
  <main :lang="locale">
    <AppCard :title="t('pages.framed')" :lead="t('pages.framedLead')">
      <a class="button primary" :href="url" target="_blank">{{ t('pages.openInNewTab') }}</a>
    </AppCard>
  </main>
</template>

<style scoped>
main {
  display: flex;
  min-height: 100svh;
  padding: var(--edge);
}
</style>
