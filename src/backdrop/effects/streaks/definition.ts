import { createShade, toOklch } from '../../core/color.ts'
import { defineColor, defineRange, defineRatio } from '../../core/descriptors.ts'
import { defineEffect } from '../../core/effect.ts'

export default defineEffect({
  label: 'Streaks',
  settings: {
    speed: { ...defineRange('Speed', 1, 0, 4, 0.05), rate: true },
    count: defineRange('Lights', 50, 8, 96, 1),
    direction: defineRange('Direction', 127, 0, 359, 1),
    tail: defineRange('Tail', 1, 0.3, 2, 0.05),
    flicker: defineRatio('Flicker', 0.6),
    brightness: defineRange('Brightness', 1.1, 0.4, 2, 0.05),
    wash: defineRatio('Sky glow', 0.5),
    first: defineColor('Main colour', '#2f6bff'),
    second: defineColor('Second colour', '#9a4dff'),
    third: defineColor('Third colour', '#38aaff'),
    sky: defineColor('Sky', '#03040f'),
  },
  presets: {
    midnight: { label: 'Midnight', settings: {} },
    ember: {
      label: 'Ember',
      settings: {
        first: '#ff4a2a',
        second: '#ff7a24',
        third: '#ff9a52',
        sky: '#0a0305',
        direction: 52,
        wash: 0.3,
        flicker: 0.9,
      },
    },
    aurora: {
      label: 'Aurora',
      settings: {
        first: '#1fd6a0',
        second: '#5a5cff',
        third: '#4fd8ff',
        sky: '#010a10',
        direction: 195,
        tail: 1.7,
        wash: 0.35,
        count: 40,
        speed: 0.7,
      },
    },
    classic: {
      label: 'Classic',
      settings: {
        first: '#ff5a1a',
        second: '#ff8a2e',
        third: '#e6ebff',
        sky: '#000000',
        tail: 0.8,
        wash: 0,
        count: 36,
        speed: 0.6,
      },
    },
  },
  themed(accent) {
    // Dark yellow appears olive, so yellow lights shift toward amber, over a blue sky with no glow.
    const { hue } = toOklch(accent)
    const isYellow = hue > 70 && hue < 120
    const hueShift = isYellow ? 72 - hue : 0
    return {
      first: createShade(accent, isYellow ? 0.78 : 0.6, 1.2, hueShift),
      second: createShade(accent, isYellow ? 0.72 : 0.58, 1.3, hueShift - 14),
      third: createShade(accent, isYellow ? 0.86 : 0.7, 0.9),
      sky: isYellow ? '#060818' : '#040409',
      wash: isYellow ? 0 : 0.35,
    }
  },
  background: ({ first, sky, direction, wash }) =>
    `linear-gradient(${direction}deg, color-mix(in srgb, ${first} ${Math.round(8 + 25 * wash)}%, ${sky}), color-mix(in srgb, ${first} 3%, ${sky}))`,
})
