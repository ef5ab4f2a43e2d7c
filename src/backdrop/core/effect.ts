import type { Label, SettingDescriptors, SettingValues } from './settings.ts'

/** The company's identity, from which an effect may derive settings. */
export interface Brand {
  name: string
  /** `#rrggbb`. */
  accent: string
  /** URL of an image. */
  logo?: string
}

export interface Preset<D extends SettingDescriptors = SettingDescriptors> {
  label: Label
  settings: Partial<SettingValues<D>>
}

/** The settings and presets of an effect. It imports no three.js, so pages and servers can load it. */
export interface EffectDefinition<
  D extends SettingDescriptors = SettingDescriptors,
  PresetId extends string = string,
> {
  label: Label
  settings: D
  /** The first preset is the default. */
  presets: Record<PresetId, Preset<NoInfer<D>>>
  /** Returns the settings of the `brand` preset for the color `accent`. */
  themed(accent: string): Partial<SettingValues<NoInfer<D>>>
  /** Returns defaults derived from `brand`. They apply under every preset. */
  brandDefaults?(brand: Brand): Partial<SettingValues<NoInfer<D>>>
  /** Returns a CSS `background` that approximates the scene. It shows while loading, and as the fallback. */
  background(settings: SettingValues<NoInfer<D>>): string
  /** Names the range settings that horizontal (`across`) and vertical (`down`) drags change in an editor. */
  orbit?: { across: string; down: string }
}

/** A definition together with the means to draw it. */
export interface Effect<
  D extends SettingDescriptors = SettingDescriptors,
  PresetId extends string = string,
> extends EffectDefinition<D, PresetId> {
  /** Identifies the scene to the worker. */
  id: string
  /**
   * Starts a worker that calls `startRenderer`. Effects that share this function share one worker and canvas.
   * Without it, the effect consists of its CSS background alone.
   */
  createWorker?: () => Worker
  /** Returns the URL of a prerendered frame of `preset`: `small` shows while loading, `large` as the fallback. */
  getPosterUrl?(preset: string, size: PosterSize): string | undefined
}

export type PosterSize = 'small' | 'large'

/** The preset that every effect derives from `Brand.accent`. */
export const BRAND_PRESET = 'brand'

/** Returns `definition` unchanged, with the types of its settings and presets inferred. */
export const defineEffect = <D extends SettingDescriptors, PresetId extends string>(
  definition: EffectDefinition<D, PresetId>,
) => definition

/** Returns the ids of the presets of `definition`, the default first and `brand` last. */
export const listPresetIds = (definition: EffectDefinition) => [
  ...Object.keys(definition.presets),
  BRAND_PRESET,
]

/** Returns `preset` if `definition` has it, and otherwise the default preset. */
export function resolvePresetId(definition: EffectDefinition, preset?: string): string {
  const presetIds = listPresetIds(definition)
  return presetIds.find((id) => id === preset) ?? presetIds[0] ?? BRAND_PRESET
}

/** Returns a value for every setting. Later layers win: defaults, brand defaults, `preset`, `settings`. */
export function resolveSettings(
  definition: EffectDefinition,
  { preset, settings, brand }: { preset?: string; settings?: Partial<SettingValues>; brand: Brand },
): SettingValues {
  const presetId = resolvePresetId(definition, preset)
  const presetSettings = definition.presets[presetId]?.settings ?? definition.themed(brand.accent)
  const brandDefaults = definition.brandDefaults?.(brand)
  return Object.fromEntries(
    Object.entries(definition.settings).map(([name, descriptor]) => [
      name,
      settings?.[name] ?? presetSettings[name] ?? brandDefaults?.[name] ?? descriptor.default,
    ]),
  )
}

/**
 * Whether the poster of `preset` represents `settings`. It does not once any setting other than a rate or a text
 * differs from the preset, nor for the `brand` preset, which differs for each company.
 */
export function isPosterAccurate(
  definition: EffectDefinition,
  { preset, settings, brand }: { preset: string; settings: SettingValues; brand: Brand },
): boolean {
  const presetSettings = resolveSettings(definition, { preset, brand })
  return (
    preset !== BRAND_PRESET &&
    Object.entries(definition.settings).every(
      ([name, descriptor]) =>
        'rate' in descriptor || descriptor.kind === 'text' || settings[name] === presetSettings[name],
    )
  )
}
