<script lang="ts">
/** OKLCH hues in degrees. Yellows are excluded because they look brown at this lightness. */
const HUES = [25, 48, 152, 178, 215, 245, 268, 295, 322, 355]
/** Paths of the translucent overlay, in a 48 × 48 view box. */
const OVERLAY_PATHS = [
  'M48 16A32 32 0 0 0 16 48H48Z',
  'M0 0H34A34 34 0 0 1 0 34Z',
  'M0 34C16 22 30 44 48 28V48H0Z',
  'M0 0H44L0 44Z',
  'M4 48V44a20 20 0 0 1 40 0V48Z',
]
</script>

<script setup lang="ts">
import { computed } from 'vue'

const { name } = defineProps<{
  name: string
  /** An image URL. Without it, an icon is generated from `name`. */
  icon?: string
}>()

// Depends only on `name`, so the icon is the same for every user and at every list index.
const generatedIcon = computed(() => {
  const hash = [...name].reduce((sum, character) => (sum * 131 + (character.codePointAt(0) ?? 0)) % 9973, 0)
  return {
    hue: HUES[hash % HUES.length],
    overlayPath: OVERLAY_PATHS[Math.floor(hash / HUES.length) % OVERLAY_PATHS.length],
    initial: /[\p{L}\p{N}]\p{M}*/u.exec(name)?.[0].toUpperCase(),
  }
})
</script>

<template>
  <img v-if="icon" class="avatar-icon" :src="icon" alt="" loading="lazy" />
  <svg
    v-else
    class="avatar-icon generated"
    :style="{ '--hue': generatedIcon.hue }"
    viewBox="0 0 48 48"
    aria-hidden="true"
  >
    <path :d="generatedIcon.overlayPath" />
    <text x="24" y="24" dy="0.36em">{{ generatedIcon.initial }}</text>
  </svg>
</template>

<style scoped>
.avatar-icon {
  flex: none;
  width: 3rem;
  height: 3rem;
  border-radius: 27%;
  object-fit: contain;
}

.generated {
  background: linear-gradient(
    150deg,
    oklch(0.69 0.16 calc(var(--hue) - 12)),
    oklch(0.5 0.17 calc(var(--hue) + 12))
  );
  box-shadow:
    inset 0 1px rgb(255 255 255 / 0.28),
    0 0.25rem 0.625rem -0.25rem oklch(0.45 0.16 var(--hue) / 0.6);
  fill: white;
  forced-color-adjust: none;
}

path {
  opacity: 0.14;
}

text {
  font-size: 22px;
  font-weight: 650;
  text-anchor: middle;
}
</style>
