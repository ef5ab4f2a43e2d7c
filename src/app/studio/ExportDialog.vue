<script setup lang="ts">
import { computed } from 'vue'
import { useBackdropStore } from '@/app/backdrop/store.ts'
import AppDialog from '@/app/components/AppDialog.vue'
import CopyButton from '@/app/components/CopyButton.vue'
import TextField from '@/app/components/TextField.vue'
import { config } from '@/app/config.ts'
import { t } from '@/app/i18n/index.ts'
import { exportYaml, listShaderFiles } from './export-yaml.ts'
import { downloadBlob } from './local-files.ts'
import { encodeDraft, MAX_LINK_LENGTH } from './share-link.ts'
import { useStudioStore } from './store.ts'

defineEmits<{ close: [] }>()
const studio = useStudioStore()
const backdrop = useBackdropStore()

const yaml = computed(() => exportYaml(studio.draft, config.brand.accent))
const link = computed(() => {
  const url = `${new URL('studio', document.baseURI)}#${encodeDraft(studio.draft)}`
  return url.length <= MAX_LINK_LENGTH ? url : undefined
})
const hasFrame = computed(() => backdrop.status === 'live' || backdrop.status === 'paused')

async function savePng() {
  const png = await backdrop.instance?.captureScreenshot()
  if (png) downloadBlob(png, `${studio.backdropConfig.effect}.png`)
}

const saveText = (text: string, fileName: string) => downloadBlob(new Blob([text]), fileName)
</script>

<template>
  <AppDialog :title="t('studio.export')" wide @close="$emit('close')">
    <div class="formats">
      <label>
        <span class="hint">{{ t('studio.yamlHint') }}</span>
        <textarea class="input" :value="yaml" rows="10" readonly />
      </label>
      <TextField
        v-if="link"
        :label="t('studio.link')"
        :hint="t('studio.linkHint')"
        :model-value="link"
        readonly
      />
      <p v-else class="notice">{{ t('studio.linkTooLong') }}</p>
      <div class="actions">
        <CopyButton class="primary small" :text="yaml" :label="t('studio.copyYaml')" />
        <button
          v-for="{ fileName, source } in listShaderFiles(studio.draft)"
          :key="fileName"
          type="button"
          class="button quiet small"
          @click="saveText(source, fileName)"
        >
          {{ t('studio.saveFile', { fileName }) }}
        </button>
        <CopyButton v-if="link" class="quiet small" :text="link" :label="t('studio.copyLink')" />
        <button v-if="hasFrame" type="button" class="button quiet small" @click="savePng">
          {{ t('studio.savePng') }}
        </button>
      </div>
      <slot />
    </div>
  </AppDialog>
</template>

<style scoped>
.formats {
  display: grid;
  gap: 1rem;
}

.actions {
  display: flex;
  flex-wrap: wrap;
  gap: 0.5rem;
}

textarea {
  display: block;
  margin-top: 0.5rem;
  padding-block: 0.625rem;
  font:
    0.8125rem / 1.5 ui-monospace,
    monospace;
  resize: vertical;
}
</style>
