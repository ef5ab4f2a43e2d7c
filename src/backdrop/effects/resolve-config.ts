import { BRAND_PRESET, listPresetIds, resolvePresetId, resolveSettings, type Brand } from '../core/effect.ts'
import type { SettingValues } from '../core/settings.ts'
import { effects, type EffectId } from './index.ts'

/** A serializable choice of a built-in effect, with an optional preset and settings that override it. */
export interface BackdropConfig {
  effect: EffectId
  preset?: string
  settings?: SettingValues
}

/** A `BackdropConfig` with a valid preset and a value for every setting. */
export type ResolvedBackdropConfig = Required<BackdropConfig>

/** Returns the ids of the presets of `effectId`, the default first and `brand` last. */
export const getPresetIds = (effectId: EffectId) => listPresetIds(effects[effectId])

/** Fills in what `config` omits from its preset and `brand`. An unknown preset resolves to the default. */
export function resolveBackdropConfig(config: BackdropConfig, brand: Brand): ResolvedBackdropConfig {
  const definition = effects[config.effect]
  return {
    effect: config.effect,
    preset: resolvePresetId(definition, config.preset),
    settings: resolveSettings(definition, { ...config, brand }),
  }
}

/** Whether `effectId` draws with WebGL. */
export const hasScene = (effectId: EffectId) => effectId !== 'none'

/** Whether `npm run stills` renders a poster for `preset`. It cannot if the settings depend on the brand's accent. */
export function hasPoster(effectId: EffectId, preset: string): boolean {
  const serializeSettings = (accent: string) =>
    JSON.stringify(resolveSettings(effects[effectId], { preset, brand: { name: '', accent } }))
  return (
    hasScene(effectId) &&
    preset !== BRAND_PRESET &&
    serializeSettings('#ff0000') === serializeSettings('#0000ff')
  )
}
