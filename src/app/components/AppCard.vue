<script setup lang="ts">
import BrandMark from './BrandMark.vue'

defineProps<{ title: string; lead?: string }>()
</script>

<template>
  <section class="card surface">
    <BrandMark />
    <header>
      <h1 tabindex="-1">{{ title }}</h1>
      <p v-if="lead">{{ lead }}</p>
    </header>
    <slot />
  </section>
</template>

<style scoped>
.card {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 1.5rem;
  width: min(100%, 25rem);
  margin: auto;
  padding: 2.25rem;
}

header {
  margin-top: 0.25rem;
}

header p {
  margin-top: 0.375rem;
  color: var(--muted);
}

/* On a phone the card is at the bottom, within reach of the thumb, and the backdrop shows above it. */
@container screen (width < 32rem) {
  .card {
    gap: 1.25rem;
    margin-bottom: 0;
    padding: 1.5rem;
  }
}
</style>
