<script lang="ts">
const EYE =
  'M2.5 12S6 5.5 12 5.5 21.5 12 21.5 12 18 18.5 12 18.5 2.5 12 2.5 12ZM12 9a3 3 0 1 0 0 6 3 3 0 0 0 0-6Z'
const CIRCLE = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18Z'
const PATHS = {
  alert: `${CIRCLE}M12 7.5v5.5M12 16.5v.01`,
  arrow: 'M5 12h14M13 6l6 6-6 6',
  capsLock: 'M12 4l7 7.5h-4V16H9v-4.5H5ZM9 20h6',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  close: 'M6 6l12 12M18 6 6 18',
  eye: EYE,
  eyeClosed: `${EYE}M4.5 4.5l15 15`,
  globe: `${CIRCLE}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18Z`,
  pause: 'M9 6v12M15 6v12',
  image:
    'M6.5 4.5h11a3 3 0 0 1 3 3v9a3 3 0 0 1-3 3h-11a3 3 0 0 1-3-3v-9a3 3 0 0 1 3-3ZM3.5 15.5l5-4.5 8.5 8.5M15.5 9.5v.01',
  play: 'M8 5.5v13l10.5-6.5Z',
}
</script>

<script setup lang="ts">
defineProps<{ name: keyof typeof PATHS }>()
</script>

<template>
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path :d="PATHS[name]" /></svg>
</template>

<style>
.icon {
  flex: none;
  width: 1.125rem;
  height: 1.125rem;
  fill: none;
  stroke: currentColor;
  stroke-width: 1.8;
  stroke-linecap: round;
  stroke-linejoin: round;
}
</style>
