<script setup lang="ts">
import { watchDebounced } from '@vueuse/core'
import { computed, ref, useId, watch } from 'vue'
import { useBackdropStore } from '@/app/backdrop/store.ts'
import { locale, t } from '@/app/i18n/index.ts'
import type { ShaderSetting } from '@/backdrop/core/settings.ts'
import FileButton from './FileButton.vue'

/** The source is compiled once typing has paused for this long. */
const COMPILE_DELAY_MS = 300

const { descriptor } = defineProps<{ descriptor: ShaderSetting; label: string }>()
const model = defineModel<string>({ required: true })
const backdrop = useBackdropStore()
const id = useId()

const source = ref(model.value)
const isFileTooLarge = ref(false)
const lineCount = computed(() => source.value.split('\n').length)
const lineNumbers = computed(() =>
  Array.from({ length: lineCount.value }, (_, index) => index + 1).join('\n'),
)
// The limit is in bytes, as it is for the file that foyer.yaml names.
const isTooLong = computed(() => new Blob([source.value]).size > descriptor.maxLength)
const errorLine = computed(
  () => backdrop.sceneError?.line && Math.min(backdrop.sceneError.line, lineCount.value),
)

const errorMessage = computed(() => {
  if (isTooLong.value || isFileTooLarge.value)
    return t('studio.shaderTooLong', { size: descriptor.maxLength.toLocaleString(locale.value) })
  const error = backdrop.sceneError
  if (error?.code === 'too-slow' || error?.code === 'context-lost') return t('studio.shaderTooSlow')
  return errorLine.value
    ? t('studio.shaderError', { line: errorLine.value, message: error?.message })
    : error?.message
})

function commitSource() {
  isFileTooLarge.value = false
  if (!isTooLong.value) model.value = source.value
}

async function openFile(file: File) {
  isFileTooLarge.value = file.size > descriptor.maxLength
  if (!isFileTooLarge.value) source.value = await file.text()
}

watch(model, (text) => (source.value = text))
watchDebounced(source, commitSource, { debounce: COMPILE_DELAY_MS })
</script>

<template>
  <label :for="id">{{ label }}</label>
  <FileButton accept=".glsl,.frag" @select="openFile" />
  <div class="shader-editor full-width">
    <div class="lines">
      <div v-if="errorLine" class="error-line" :style="{ '--line-index': errorLine - 1 }" />
      <pre aria-hidden="true">{{ lineNumbers }}</pre>
      <textarea
        :id
        v-model="source"
        :rows="lineCount + 1"
        :aria-invalid="Boolean(errorMessage)"
        :aria-describedby="`${id}-status`"
        wrap="off"
        spellcheck="false"
        autocapitalize="off"
        @change="commitSource"
      />
    </div>
  </div>
  <p v-if="errorMessage" :id="`${id}-status`" class="notice danger full-width" role="alert">
    {{ errorMessage }}
  </p>
  <p v-else :id="`${id}-status`" class="hint full-width">{{ t('studio.shaderHint') }}</p>
</template>

<style scoped>
.shader-editor {
  --line-height: 1.125rem;
  --padding: 0.5rem;
  height: 17rem;
  overflow-y: auto;
  border: 1px solid var(--field-line);
  border-radius: var(--radius);
  background: var(--field);
  resize: vertical;
}

.shader-editor:focus-within {
  outline: 2px solid var(--ink);
  outline-offset: -1px;
}

.lines {
  position: relative;
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  min-height: 100%;
}

pre,
textarea {
  position: relative;
  margin: 0;
  padding: var(--padding);
  font:
    0.75rem / var(--line-height) ui-monospace,
    monospace;
}

pre {
  color: var(--muted);
  text-align: end;
  user-select: none;
}

textarea {
  overflow-y: hidden;
  border: 0;
  outline: none;
  background: none;
  color: inherit;
  tab-size: 4;
  resize: none;
}

.error-line {
  position: absolute;
  inset: calc(var(--padding) + var(--line-index) * var(--line-height)) 0 auto;
  height: var(--line-height);
  background: color-mix(in srgb, var(--danger) 18%, transparent);
}

.notice {
  overflow-wrap: anywhere;
}
</style>
