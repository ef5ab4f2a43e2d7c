<script setup lang="ts">
import { computed, useId } from 'vue'
import { t } from '@/app/i18n/index.ts'
import { resolvePresetId, type Brand } from '@/backdrop/core/effect.ts'
import { effectIds, effects } from '@/backdrop/effects/index.ts'
import { getPresetIds, type BackdropConfig } from '@/backdrop/effects/resolve-config.ts'
import { createPlaceholder } from '@/shared/backdrop-placeholder.ts'
import { useEffectLabels } from './useEffectLabels.ts'

const { brand } = defineProps<{ brand: Brand }>()
/** An update has only `effect`, or `effect` and `preset`. */
const model = defineModel<BackdropConfig>({ required: true })

const id = useId()
const { getEffectLabel, getPresetLabel } = useEffectLabels()

const selectedEffect = computed({
  get: () => model.value.effect,
  set: (effect) => (model.value = { effect }),
})
const selectedPreset = computed({
  get: () => resolvePresetId(effects[model.value.effect], model.value.preset),
  set: (preset) => (model.value = { effect: model.value.effect, preset }),
})

function getThumbnailStyle(config: BackdropConfig) {
  const { posterUrl, background } = createPlaceholder(config, brand)
  return { background: posterUrl ? `url(${posterUrl}) center / cover, ${background}` : background }
}
</script>

<template>
  <fieldset class="effects">
    <legend>{{ t('backdrop.effect') }}</legend>
    <label v-for="effect in effectIds" :key="effect">
      <input
        v-model="selectedEffect"
        type="radio"
        :name="`${id}-effect`"
        :value="effect"
        :style="getThumbnailStyle({ effect })"
      />
      {{ getEffectLabel(effect) }}
    </label>
  </fieldset>
  <fieldset :key="selectedEffect" class="presets">
    <legend>{{ t('backdrop.preset') }}</legend>
    <label v-for="preset in getPresetIds(selectedEffect)" :key="preset">
      <input
        v-model="selectedPreset"
        type="radio"
        :name="`${id}-preset`"
        :value="preset"
        :style="getThumbnailStyle({ effect: selectedEffect, preset })"
      />
      {{ getPresetLabel(selectedEffect, preset) }}
    </label>
  </fieldset>
</template>

<style scoped>
fieldset {
  display: grid;
  grid-template-columns: repeat(4, minmax(0, 1fr));
  gap: 0.625rem 0.5rem;
}

.presets {
  grid-template-columns: repeat(5, minmax(0, 1fr));
  margin-top: 1rem;
}

legend {
  margin-bottom: 0.5rem;
  font-size: 0.8125rem;
  font-weight: 600;
}

label {
  display: grid;
  align-content: start;
  gap: 0.3rem;
  color: var(--muted);
  font-size: 0.75rem;
  text-align: center;
  cursor: pointer;
}

label:has(:checked) {
  color: var(--text);
  font-weight: 600;
}

input {
  appearance: none;
  width: 100%;
  height: auto;
  aspect-ratio: 8 / 5;
  border-radius: 0.5rem;
  box-shadow: inset 0 0 0 1px var(--line);
  cursor: inherit;
}

.presets input {
  aspect-ratio: 4 / 3;
}

input:checked {
  box-shadow:
    0 0 0 2px var(--solid),
    0 0 0 4px var(--ink);
}

input:focus-visible {
  outline-offset: 5px;
}

@media (forced-colors: active) {
  input {
    appearance: auto;
    height: 1.5rem;
  }
}
</style>
