<script setup lang="ts">
defineProps<{ title: string; hint: string }>()
</script>

<template>
  <div class="empty">
    <svg viewBox="0 0 64 64" aria-hidden="true">
      <rect class="highlighted" x="4" y="4" width="25" height="25" rx="7" />
      <rect x="35" y="4" width="25" height="25" rx="7" />
      <rect x="4" y="35" width="25" height="25" rx="7" />
      <rect class="placeholder" x="35.75" y="35.75" width="23.5" height="23.5" rx="6.5" pathLength="48" />
    </svg>
    <h2>{{ title }}</h2>
    <p>{{ hint }}</p>
    <slot />
  </div>
</template>

<style scoped>
.empty {
  display: grid;
  justify-items: center;
  gap: 0.375rem;
  padding: 2.5rem 1.25rem;
  border-radius: calc(1.5 * var(--radius));
  background: color-mix(in srgb, var(--wash) 60%, transparent);
  text-align: center;
}

svg {
  width: 3.5rem;
  margin-bottom: 0.625rem;
  fill: var(--line);
}

.highlighted {
  fill: var(--accent);
}

.placeholder {
  fill: none;
  stroke: var(--field-line);
  stroke-width: 1.5;
  stroke-dasharray: 2;
}

h2 {
  font-size: 1.0625rem;
  font-weight: 600;
}

p {
  max-width: 24rem;
  color: var(--muted);
  text-wrap: balance;
}

p:not(:last-child) {
  margin-bottom: 0.625rem;
}
</style>
