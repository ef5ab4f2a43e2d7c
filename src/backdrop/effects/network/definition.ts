import { createDarkShade, createLightShade, createShade } from '../../core/color.ts'
import { defineColor, defineRange, defineRatio, defineToggle } from '../../core/descriptors.ts'
import { defineEffect } from '../../core/effect.ts'

export default defineEffect({
  label: 'Network',
  settings: {
    colour: defineColor('Line colour', '#5b9dff'),
    highlight: defineColor('Point colour', '#b5ecff'),
    glow: defineColor('Glow colour', '#12306e'),
    ground: defineColor('Background colour', '#040818'),
    density: defineRange('Points', 170, 30, 400, 5),
    reach: defineRatio('Line length', 0.5),
    speed: { ...defineRange('Speed', 1, 0, 5, 0.05), rate: true },
    attraction: defineRatio('Pointer attraction', 0.5),
    pulses: defineToggle('Pulses', true),
  },
  presets: {
    midnight: { label: 'Midnight', settings: {} },
    paper: {
      label: 'Paper',
      settings: { colour: '#5a78b8', highlight: '#2456d6', glow: '#ffffff', ground: '#dde5f5', density: 150 },
    },
    ember: {
      label: 'Ember',
      settings: {
        colour: '#ff8a4c',
        highlight: '#ffe0a8',
        glow: '#4a1526',
        ground: '#0d0509',
        density: 240,
        reach: 0.42,
      },
    },
  },
  themed: (accent) => ({
    colour: createLightShade(accent, 0.7),
    highlight: createShade(accent, 0.92, 0.4),
    glow: createDarkShade(accent, 0.32, 0.6),
    ground: createDarkShade(accent, 0.13, 0.2),
  }),
  background: ({ glow, ground }) => `radial-gradient(at 35% 30%, ${glow}, ${ground} 85%)`,
})
