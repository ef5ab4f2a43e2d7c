<script setup lang="ts">
import { getLocaleName, locales, requestedLocale, t } from '@/app/i18n/index.ts'
import AppIcon from './AppIcon.vue'

const options = locales.map((tag) => ({ tag, name: getLocaleName(tag) }))
</script>

<template>
  <span class="language">
    <AppIcon name="globe" />
    <select v-model="requestedLocale" :aria-label="t('common.language')">
      <option v-for="{ tag, name } in options" :key="tag" :value="tag" :lang="tag">{{ name }}</option>
    </select>
  </span>
</template>

<style scoped>
.language {
  display: grid;
  align-items: center;
}

.language > * {
  grid-area: 1 / 1;
}

svg {
  margin-inline-start: 0.625rem;
}

select {
  appearance: none;
  field-sizing: content;
  padding-inline: 2.125rem 0.875rem;
  font-size: 0.8125rem;
  font-weight: 500;
}

option {
  background: Canvas;
  color: CanvasText;
}
</style>
