<script setup lang="ts">
import { onBeforeUnmount, onMounted, useId, useTemplateRef } from 'vue'
import { t } from '@/app/i18n/index.ts'
import AppIcon from './AppIcon.vue'

const { persistent } = defineProps<{
  title: string
  lead?: string
  wide?: boolean
  /** If true, there is no close button and Escape is ignored: only the parent ends the dialog. */
  persistent?: boolean
}>()
const emit = defineEmits<{ close: [] }>()

const titleId = useId()
const dialog = useTemplateRef('dialog')

function onClose() {
  // Browsers let a page cancel only the first of several Escape presses.
  if (!persistent) emit('close')
  else if (dialog.value?.isConnected) dialog.value.showModal()
}

onMounted(() => dialog.value?.showModal())
// Unlike removal, close() returns the focus to the element that opened the dialog.
onBeforeUnmount(() => dialog.value?.close())
</script>

<!-- A modal dialog that is open while it is mounted. -->
<template>
  <dialog
    ref="dialog"
    class="surface"
    :class="{ wide }"
    :aria-labelledby="titleId"
    @cancel="persistent && $event.preventDefault()"
    @close="onClose"
  >
    <h2 :id="titleId">{{ title }}</h2>
    <p v-if="lead">{{ lead }}</p>
    <div class="body"><slot /></div>
    <button
      v-if="!persistent"
      type="button"
      class="close"
      :aria-label="t('common.close')"
      @click="emit('close')"
    >
      <AppIcon name="close" />
    </button>
  </dialog>
</template>

<style scoped>
dialog {
  width: min(100% - 1.5rem, 25rem);
  max-width: none;
  margin: auto;
  padding: clamp(1.25rem, 5vw, 2rem);
}

dialog.wide {
  width: min(100% - 1.5rem, 36rem);
}

dialog::backdrop {
  background: rgb(4 8 18 / 0.55);
}

h2 {
  padding-inline-end: 2rem;
  font-size: 1.25rem;
  font-weight: 650;
  letter-spacing: -0.02em;
  line-height: 1.25;
}

p {
  margin-top: 0.375rem;
  color: var(--muted);
}

.body {
  margin-top: 1.25rem;
}

.close {
  position: absolute;
  inset: 0.875rem 0.875rem auto auto;
  display: grid;
  place-items: center;
  width: 2.25rem;
  height: 2.25rem;
  border-radius: var(--radius);
  color: var(--muted);
}

.close:hover {
  background: var(--wash);
}
</style>
