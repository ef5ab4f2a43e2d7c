<script setup lang="ts">
import { useId } from 'vue'

defineOptions({ inheritAttrs: false })
// Not defineModel, which would keep a local value without `v-model`. The input must then stay uncontrolled:
// a password manager may fill it without an event, and the next render would overwrite that.
defineProps<{ label: string; hint?: string; modelValue?: string }>()
defineEmits<{ 'update:modelValue': [value: string] }>()
const id = useId()
</script>

<template>
  <div class="field">
    <label :for="id">{{ label }}</label>
    <div class="control">
      <input
        :id
        class="input"
        :aria-describedby="hint && `${id}-hint`"
        v-bind="modelValue === undefined ? $attrs : { ...$attrs, value: modelValue }"
        @input="$emit('update:modelValue', ($event.target as HTMLInputElement).value)"
      />
      <slot name="button" />
    </div>
    <p v-if="hint" :id="`${id}-hint`" class="hint">{{ hint }}</p>
    <slot />
  </div>
</template>

<style scoped>
.field {
  position: relative;
  display: grid;
  gap: 0.375rem;
}

label {
  font-size: 0.875rem;
  font-weight: 550;
}

.control {
  position: relative;
}

input:not(:only-child) {
  padding-inline-end: 2.875rem;
}
</style>
