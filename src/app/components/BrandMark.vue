<script setup lang="ts">
import { config } from '@/app/config.ts'

const { name, logo } = config.brand
</script>

<template>
  <img v-if="logo" class="logo" :src="logo" :alt="name" />
  <span v-else class="mark">
    <svg viewBox="0 0 32 32" aria-hidden="true">
      <rect width="32" height="32" rx="9" />
      <path d="M10 24v-9.5a6 6 0 0 1 12 0V24h-3.5v-9a2.5 2.5 0 0 0-5 0v9Z" />
    </svg>
    {{ name }}
  </span>
</template>

<style scoped>
.logo {
  max-width: min(100%, 14rem);
  height: 2rem;
  object-fit: contain;
  object-position: left;
}

.mark {
  display: flex;
  align-items: center;
  gap: 0.625rem;
  font-size: 1.0625rem;
  font-weight: 650;
  letter-spacing: -0.015em;
  line-height: 1.2;
}

svg {
  flex: none;
  width: 2rem;
  fill: var(--accent);
}

path {
  fill: var(--on-accent);
}
</style>
