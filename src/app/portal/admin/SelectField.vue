<script setup lang="ts">
import { useId } from 'vue'

defineProps<{ label: string; hideLabel?: boolean; name?: string; options: Record<string, string> }>()
const selectedValue = defineModel<string>()
const id = useId()
</script>

<template>
  <div>
    <label :for="id" :class="{ 'visually-hidden': hideLabel }">{{ label }}</label>
    <select :id v-model="selectedValue" class="input" :name>
      <option v-for="(text, value) in options" :key="value" :value>{{ text }}</option>
    </select>
  </div>
</template>

<style scoped>
label {
  display: block;
  margin-bottom: 0.375rem;
  font-size: 0.875rem;
  font-weight: 550;
}
</style>
