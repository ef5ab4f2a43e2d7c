<script setup lang="ts">
import { computed, useTemplateRef } from 'vue'
import { useOffsetRect } from '@/app/backdrop/useOffsetRect.ts'
import { t } from '@/app/i18n/index.ts'
import { createAccentProperties } from '@/app/styles/accent.ts'
import { DEVICE_SIZES, useStudioStore } from './store.ts'
import { useOrbit } from './useOrbit.ts'

const studio = useStudioStore()
const { canOrbit, startDrag } = useOrbit()

const container = useTemplateRef('container')
const containerRect = useOffsetRect(() => container.value)
const deviceSize = computed(() => DEVICE_SIZES[studio.device])

const zoom = computed(() => {
  const { width, height } = containerRect.value ?? deviceSize.value
  return Math.min(1, width / deviceSize.value.width, height / deviceSize.value.height)
})

const style = computed(() => ({
  ...createAccentProperties(studio.draft.accent),
  '--screen-width': `${deviceSize.value.width}px`,
  '--screen-height': `${deviceSize.value.height}px`,
  '--zoom': zoom.value,
}))

defineExpose({ zoom })
</script>

<!-- Lays out its content at the device's size, and scales it down to fit. -->
<template>
  <div ref="container" class="container">
    <div
      class="device"
      :class="[studio.device, { draggable: canOrbit }]"
      :style
      role="img"
      :aria-label="t('studio.preview')"
      :title="canOrbit ? t('studio.dragToRotate') : undefined"
      @pointerdown="startDrag"
    >
      <div class="viewport" inert><slot /></div>
    </div>
  </div>
</template>

<style scoped>
.container {
  position: relative;
}

.device {
  position: absolute;
  inset: 0;
  width: calc(var(--zoom) * var(--screen-width));
  height: calc(var(--zoom) * var(--screen-height));
  margin: auto;
  overflow: hidden;
  border-radius: 0.75rem;
  box-shadow:
    0 0 0 1px var(--line),
    0 1rem 2rem -1rem rgb(4 10 28 / 0.45);
}

.phone {
  --edge: 0.75rem;
  border-radius: calc(var(--zoom) * 2rem);
}

.draggable {
  cursor: grab;
  touch-action: none;
}

.viewport {
  width: var(--screen-width);
  height: var(--screen-height);
  /* A transform also makes this the containing block of the fixed backdrop. */
  transform: scale(var(--zoom));
  transform-origin: 0 0;
}
</style>
