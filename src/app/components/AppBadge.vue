<script setup lang="ts">
defineProps<{ success?: boolean }>()
</script>

<template>
  <span :class="{ success }"><slot /></span>
</template>

<style scoped>
span {
  padding: 0.0625rem 0.5rem;
  border: 1px solid transparent;
  border-radius: 1rem;
  background: color-mix(in srgb, currentColor 11%, transparent);
  color: var(--muted);
  font-size: 0.75rem;
  font-weight: 600;
  white-space: nowrap;
}

.success {
  color: var(--success);
}
</style>
