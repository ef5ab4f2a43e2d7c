import { createShade } from '../../core/color.ts'
import { defineColor, defineRange, defineRatio } from '../../core/descriptors.ts'
import { defineEffect } from '../../core/effect.ts'

export default defineEffect({
  label: 'Gradient',
  settings: {
    colour1: defineColor('Colour 1', '#8fa8ff'),
    colour2: defineColor('Colour 2', '#ffb3d1'),
    colour3: defineColor('Colour 3', '#ffe2b8'),
    colour4: defineColor('Colour 4', '#b4ecff'),
    colour5: defineColor('Colour 5', '#c7a6ff'),
    speed: { ...defineRange('Speed', 1, 0, 5, 0.05), rate: true },
    distortion: defineRatio('Distortion', 0.55),
    folds: defineRatio('Folds', 0.7),
    grain: defineRatio('Film grain', 0),
  },
  presets: {
    opal: { label: 'Opal', settings: {} },
    sunset: {
      label: 'Sunset',
      settings: {
        colour1: '#4a2bd6',
        colour2: '#ff4f7b',
        colour3: '#ffbe55',
        colour4: '#ff7a45',
        colour5: '#a433e0',
        distortion: 0.7,
        folds: 0.9,
      },
    },
    lagoon: {
      label: 'Lagoon',
      settings: {
        colour1: '#040d2b',
        colour2: '#0a6e8a',
        colour3: '#5fe3c0',
        colour4: '#123fa8',
        colour5: '#06203f',
        grain: 0.35,
      },
    },
  },
  themed: (accent) => ({
    colour1: createShade(accent, 0.68, 0.9),
    colour2: createShade(accent, 0.85, 0.55, 35),
    colour3: createShade(accent, 0.96, 0.2, 60),
    colour4: createShade(accent, 0.9, 0.45, -30),
    colour5: createShade(accent, 0.77, 0.75, 18),
  }),
  background: ({ colour1, colour2, colour3, colour4, colour5 }) =>
    [
      `radial-gradient(at 10% 10%, ${colour1}, ${colour1}00 55%)`,
      `radial-gradient(at 90% 10%, ${colour2}, ${colour2}00 55%)`,
      `radial-gradient(at 90% 90%, ${colour3}, ${colour3}00 55%)`,
      `radial-gradient(at 10% 90%, ${colour4}, ${colour4}00 55%)`,
      colour5,
    ].join(', '),
})
