import { createShade, toOklch } from '../../core/color.ts'
import { defineColor, defineRange, defineRatio } from '../../core/descriptors.ts'
import { defineEffect } from '../../core/effect.ts'

export default defineEffect({
  label: 'Clouds',
  settings: {
    speed: { ...defineRange('Speed', 1, 0, 4, 0.05), rate: true },
    altitude: defineRatio('Altitude', 0.4),
    zenith: defineColor('High sky', '#1557b8'),
    sky: defineColor('Low sky', '#5aa2e8'),
    horizon: defineColor('Horizon', '#d3e7f8'),
    light: defineColor('Cloud light', '#fffefc'),
    shadow: defineColor('Cloud shadow', '#5f8bca'),
    orb: {
      kind: 'choice',
      label: 'Sun or moon',
      default: 'sun',
      options: {
        sun: 'Sun',
        moon: 'Moon',
        none: 'Neither',
      },
    },
    glow: defineColor('Glow', '#fff7e8'),
    orbAcross: defineRatio('Sun or moon, horizontal', 0.8),
    orbHeight: defineRatio('Sun or moon, height', 0.66),
    haze: defineRatio('Haze', 0.4),
    cirrus: defineRatio('Cirrus', 0.4),
    stars: defineRatio('Stars', 0),
  },
  presets: {
    day: { label: 'Day', settings: {} },
    dawn: {
      label: 'Dawn',
      settings: {
        zenith: '#27428c',
        sky: '#ab88c0',
        horizon: '#ffbf9c',
        light: '#ffc9b8',
        shadow: '#47489a',
        glow: '#ffb061',
        orbAcross: 0.22,
        orbHeight: 0.14,
        haze: 0.3,
        cirrus: 0.6,
      },
    },
    night: {
      label: 'Night',
      settings: {
        zenith: '#040918',
        sky: '#0d1d45',
        horizon: '#2a4479',
        light: '#8fa9dc',
        shadow: '#0a1536',
        orb: 'moon',
        glow: '#6f92dc',
        orbHeight: 0.58,
        cirrus: 0.15,
        stars: 0.8,
      },
    },
    classic: {
      label: 'Classic',
      settings: {
        altitude: 0.15,
        zenith: '#1e4877',
        sky: '#1e4877',
        horizon: '#4573a3',
        light: '#ffffff',
        shadow: '#6b8bb0',
        orb: 'none',
        haze: 0.3,
        cirrus: 0,
      },
    },
  },
  themed(accent) {
    // `accent` tints the horizon. The zenith and the shadows shift toward blue, as in a real sky; warm hues shift
    // through violet, because dark yellow and orange appear brown. An achromatic accent is replaced with slate.
    const tint = toOklch(accent).chroma < 0.03 ? '#64748b' : accent
    const { hue, lightness } = toOklch(tint)
    const hueShift = 262 - (hue < 118 ? hue + 360 : hue)
    const warmth = Math.min(1, Math.max(0, -hueShift / 120))
    return {
      zenith: createShade(tint, 0.4, 0.8 - 0.25 * warmth, 0.85 * hueShift),
      sky: createShade(tint, 0.7, 0.72, 0.3 * hueShift),
      horizon: createShade(
        tint,
        Math.min(0.92, Math.max(lightness + 0.04, 0.91 - 0.08 * warmth)),
        0.35 + 0.35 * warmth,
      ),
      light: createShade(tint, 0.985 - 0.03 * warmth, 0.06 + 0.16 * warmth),
      shadow: createShade(tint, 0.58, 0.45, 0.8 * hueShift),
      glow: createShade(tint, 0.94, 0.4),
      orbHeight: 0.6 - 0.42 * warmth,
    }
  },
  background: ({ zenith, sky, horizon, light, shadow }) =>
    `linear-gradient(${zenith}, ${sky} 30%, ${horizon} 52%, color-mix(in srgb, ${light}, ${shadow}) 75%)`,
})
