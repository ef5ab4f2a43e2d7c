import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createAccentProperties } from '../../../src/app/styles/accent.ts'
import { effects } from '../../../src/backdrop/effects/index.ts'
import { resolveBackdropConfig } from '../../../src/backdrop/effects/resolve-config.ts'
import { toHex, isLightBackground, createShade, toOklch } from '../../../src/backdrop/core/color.ts'

const hexColors = fc
  .integer({ min: 0, max: 0xffffff })
  .map((value) => `#${value.toString(16).padStart(6, '0')}`)
const assertForAllColors = (predicate) =>
  fc.assert(fc.property(hexColors, predicate), { seed: 1, numRuns: 2000 })

function computeContrastRatio(...pair) {
  const [dark, light] = pair
    .map((hex) => hex.match(/\w\w/g).map((byte) => parseInt(byte, 16) / 255))
    .map((rgb) =>
      rgb.map((channel) => (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4)),
    )
    .map(([r, g, b]) => 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05)
    .sort((a, b) => a - b)
  return light / dark
}

test('round-trips any color through OKLCH', async () => {
  await assertForAllColors((hex) => toHex(toOklch(hex)) === hex)
})

test('creates a shade with the requested lightness, even if its chroma is out of gamut', async () => {
  await assertForAllColors((hex) => Math.abs(toOklch(createShade(hex, 0.85, 2)).lightness - 0.85) < 0.005)
})

test('derives button and link colors that meet WCAG AA from any accent', async () => {
  await assertForAllColors((hex) => {
    const properties = createAccentProperties(hex)
    expect(computeContrastRatio(properties['--accent'], properties['--on-accent'])).toBeGreaterThan(4.5)
    expect(computeContrastRatio(properties['--ink-on-light'], '#f4f4f4')).toBeGreaterThan(4.5)
    expect(computeContrastRatio(properties['--ink-on-dark'], '#1b1e26')).toBeGreaterThan(4.5)
  })
})

test.each([
  ['clouds', 'day', true],
  ['clouds', 'dawn', true],
  ['clouds', 'night', false],
  ['wave', 'pearl', true],
  ['wave', 'lattice', false],
  ['wave', 'silk', false],
  ['none', 'paper', true],
  ['crt', 'green', false],
])('classifies the background of %s %s as light: %s', (effect, preset, expected) => {
  const { settings } = resolveBackdropConfig({ effect, preset }, { name: 'Foyer', accent: '#3b82f6' })
  expect(isLightBackground(effects[effect].background(settings))).toBe(expected)
})
