import { isLightBackground } from '../backdrop/core/color.ts'
import { isPosterAccurate, type Brand, type PosterSize } from '../backdrop/core/effect.ts'
import { effects, type EffectId } from '../backdrop/effects/index.ts'
import { hasPoster, resolveBackdropConfig } from '../backdrop/effects/resolve-config.ts'
import type { BackdropConfig, BackdropPlaceholder } from './page-config.ts'

/** Returns the URL of a preset's poster in public/stills, relative to the page's `<base>`, if it has one. */
export function getPosterUrl(effectId: EffectId, preset: string, size: PosterSize): string | undefined {
  if (hasPoster(effectId, preset))
    return `stills/${effectId}-${preset}${size === 'small' ? '.small' : ''}.webp`
}

/** Computes the placeholder of `config`. It has a poster only if that represents the settings. */
export function createPlaceholder(config: BackdropConfig, brand: Brand): BackdropPlaceholder {
  const { effect: effectId, preset, settings } = resolveBackdropConfig(config, brand)
  const background = effects[effectId].background(settings)
  const usesPoster = isPosterAccurate(effects[effectId], { preset, settings, brand })
  return {
    background,
    posterUrl: usesPoster ? getPosterUrl(effectId, preset, 'small') : undefined,
    showsLogo: Boolean(settings.logo),
    isLight: isLightBackground(background),
  }
}
