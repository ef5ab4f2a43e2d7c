<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { ref, useTemplateRef } from 'vue'
import AppIcon from './AppIcon.vue'
import { t } from '@/app/i18n/index.ts'
import TextField from './TextField.vue'

defineProps<{ label: string }>()

const isVisible = ref(false)
const isCapsLockOn = ref(false)
const toggle = useTemplateRef('toggle')

// Autofill sends key events that are not KeyboardEvents.
function updateCapsLock(event: Event) {
  if (event instanceof KeyboardEvent) isCapsLockOn.value = event.getModifierState('CapsLock')
}

// Browsers offer to save a password only from type="password", and may store other fields as form history.
useEventListener(
  () => toggle.value?.form,
  'submit',
  () => (isVisible.value = false),
)
</script>

<!-- Attributes and `v-model` fall through to the TextField. -->
<template>
  <TextField
    :label
    :type="isVisible ? 'text' : 'password'"
    required
    autocapitalize="none"
    spellcheck="false"
    @keydown="updateCapsLock"
    @keyup="updateCapsLock"
    @blur="isCapsLockOn = false"
  >
    <template #button>
      <button
        ref="toggle"
        type="button"
        :aria-label="t('common.showPassword')"
        :aria-pressed="isVisible"
        @click="isVisible = !isVisible"
      >
        <AppIcon :name="isVisible ? 'eyeClosed' : 'eye'" />
      </button>
    </template>
    <p class="caps-lock" role="status">
      <template v-if="isCapsLockOn"><AppIcon name="capsLock" />{{ t('common.capsLock') }}</template>
    </p>
  </TextField>
</template>

<style scoped>
button {
  position: absolute;
  inset: 0.25rem 0.25rem 0.25rem auto;
  display: grid;
  place-items: center;
  width: 2.375rem;
  border-radius: 0.4375rem;
  color: var(--muted);
}

button:hover {
  background: var(--wash);
  color: var(--text);
}

/* Beside the label, so that it causes no layout shift. */
.caps-lock {
  position: absolute;
  inset: 0 0 auto auto;
  display: flex;
  align-items: center;
  gap: 0.25rem;
  color: var(--warning);
  font-size: 0.8125rem;
}
</style>
