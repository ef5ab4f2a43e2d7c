<script setup lang="ts" generic="Value extends string">
import { useId } from 'vue'

defineProps<{
  label: string
  /** The label of each option, by its value. */
  options: Record<Value, string>
}>()
const model = defineModel<Value>({ required: true })
const name = useId()
</script>

<template>
  <div class="segments" role="radiogroup" :aria-label="label">
    <label v-for="(optionLabel, value) in options" :key="value">
      <input v-model="model" type="radio" :name :value />{{ optionLabel }}
    </label>
  </div>
</template>

<style scoped>
.segments {
  display: flex;
  padding: 0.1875rem;
  border-radius: var(--radius);
  background: var(--wash);
}

label {
  position: relative;
  flex: auto;
  padding: 0.3125rem 0.75rem;
  border-radius: calc(var(--radius) - 0.1875rem);
  color: var(--muted);
  font-size: 0.8125rem;
  font-weight: 550;
  text-align: center;
  white-space: nowrap;
}

label:has(:checked) {
  background: var(--solid);
  color: var(--text);
  box-shadow: 0 0 0 1px var(--line);
}

input {
  appearance: none;
  position: absolute;
  inset: 0;
  width: 100%;
  height: 100%;
  border-radius: inherit;
  cursor: pointer;
}

@media (forced-colors: active) {
  label:has(:checked) {
    outline: 2px solid Highlight;
  }
}
</style>
