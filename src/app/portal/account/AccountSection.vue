<script setup lang="ts">
import { onBeforeUpdate, onUpdated, useTemplateRef } from 'vue'
import AppIcon from '@/app/components/AppIcon.vue'
import { restoreFocus } from '@/app/composables/focus.ts'

defineProps<{ title: string; lead: string; success?: string; error?: string }>()

// Moves focus to the heading when an update removes the focused button.
const section = useTemplateRef('section')
let hadFocus = false
onBeforeUpdate(() => (hadFocus = Boolean(section.value?.matches(':focus-within'))))
onUpdated(() => hadFocus && restoreFocus(section.value?.querySelector('h2')))
</script>

<template>
  <section ref="section">
    <div class="header">
      <div class="text">
        <div class="title">
          <h2 tabindex="-1">{{ title }}</h2>
          <slot name="badge" />
        </div>
        <p>{{ lead }}</p>
      </div>
      <slot name="action" />
    </div>
    <div role="status">
      <p v-if="error" class="notice danger"><AppIcon name="alert" />{{ error }}</p>
      <p v-else-if="success" class="notice success"><AppIcon name="check" />{{ success }}</p>
    </div>
    <ul v-if="$slots.rows">
      <slot name="rows" />
    </ul>
    <slot />
  </section>
</template>

<style scoped>
section {
  padding-top: 1.5rem;
  border-top: 1px solid var(--line);
}

.header {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0.75rem 1.5rem;
}

.text {
  flex: 1 1 16rem;
}

.title {
  display: flex;
  align-items: center;
  gap: 0.625rem;
}

h2 {
  font-size: 1.0625rem;
  font-weight: 620;
  letter-spacing: -0.01em;
  outline: none;
}

.text p {
  margin-top: 0.125rem;
  color: var(--muted);
  font-size: 0.875rem;
}

:slotted([aria-busy='true']) {
  cursor: progress;
  opacity: 0.7;
}

.notice,
ul {
  margin-top: 1rem;
}

ul {
  padding: 0;
  border: 1px solid var(--line);
  border-radius: var(--radius);
  list-style: none;
}
</style>
