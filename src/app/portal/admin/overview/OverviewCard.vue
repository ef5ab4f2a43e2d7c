<script setup lang="ts">
defineProps<{ title: string }>()
</script>

<template>
  <section>
    <h2>{{ title }}</h2>
    <slot />
  </section>
</template>

<style scoped>
section {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  align-content: start;
  gap: 0.75rem;
  padding: 1rem 1.125rem;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}

h2 {
  font-size: 0.9375rem;
  font-weight: 600;
}

:deep(ul) {
  display: grid;
  gap: 0.625rem;
  padding: 0;
  font-size: 0.875rem;
  list-style: none;
}

:deep(li) {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: center;
  gap: 0 0.75rem;
}

:deep(li .hint) {
  display: block;
}
</style>
