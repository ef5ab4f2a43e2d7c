import { shallowReactive, watch } from 'vue'
import { locale, t } from '@/app/i18n/index.ts'
import { getLabelText, type Label } from '@/backdrop/core/settings.ts'
import { effects, type EffectId } from '@/backdrop/effects/index.ts'

/** The content of src/locales/TAG/effects/ID.json. The English labels are in the effect's definition. */
interface EffectTranslation {
  label?: string
  presets?: Record<string, string>
  settings?: Record<string, string>
  options?: Record<string, Record<string, string>>
}

const translationLoaders = import.meta.glob<EffectTranslation>('/src/locales/*/effects/*.json', {
  import: 'default',
})

/** The translations that have loaded, by path. */
const translations = shallowReactive(new Map<string, EffectTranslation>())

const getDirectory = () => `/src/locales/${locale.value}/effects/`

function loadTranslations() {
  for (const [path, load] of Object.entries(translationLoaders)) {
    if (!path.startsWith(getDirectory()) || translations.has(path)) continue
    load().then((translation) => translations.set(path, translation), console.warn)
  }
}

/** Returns functions that give the labels of effects in the current locale, falling back to their definitions. */
export function useEffectLabels() {
  watch(locale, loadTranslations, { immediate: true })

  const getTranslation = (effectId: EffectId) => translations.get(`${getDirectory()}${effectId}.json`) ?? {}
  const getFallback = (label: Label = '') => getLabelText(label, locale.value)

  return {
    getEffectLabel: (effectId: EffectId) =>
      getTranslation(effectId).label ?? getFallback(effects[effectId].label),
    getPresetLabel(effectId: EffectId, presetId: string) {
      const preset = effects[effectId].presets[presetId]
      if (!preset) return t('backdrop.brandPreset')
      return getTranslation(effectId).presets?.[presetId] ?? getFallback(preset.label)
    },
    getSettingLabel: (effectId: EffectId, name: string) =>
      getTranslation(effectId).settings?.[name] ?? getFallback(effects[effectId].settings[name]?.label),
    /** Returns the label of each option of the `choice` setting `name`, by value. */
    getOptionLabels(effectId: EffectId, name: string): Record<string, string> {
      const descriptor = effects[effectId].settings[name]
      const options = Object.entries(descriptor?.kind === 'choice' ? descriptor.options : {})
      const translated = getTranslation(effectId).options?.[name]
      return Object.fromEntries(
        options.map(([value, label]) => [value, translated?.[value] ?? getFallback(label)]),
      )
    },
  }
}
