<script setup lang="ts">
import { computed } from 'vue'
import EffectChooser from '@/app/backdrop/EffectChooser.vue'
import { useEffectLabels } from '@/app/backdrop/useEffectLabels.ts'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { config } from '@/app/config.ts'
import { t } from '@/app/i18n/index.ts'
import { defineColor } from '@/backdrop/core/descriptors.ts'
import { effects } from '@/backdrop/effects/index.ts'
import SettingControl from './SettingControl.vue'
import { useStudioStore } from './store.ts'

const ACCENT_DESCRIPTOR = defineColor('Brand colour', config.brand.accent)

const studio = useStudioStore()
const { getSettingLabel, getOptionLabels } = useEffectLabels()
const effectId = computed(() => studio.backdropConfig.effect)
</script>

<template>
  <div class="panel">
    <ErrorNotice v-if="studio.isLinkInvalid" :error="t('studio.invalidLink')" />
    <div>
      <EffectChooser
        :model-value="studio.backdropConfig"
        :brand="studio.brand"
        @update:model-value="studio.selectBackdrop"
      />
    </div>
    <SettingControl
      :descriptor="ACCENT_DESCRIPTOR"
      :label="t('studio.accent')"
      :model-value="studio.draft.accent"
      @update:model-value="studio.setAccent(String($event))"
    />
    <fieldset :key="studio.page + effectId">
      <legend>{{ t('studio.settings') }}</legend>
      <SettingControl
        v-for="(descriptor, name) in effects[effectId].settings"
        :key="name"
        :descriptor
        :label="getSettingLabel(effectId, name)"
        :option-labels="getOptionLabels(effectId, name)"
        :model-value="studio.settings[name] ?? descriptor.default"
        @update:model-value="studio.setSettings({ [name]: $event })"
      />
    </fieldset>
  </div>
</template>

<style scoped>
.panel {
  position: relative;
  display: grid;
  align-content: start;
  gap: 1rem;
  padding: 1.25rem;
}

fieldset {
  display: grid;
  gap: 0.375rem;
}

legend {
  width: 100%;
  padding: 1rem 0 0.5rem;
  border-top: 1px solid var(--line);
  font-size: 0.8125rem;
  font-weight: 600;
}
</style>
