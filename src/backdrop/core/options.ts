import {
  isPosterAccurate,
  listPresetIds,
  resolvePresetId,
  resolveSettings,
  type Brand,
  type BRAND_PRESET,
  type Effect,
} from './effect.ts'
import type { BackdropError, Rect, RenderStats, SceneConfig } from './protocol.ts'
import {
  isWithinLimits,
  type SettingDescriptor,
  type SettingDescriptors,
  type SettingValues,
} from './settings.ts'

/**
 * - `loading`: the poster or CSS background, until the first frame.
 * - `live`: the animation.
 * - `paused`: one rendered frame.
 * - `still`: the fallback, after an error or for an effect that has no scene.
 */
export type BackdropStatus = 'loading' | 'live' | 'paused' | 'still'

export interface BackdropOptions<
  D extends SettingDescriptors = SettingDescriptors,
  PresetId extends string = string,
> {
  effect: Effect<D, PresetId>
  /** @default the effect's first preset */
  preset?: NoInfer<PresetId> | typeof BRAND_PRESET
  /** Values that override those of the preset. */
  settings?: Partial<SettingValues<NoInfer<D>>>
  /** The source of the `brand` preset and of brand defaults. @default { name: '', accent: '#3b82f6' } */
  brand?: Partial<Brand>
  /** @default whether the user prefers reduced motion */
  paused?: boolean
  /** Shows the frame at this many seconds instead of animating. */
  time?: number
  /** `full` draws at the screen's resolution on every refresh, whatever the cost. @default 'adaptive' */
  quality?: 'adaptive' | 'full'
  /** The area that content covers, relative to the backdrop. An effect keeps its focal point outside it. */
  occludedRect?: Rect
  /** Device pixels per CSS pixel. @default window.devicePixelRatio */
  pixelRatio?: number
}

export interface BackdropCallbacks {
  /** Called when the first frame of an effect is on the canvas, including after recovery from an error. */
  onReady?(): void
  /** Called when the fallback replaces the scene, or a media file fails. Errors are also logged. */
  onError?(error: BackdropError): void
  onStatusChange?(status: BackdropStatus): void
  /** Called about once a second while animating, and after each paused frame. */
  onStats?(stats: RenderStats): void
}

const DEFAULT_ACCENT = '#3b82f6'

const isHexColor = (value: unknown) => typeof value === 'string' && /^#[0-9a-f]{6}$/i.test(value)

/** Returns a description of the values that `descriptor` accepts if `value` is not one of them. */
function findViolation(descriptor: SettingDescriptor, value: unknown): string | false {
  switch (descriptor.kind) {
    case 'range':
      return (
        !(typeof value === 'number' && value >= descriptor.min && value <= descriptor.max) &&
        `a number from ${descriptor.min} to ${descriptor.max}`
      )
    case 'colour':
      return !isHexColor(value) && 'a color in the form #rrggbb'
    case 'toggle':
      return typeof value !== 'boolean' && 'a boolean'
    case 'choice':
      return (
        !Object.hasOwn(descriptor.options, String(value)) &&
        `one of ${Object.keys(descriptor.options).join(', ')}`
      )
    case 'media':
      return typeof value !== 'string' && 'a URL string'
    case 'text': {
      const { maxLength, maxLines } = descriptor
      if (typeof value !== 'string' || !isWithinLimits(descriptor, value))
        return `a string of at most ${maxLength} characters and ${maxLines} lines`
      const message = descriptor.validate?.(value)
      return message ? `valid (${message})` : false
    }
    case 'shader':
      return (
        !(typeof value === 'string' && value.length <= descriptor.maxLength) &&
        `a string of at most ${descriptor.maxLength} characters`
      )
  }
}

function validateOptions({ effect, preset, settings = {}, brand, time, pixelRatio }: BackdropOptions) {
  if (!effect?.settings || !effect.id)
    throw new TypeError('options.effect must be an effect object, such as foyer-backdrop/effects/clouds.')
  const presetIds = listPresetIds(effect)
  if (preset !== undefined && !presetIds.includes(preset))
    throw new TypeError(
      `Effect "${effect.id}" has no preset "${preset}". Its presets: ${presetIds.join(', ')}.`,
    )
  if (brand?.accent !== undefined && !isHexColor(brand.accent))
    throw new TypeError(`options.brand.accent must be a color in the form #rrggbb, not "${brand.accent}".`)
  if (time !== undefined && !(Number.isFinite(time) && time >= 0))
    throw new TypeError(`options.time must be a finite number of seconds from 0, not ${time}.`)
  if (pixelRatio !== undefined && !(pixelRatio > 0))
    throw new TypeError(`options.pixelRatio must be greater than 0, not ${pixelRatio}.`)

  for (const [name, value] of Object.entries(settings)) {
    const descriptor = Object.hasOwn(effect.settings, name) && effect.settings[name]
    if (!descriptor) {
      const settingNames = Object.keys(effect.settings).join(', ')
      throw new TypeError(`Effect "${effect.id}" has no setting "${name}". Its settings: ${settingNames}.`)
    }
    const expected = value !== undefined && findViolation(descriptor, value)
    if (expected)
      throw new TypeError(
        `Setting "${name}" of effect "${effect.id}" must be ${expected}, not ${String(value).slice(0, 60)}.`,
      )
  }
}

/**
 * Resolves `options` to the worker's config, and says whether the preset's poster represents it.
 * @throws TypeError if an option is invalid.
 */
export function resolveOptions(options: BackdropOptions): { sceneConfig: SceneConfig; usesPoster: boolean } {
  validateOptions(options)
  const { effect } = options
  const { name = '', accent = DEFAULT_ACCENT, logo } = options.brand ?? {}
  const brand = { name, accent, logo }
  const preset = resolvePresetId(effect, options.preset)
  const settings = resolveSettings(effect, { preset, settings: options.settings, brand })
  const selectNames = (predicate: (descriptor: SettingDescriptor) => boolean) =>
    Object.entries(effect.settings).flatMap(([name, descriptor]) => (predicate(descriptor) ? [name] : []))
  return {
    sceneConfig: {
      effectId: effect.id,
      preset,
      settings,
      rateNames: selectNames((descriptor) => 'rate' in descriptor),
      mediaNames: selectNames(({ kind }) => kind === 'media'),
    },
    usesPoster: isPosterAccurate(effect, { preset, settings, brand }),
  }
}
