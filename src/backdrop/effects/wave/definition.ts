import { createDarkShade, createLightShade, createShade } from '../../core/color.ts'
import { defineColor, defineRange, defineToggle } from '../../core/descriptors.ts'
import { defineEffect } from '../../core/effect.ts'

export default defineEffect({
  label: 'Wave',
  settings: {
    from: defineColor('First colour', '#2743e8'),
    to: defineColor('Second colour', '#ff8a9e'),
    direction: defineRange('Gradient direction', 60, 0, 359),
    amplitude: defineRange('Amplitude', 1, 0, 2, 0.05),
    frequency: defineRange('Frequency', 10, 2, 30, 0.5),
    speed: { ...defineRange('Speed', 1, 0, 4, 0.05), rate: true },
    axis: {
      kind: 'choice',
      label: 'Spin axis',
      default: 'z',
      options: { x: 'X', y: 'Y', z: 'Z' },
    },
    spin: { ...defineRange('Spin rate', 0.5, -20, 20, 0.5), rate: true },
    tilt: defineRange('Tilt', 30, 0, 45),
    turn: defineRange('Rotation', 25, -180, 180),
    wireframe: defineToggle('Wireframe', false),
  },
  presets: {
    silk: { label: 'Silk', settings: {} },
    ink: {
      label: 'Ink',
      settings: { from: '#14224a', to: '#4a6fa8', amplitude: 1.2, frequency: 8, turn: -30 },
    },
    pearl: {
      label: 'Pearl',
      settings: { from: '#d9e0ff', to: '#ffece6', amplitude: 0.8, frequency: 8, turn: 40 },
    },
    lattice: {
      label: 'Lattice',
      settings: { from: '#2f6bff', to: '#2ff0c8', frequency: 7, tilt: 38, turn: 15, wireframe: true },
    },
  },
  themed: (accent) => ({ from: createDarkShade(accent, 0.44, 1.1), to: createLightShade(accent, 0.66) }),
  background({ from, to, direction, wireframe }) {
    const colors = [from, to].map((hex) => (wireframe ? createShade(hex, 0.22, 0.35) : hex))
    return `linear-gradient(#0003 0 0), linear-gradient(${direction}deg, ${colors})`
  },
  orbit: { across: 'turn', down: 'tilt' },
})
