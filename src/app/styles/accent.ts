import { toHex, toOklch } from '@/backdrop/core/color.ts'

/** An accent with at least this OKLCH lightness gets dark text. A darker one is darkened further for white text. */
const MIN_LIGHT_ACCENT_LIGHTNESS = 0.7

/** Returns CSS custom properties with variants of the hex color `accent` that meet WCAG AA contrast. */
export function createAccentProperties(accent: string) {
  const color = toOklch(accent)
  const clampLightness = (min: number, max: number) =>
    toHex({ ...color, lightness: Math.min(max, Math.max(min, color.lightness)) })
  const isLight = color.lightness >= MIN_LIGHT_ACCENT_LIGHTNESS
  return {
    '--accent': isLight ? accent : clampLightness(0, 0.535),
    '--on-accent': isLight ? '#0b0d12' : '#ffffff',
    '--ink-on-light': clampLightness(0, 0.48),
    '--ink-on-dark': clampLightness(0.77, 1),
  }
}
