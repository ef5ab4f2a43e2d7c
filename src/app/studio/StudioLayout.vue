<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { defineAsyncComponent, ref } from 'vue'
import BrandMark from '@/app/components/BrandMark.vue'
import LanguageSwitch from '@/app/components/LanguageSwitch.vue'
import SegmentedControl from '@/app/components/SegmentedControl.vue'
import { t } from '@/app/i18n/index.ts'
import { useStudioStore } from './store.ts'
import StudioPanel from './StudioPanel.vue'
import StudioTimeline from './StudioTimeline.vue'

// Lazy, because it imports the YAML library.
const ExportDialog = defineAsyncComponent(() => import('./ExportDialog.vue'))

const studio = useStudioStore()
const isExportOpen = ref(false)

useEventListener('keydown', (event) => {
  // A text field has an undo history of its own.
  const isInTextField = (event.target as Element).matches('textarea, input:not([type])')
  if (isInTextField || !(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== 'z') return
  event.preventDefault()
  if (event.shiftKey) studio.redo()
  else studio.undo()
})
</script>

<template>
  <div class="studio">
    <header>
      <RouterLink to="/"><BrandMark /></RouterLink>
      <h1 tabindex="-1">{{ t('studio.title') }}</h1>
      <LanguageSwitch />
      <div class="actions">
        <button type="button" class="button quiet small" :disabled="!studio.canUndo" @click="studio.undo">
          {{ t('studio.undo') }}
        </button>
        <button type="button" class="button quiet small" :disabled="!studio.canRedo" @click="studio.redo">
          {{ t('studio.redo') }}
        </button>
        <button type="button" class="button quiet small" @click="studio.reset">
          {{ t('studio.reset') }}
        </button>
        <button type="button" class="button primary small" @click="isExportOpen = true">
          {{ t('studio.export') }}
        </button>
        <ExportDialog v-if="isExportOpen" @close="isExportOpen = false"><slot name="publish" /></ExportDialog>
      </div>
    </header>
    <main>
      <div class="preview-pane">
        <div class="view-options">
          <SegmentedControl
            v-model="studio.page"
            :label="t('studio.page')"
            :options="{ landing: t('studio.landing'), login: t('studio.login') }"
          />
          <SegmentedControl
            v-model="studio.device"
            :label="t('studio.device')"
            :options="{ desktop: t('studio.desktop'), phone: t('studio.phone') }"
          />
        </div>
        <slot />
        <StudioTimeline />
      </div>
      <StudioPanel class="settings" />
    </main>
  </div>
</template>

<style scoped>
header,
.actions,
.view-options {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 0.5rem;
}

header {
  gap: 0.625rem 0.75rem;
  padding: 0.75rem 1.25rem;
  border-bottom: 1px solid var(--line);
}

header a {
  color: inherit;
  text-decoration: none;
}

header :deep(select) {
  height: 2.125rem;
}

h1 {
  flex: 1;
  color: var(--muted);
  font-size: 1.0625rem;
  font-weight: 450;
  white-space: nowrap;
}

.view-options {
  justify-content: space-between;
}

.preview-pane {
  display: grid;
  grid-template: auto 16rem auto / minmax(0, 1fr);
  gap: 1rem;
  padding: 1rem 1.25rem;
  background: color-mix(in srgb, var(--solid), #7f8aa3 9%);
}

@media (width >= 52rem) {
  .studio {
    display: grid;
    grid-template-rows: auto minmax(0, 1fr);
    height: 100dvh;
  }

  main {
    display: grid;
    grid-template: minmax(0, 1fr) / minmax(0, 1fr) 22.5rem;
  }

  main:has(.shader-editor) {
    grid-template-columns: minmax(0, 1fr) clamp(22.5rem, 38vw, 44rem);
  }

  .preview-pane {
    grid-template-rows: auto 1fr auto;
  }

  .settings {
    overflow-y: auto;
    border-inline-start: 1px solid var(--line);
  }
}

/* On a phone the preview stays visible while the settings scroll under it. */
@media (width < 52rem) and (height >= 44rem) {
  .preview-pane {
    position: sticky;
    top: 0;
    z-index: 1;
    gap: 0.625rem;
    grid-template-rows: auto 12.5rem auto;
  }
}
</style>
