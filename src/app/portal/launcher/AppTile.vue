<script setup lang="ts">
import type { AppLink } from '@/shared/portal/apps.ts'
import AvatarIcon from './AvatarIcon.vue'
import { formatUrl } from './search.ts'

defineProps<{ app: AppLink }>()
</script>

<template>
  <a class="tile" :href="app.url">
    <AvatarIcon :name="app.name" :icon="app.icon" />
    <span class="text">
      <strong>{{ app.name }}</strong>
      <span class="hint">{{ app.description ?? formatUrl(app.url) }}</span>
    </span>
  </a>
</template>

<style scoped>
.tile {
  display: flex;
  align-items: center;
  gap: 0.875rem;
  height: 100%;
  padding: 0.875rem;
  border: 1px solid var(--line);
  border-radius: calc(1.5 * var(--radius));
  background: color-mix(in srgb, var(--wash) 35%, transparent);
  color: inherit;
  text-decoration: none;
  transition:
    background-color 0.15s,
    border-color 0.15s;
}

.tile:hover {
  border-color: var(--field-line);
  background: var(--wash);
}

.text {
  display: grid;
  gap: 0.125rem;
  line-height: 1.3;
}

strong {
  font-weight: 600;
  letter-spacing: -0.01em;
}
</style>
