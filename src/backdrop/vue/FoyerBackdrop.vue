<script setup lang="ts" generic="D extends SettingDescriptors, PresetId extends string">
import { onBeforeUnmount, onMounted, useTemplateRef, watch } from 'vue'
import { createBackdrop, type Backdrop } from '../core/create-backdrop.ts'
import type { BackdropOptions, BackdropStatus } from '../core/options.ts'
import type { BackdropError, RenderStats, Signal } from '../core/protocol.ts'
import type { SettingDescriptors } from '../core/settings.ts'

// Vue turns an absent boolean prop into false, but an absent `paused` must follow the reduced motion preference.
const props = withDefaults(defineProps<BackdropOptions<D, PresetId>>(), { paused: undefined })
const emit = defineEmits<{
  ready: []
  error: [error: BackdropError]
  statusChange: [status: BackdropStatus]
  stats: [stats: RenderStats]
}>()
defineSlots<{ default?(): unknown }>()

const container = useTemplateRef<HTMLElement>('container')
let backdrop: Backdrop<D, PresetId> | undefined

const getOptions = () => ({ ...props }) as BackdropOptions<D, PresetId>

onMounted(() => {
  backdrop = createBackdrop(container.value as HTMLElement, {
    ...getOptions(),
    onReady: () => emit('ready'),
    onError: (error) => emit('error', error),
    onStatusChange: (status) => emit('statusChange', status),
    onStats: (stats) => emit('stats', stats),
  })
})
watch(getOptions, (options) => backdrop?.update(options), { deep: 2 })
onBeforeUnmount(() => backdrop?.destroy())

defineExpose({
  /** Makes the effect respond briefly to a failure or a success. */
  sendSignal: (signal: Signal) => backdrop?.sendSignal(signal),
  /** Resolves with a PNG of the current frame at twice the CSS size. */
  captureScreenshot: (): Promise<Blob> =>
    backdrop?.captureScreenshot() ?? Promise.reject(new Error('FoyerBackdrop is not mounted.')),
})
</script>

<template>
  <div ref="container" :style="{ height: '100%' }"><slot /></div>
</template>
