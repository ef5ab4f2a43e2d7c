<script setup lang="ts">
import { computed, onMounted, shallowRef, type Component } from 'vue'
import { loadLiveBackdrop } from './preload.ts'
import { useBackdropStore } from './store.ts'

const store = useBackdropStore()
const liveBackdrop = shallowRef<Component>()

const placeholderBackground = computed(() => {
  const { posterUrl, background } = store.placeholder ?? {}
  return posterUrl ? `url(${posterUrl}) center / cover, ${background}` : background
})

const waitForPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))

store.status = 'loading'
onMounted(async () => {
  // The form paints first.
  await waitForPaint()
  try {
    liveBackdrop.value = (await loadLiveBackdrop()).default
  } catch {
    store.status = 'still'
  }
})
</script>

<!-- Shows the placeholder until the live backdrop has loaded, which then has the `data-backdrop` attribute. -->
<template>
  <div class="backdrop" aria-hidden="true">
    <component :is="liveBackdrop" v-if="liveBackdrop" />
    <div
      v-else
      :data-backdrop="store.status"
      :style="{ height: '100%', background: placeholderBackground }"
    />
  </div>
</template>

<style scoped>
.backdrop {
  position: fixed;
  inset: 0 0 auto;
  /* The large viewport does not change when a phone's address bar or keyboard appears. */
  height: var(--screen-height, 100lvh);
  background: var(--plate);
}

@media (forced-colors: active) {
  .backdrop {
    visibility: hidden;
  }
}
</style>
