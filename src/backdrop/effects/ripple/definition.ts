import { createDarkShade, createLightShade } from '../../core/color.ts'
import { defineColor, defineRange, defineToggle } from '../../core/descriptors.ts'
import { defineEffect } from '../../core/effect.ts'

export default defineEffect({
  label: 'Ripple',
  settings: {
    colour: defineColor('Ring colour', '#2f7bff'),
    sheen: defineColor('Sheen', '#58d2ff'),
    ground: defineColor('Ground colour', '#030817'),
    frequency: defineRange('Frequency', 10, 1, 50),
    speed: { ...defineRange('Speed', 0.3, 0, 3, 0.05), rate: true },
    power: defineRange('Power', 3, 0.5, 10, 0.1),
    tilt: defineRange('Tilt', 58, 0, 65),
    turn: defineRange('Rotation', 30, -180, 180),
    grid: defineToggle('Grid', true),
  },
  presets: {
    sonar: { label: 'Sonar', settings: {} },
    halo: {
      label: 'Halo',
      settings: {
        colour: '#7a3cff',
        sheen: '#ff7a9c',
        ground: '#0b0420',
        frequency: 8,
        power: 2,
        speed: 0.15,
        tilt: 0,
        grid: false,
      },
    },
    gold: {
      label: 'Gold',
      settings: {
        colour: '#c9772a',
        sheen: '#ffcf80',
        ground: '#0b0807',
        frequency: 26,
        power: 6,
        tilt: 50,
        turn: -40,
        grid: false,
      },
    },
    porcelain: {
      label: 'Porcelain',
      settings: {
        colour: '#3f74e6',
        sheen: '#ee86b8',
        ground: '#eef1fa',
        power: 1.6,
        speed: 0.15,
        tilt: 35,
        grid: false,
      },
    },
  },
  themed: (accent) => ({
    colour: createDarkShade(accent, 0.6, 1.1),
    sheen: createLightShade(accent, 0.76),
    ground: createDarkShade(accent, 0.14, 0.2),
  }),
  background: ({ colour, sheen, ground }) =>
    `radial-gradient(${sheen}60, ${colour}48 35%, ${colour}10), ${ground}`,
  orbit: { across: 'turn', down: 'tilt' },
})
