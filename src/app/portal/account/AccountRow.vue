<script setup lang="ts">
import { useId } from 'vue'
import PortalIcon, { type PortalIconName } from '@/app/portal/components/PortalIcon.vue'

defineProps<{ icon: PortalIconName; title: string; detail: string }>()

const titleId = useId()
</script>

<template>
  <li>
    <span class="icon-tile"><PortalIcon :name="icon" /></span>
    <div class="text">
      <strong :id="titleId">{{ title }}</strong>
      <p class="hint">{{ detail }}</p>
    </div>
    <!-- Rows have identical buttons, so the group label identifies the row to screen readers. -->
    <div class="actions" role="group" :aria-labelledby="titleId"><slot /></div>
  </li>
</template>

<style scoped>
li {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0.5rem 0.875rem;
  padding: 0.75rem 0.875rem;
}

li + li {
  border-top: 1px solid var(--line);
}

.icon-tile {
  display: grid;
  place-items: center;
  width: 2.25rem;
  height: 2.25rem;
  border-radius: calc(0.8 * var(--radius));
  background: var(--wash);
  color: var(--muted);
}

.text {
  flex: 1 1 10rem;
}

strong {
  font-weight: 560;
}

.actions {
  display: flex;
  gap: 0.5rem;
  margin-inline-start: auto;
}
</style>
