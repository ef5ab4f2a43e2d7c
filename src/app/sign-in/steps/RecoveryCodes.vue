<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { ref } from 'vue'
import { config } from '@/app/config.ts'
import CopyButton from '@/app/components/CopyButton.vue'
import { t } from '@/app/i18n/index.ts'

const { codes } = defineProps<{ codes: string[] }>()
const emit = defineEmits<{ saved: [] }>()

const text = `${config.brand.name} (${location.host})\n\n${codes.join('\n')}\n`
const vFocus = { mounted: (heading: HTMLElement) => heading.focus() }
const isSaved = ref(false)

function confirmSaved() {
  isSaved.value = true
  emit('saved')
}

// The codes cannot be shown again, so the browser asks before a reload discards them.
useEventListener('beforeunload', (event) => isSaved.value || event.preventDefault())
</script>

<template>
  <div class="codes">
    <div>
      <h2 v-focus tabindex="-1" autofocus>{{ t('steps.saveCodes') }}</h2>
      <p>{{ t('steps.saveCodesLead') }}</p>
    </div>
    <ul>
      <li v-for="code in codes" :key="code">{{ code }}</li>
    </ul>
    <div class="actions">
      <CopyButton class="quiet small" :text :label="t('steps.copy')" />
      <a
        class="button quiet small"
        :href="`data:text/plain;charset=utf-8,${encodeURIComponent(text)}`"
        download="recovery-codes.txt"
      >
        {{ t('steps.download') }}
      </a>
    </div>
    <button type="button" class="button primary" @click="confirmSaved">{{ t('steps.saved') }}</button>
  </div>
</template>

<style scoped>
.codes {
  display: grid;
  gap: 1rem;
}

h2 {
  outline: none;
  font-size: 1rem;
  font-weight: 600;
}

p {
  margin-top: 0.25rem;
  color: var(--muted);
  font-size: 0.875rem;
}

ul {
  display: grid;
  grid-template-columns: 1fr 1fr;
  gap: 0.375rem 0.5rem;
  padding: 1rem 0.5rem;
  border-radius: var(--radius);
  background: var(--wash);
  font-family: ui-monospace, monospace;
  font-size: 0.875rem;
  list-style: none;
  text-align: center;
}

.actions {
  display: flex;
  gap: 0.5rem;
}

.actions > * {
  flex: 1;
}
</style>
