<script setup lang="ts">
import { computed, useId } from 'vue'
import SegmentedControl from '@/app/components/SegmentedControl.vue'
import type { SettingDescriptor } from '@/backdrop/core/settings.ts'
import MediaControl from './MediaControl.vue'
import ShaderEditor from './ShaderEditor.vue'
import TextControl from './TextControl.vue'

defineProps<{
  descriptor: SettingDescriptor
  label: string
  /** For a `choice` setting: the label of each option, by value. */
  optionLabels?: Record<string, string>
}>()
const model = defineModel<SettingDescriptor['default']>({ required: true })
const text = computed({ get: () => String(model.value), set: (value) => (model.value = value) })
const id = useId()
</script>

<!-- The control for any kind of setting. It depends on no particular effect. -->
<template>
  <div class="setting">
    <TextControl v-if="descriptor.kind === 'text'" v-model="text" :descriptor :label />
    <MediaControl v-else-if="descriptor.kind === 'media'" v-model="text" :descriptor :label />
    <ShaderEditor v-else-if="descriptor.kind === 'shader'" v-model="text" :descriptor :label />
    <template v-else-if="descriptor.kind === 'choice'">
      <span>{{ label }}</span>
      <SegmentedControl v-model="text" :label :options="optionLabels ?? {}" />
    </template>
    <template v-else>
      <label :for="id">{{ label }}</label>
      <span v-if="descriptor.kind === 'range'" class="with-value">
        <input
          :id
          v-model.number="model"
          type="range"
          :min="descriptor.min"
          :max="descriptor.max"
          :step="descriptor.step"
        />
        <span class="value" aria-hidden="true">{{ model }}</span>
      </span>
      <span v-else-if="descriptor.kind === 'colour'" class="with-value">
        <span class="value" aria-hidden="true">{{ model }}</span>
        <input :id v-model="model" type="color" />
      </span>
      <input v-else :id v-model="model" type="checkbox" />
    </template>
  </div>
</template>

<style scoped>
.setting {
  display: grid;
  grid-template-columns: 1fr auto;
  align-items: center;
  gap: 0.375rem 0.75rem;
  min-height: 2rem;
  font-size: 0.8125rem;
}

.setting :deep(.full-width) {
  grid-column: 1 / -1;
}

.setting :deep(.input) {
  min-height: 2.25rem;
  padding: 0.375rem 0.625rem;
  font-size: 0.875rem;
}

.setting :deep(textarea.input) {
  min-height: 4.5rem;
  resize: vertical;
}

.with-value {
  display: flex;
  align-items: center;
  gap: 0.5rem;
}

.value {
  min-width: 2.25rem;
  color: var(--muted);
  font-variant-numeric: tabular-nums;
  text-align: end;
  white-space: nowrap;
}

input {
  height: 1.5rem;
  accent-color: var(--ink);
  cursor: pointer;
}

[type='range'] {
  width: 8.5rem;
}

[type='checkbox'] {
  width: 1.125rem;
}

[type='color'] {
  width: 2.25rem;
  padding: 0;
  overflow: hidden;
  border: 1px solid var(--line);
  border-radius: 0.4375rem;
}

::-webkit-color-swatch-wrapper {
  padding: 0;
}

::-webkit-color-swatch {
  border: 0;
}

::-moz-color-swatch {
  border: 0;
}
</style>
