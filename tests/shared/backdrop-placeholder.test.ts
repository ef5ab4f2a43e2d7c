import { expect, test } from 'vitest'
import { createPlaceholder } from '../../src/shared/backdrop-placeholder.ts'

const BRAND = { name: 'Acme', accent: '#3b82f6' }

test.each([
  [{ effect: 'clouds' }, 'stills/clouds-day.small.webp'],
  [{ effect: 'clouds', preset: 'dawn', settings: { speed: 2 } }, 'stills/clouds-dawn.small.webp'],
  [{ effect: 'crt', settings: { logo: 'Other' } }, 'stills/crt-classic.small.webp'],
  [{ effect: 'crt', settings: { screen: '#ffffff' } }, undefined],
  [{ effect: 'clouds', preset: 'brand' }, undefined],
  [{ effect: 'none' }, undefined],
])('gives %j the poster %s', (config, expectedUrl) => {
  expect(createPlaceholder(config, BRAND).posterUrl).toBe(expectedUrl)
})

test('derives the background and the text contrast from the settings', () => {
  expect(
    createPlaceholder({ effect: 'wave', settings: { from: '#fff0f0', to: '#ffffff' } }, BRAND),
  ).toMatchObject({
    background: expect.stringContaining('#fff0f0'),
    isLight: true,
    showsLogo: false,
  })
  expect(createPlaceholder({ effect: 'crt' }, BRAND)).toMatchObject({ isLight: false, showsLogo: true })
})
