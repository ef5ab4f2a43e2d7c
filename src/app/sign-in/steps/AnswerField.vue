<script setup lang="ts">
import TextField from '@/app/components/TextField.vue'

defineProps<{ label: string; numeric?: boolean }>()

// `autofocus` covers a dialog that opens with this field. Elsewhere it applies only once per document.
const vFocus = { mounted: (field: HTMLElement) => field.querySelector('input')?.focus() }
</script>

<!-- One plain input with no pattern or length, so that pasting `123 456` and autofill both work. -->
<template>
  <TextField
    v-focus
    :label
    name="answer"
    class="answer"
    :inputmode="numeric ? 'numeric' : 'text'"
    :autocomplete="numeric ? 'one-time-code' : 'off'"
    autocapitalize="none"
    spellcheck="false"
    required
    autofocus
  />
</template>

<style>
.input.answer {
  font-size: 1.25rem;
  font-variant-numeric: tabular-nums;
  letter-spacing: 0.14em;
  text-align: center;
}
</style>
