import { resolvePresetId } from '@/backdrop/core/effect.ts'
import { effects, isEffectId } from '@/backdrop/effects/index.ts'
import { getPresetIds, type BackdropConfig } from '@/backdrop/effects/resolve-config.ts'
import type { BackdropOverride } from './overrides.ts'

/** The kinds of setting that hold the company's content, as opposed to its style. */
const CONTENT_KINDS = ['text', 'media', 'shader']

/** Returns `config` with `preset`. Another preset keeps only the content settings. An unknown one is ignored. */
function applyPreset(config: BackdropConfig, preset?: string): BackdropConfig {
  const definition = effects[config.effect]
  if (!preset || !getPresetIds(config.effect).includes(preset)) return config
  if (preset === resolvePresetId(definition, config.preset)) return config
  const contentSettings = Object.entries(config.settings ?? {}).filter(([name]) =>
    CONTENT_KINDS.includes(definition.settings[name]?.kind ?? ''),
  )
  return { effect: config.effect, preset, settings: Object.fromEntries(contentSettings) }
}

/**
 * Applies `overrides` to `pageConfig`, in order. One that names an effect discards those before it, and keeps the
 * page's settings only if the effect is the page's. One that names an unknown effect is ignored.
 */
export function applyOverrides(pageConfig: BackdropConfig, overrides: BackdropOverride[]): BackdropConfig {
  return overrides.reduce<BackdropConfig>((config, { effect, preset }) => {
    if (effect === undefined) return applyPreset(config, preset)
    if (!isEffectId(effect)) return config
    return applyPreset(effect === pageConfig.effect ? pageConfig : { effect }, preset)
  }, pageConfig)
}
