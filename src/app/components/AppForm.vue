<script setup lang="ts">
import { ref } from 'vue'
import AppIcon from './AppIcon.vue'

const { submit } = defineProps<{
  /** Receives the field values by name. Further submissions are ignored until its promise settles. */
  submit: (fields: Record<string, string>) => Promise<unknown>
  submitLabel: string
  /** Shown above the button, and announced by screen readers each time it appears. */
  error?: string
}>()

const isSubmitting = ref(false)

async function onSubmit(event: Event) {
  if (isSubmitting.value) return
  isSubmitting.value = true
  try {
    await submit(Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Record<string, string>)
  } finally {
    isSubmitting.value = false
  }
}

/** Safari fires `compositionend` before the confirming Enter, which only this key code then identifies. */
const IME_KEY_CODE = 229

function ignoreImeEnter(event: KeyboardEvent) {
  if (event.isComposing || event.keyCode === IME_KEY_CODE) event.preventDefault()
}
</script>

<!-- method="post" keeps a password out of the URL even if the script fails. -->
<template>
  <form method="post" @submit.prevent="onSubmit" @keydown.enter="ignoreImeEnter">
    <slot />
    <div>
      <div role="alert">
        <p v-if="error && !isSubmitting" class="notice danger"><AppIcon name="alert" />{{ error }}</p>
      </div>
      <!-- Not `disabled`, which would remove the keyboard focus. -->
      <button class="button primary" :aria-disabled="isSubmitting">{{ submitLabel }}</button>
    </div>
  </form>
</template>

<style scoped>
form {
  display: grid;
  gap: 1.125rem;
}

.notice {
  margin-bottom: 1rem;
}

.button {
  width: 100%;
}
</style>
