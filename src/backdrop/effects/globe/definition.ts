import { createDarkShade, createLightShade, createShade } from '../../core/color.ts'
import { defineColor, defineRange } from '../../core/descriptors.ts'
import { defineEffect } from '../../core/effect.ts'
import { validateOffices } from './offices.ts'

const DEFAULT_OFFICES = [
  '51.51, -0.13 London',
  '40.71, -74.01 New York',
  '37.77, -122.42 San Francisco',
  '35.68, 139.69 Tokyo',
  '-33.87, 151.21 Sydney',
  '1.35, 103.82 Singapore',
  '19.08, 72.88 Mumbai',
  '25.20, 55.27 Dubai',
  '-1.29, 36.82 Nairobi',
  '6.52, 3.38 Lagos',
  '-23.55, -46.63 São Paulo',
].join('\n')

export default defineEffect({
  label: 'Globe',
  settings: {
    offices: {
      kind: 'text',
      label: 'Offices (latitude, longitude)',
      default: DEFAULT_OFFICES,
      maxLength: 4000,
      maxLines: 60,
      validate: validateOffices,
    },
    land: defineColor('Land colour', '#a9ccff'),
    ocean: defineColor('Ocean colour', '#081a45'),
    atmosphere: defineColor('Atmosphere colour', '#3d8bff'),
    arcs: defineColor('Arc colour', '#ff9d6b'),
    sky: defineColor('Background colour', '#030613'),
    speed: { ...defineRange('Speed', 1, 0, 10, 0.1), rate: true },
    latitude: defineRange('Latitude in view', 20, -60, 60),
    longitude: defineRange('Starting longitude', 25, -180, 180),
    size: defineRange('Size', 1, 0.4, 2.5, 0.01),
    x: defineRange('Horizontal position', 0.42, -1, 1, 0.01),
    y: defineRange('Vertical position', -0.12, -1.6, 1, 0.01),
  },
  presets: {
    midnight: { label: 'Midnight', settings: {} },
    daylight: {
      label: 'Daylight',
      settings: { land: '#3558c4', ocean: '#f4f8ff', atmosphere: '#a9c6ff', arcs: '#f0487f', sky: '#f3f5fb' },
    },
    horizon: {
      label: 'Horizon',
      settings: {
        land: '#ffd9a8',
        ocean: '#120b2a',
        atmosphere: '#8a5cff',
        arcs: '#6df0ff',
        sky: '#06030f',
        latitude: -8,
        size: 1.9,
        x: 0,
        y: -1.35,
      },
    },
  },
  themed: (accent) => ({
    land: createShade(accent, 0.87, 0.45),
    ocean: createDarkShade(accent, 0.22, 0.4),
    atmosphere: createLightShade(accent, 0.62),
    arcs: createShade(accent, 0.96, 0.2),
    sky: createDarkShade(accent, 0.12, 0.15),
  }),
  background({ ocean, atmosphere, sky, size, x, y }) {
    const radius = (size * 29).toFixed(1)
    const center = `${(50 + 50 * x).toFixed(1)}% ${(50 - 50 * y).toFixed(1)}%`
    return `radial-gradient(circle ${radius}vmax at ${center}, ${ocean} 75%, ${atmosphere}a0 99%, ${atmosphere}40 101%, ${atmosphere}00 125%), ${sky}`
  },
  orbit: { across: 'longitude', down: 'latitude' },
})
