<script setup lang="ts">
import CardLayout from '@/app/layouts/CardLayout.vue'
import { t } from '@/app/i18n/index.ts'
</script>

<template>
  <CardLayout :title="t('pages.notFound')" :lead="t('pages.notFoundLead')">
    <RouterLink class="button primary" to="/">{{ t('pages.home') }}</RouterLink>
  </CardLayout>
</template>
