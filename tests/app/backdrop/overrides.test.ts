import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { applyOverrides } from '@/app/backdrop/apply-overrides.ts'
import { parseUrlOverride, parseVisitorChoice } from '@/app/backdrop/overrides.ts'
import { effectIds, isEffectId } from '@/backdrop/effects/index.ts'
import { getPresetIds, resolveBackdropConfig } from '@/backdrop/effects/resolve-config.ts'

const BRAND = { name: 'Acme', accent: '#123456' }

const resolveStoredChoice = (stored) =>
  resolveBackdropConfig(applyOverrides({ effect: 'wave' }, [parseVisitorChoice(stored)]), BRAND)

test.each([
  [{ effect: 'crt', preset: 'amber', paused: true }, { effect: 'crt', preset: 'amber' }, true],
  [{ effect: 'crt', preset: 'removed', paused: 'yes' }, { effect: 'crt', preset: 'classic' }, undefined],
  [{ effect: 'constructor', preset: 'ink', paused: false }, { effect: 'wave', preset: 'silk' }, false],
  [{ preset: 'ink' }, { effect: 'wave', preset: 'silk' }, undefined],
  ['clouds', { effect: 'wave', preset: 'silk' }, undefined],
  [null, { effect: 'wave', preset: 'silk' }, undefined],
])('applies the valid fields of the stored choice %j', (stored, expectedConfig, expectedPaused) => {
  expect(resolveStoredChoice(stored)).toMatchObject(expectedConfig)
  expect(parseVisitorChoice(stored).paused).toBe(expectedPaused)
})

test('resolves any stored value to the effect and preset that it names if they exist, else to the defaults', async () => {
  const choiceArbitrary = fc.constantFrom(...effectIds).chain((effect) =>
    fc.record({
      effect: fc.oneof(fc.constant(effect), fc.jsonValue()),
      preset: fc.oneof(fc.constantFrom(...getPresetIds(effect)), fc.jsonValue()),
      paused: fc.jsonValue(),
    }),
  )
  let validChoiceCount = 0
  const property = fc.property(fc.oneof(choiceArbitrary, fc.jsonValue()), (stored) => {
    const hasValidEffect = isEffectId(stored?.effect)
    const effect = hasValidEffect ? stored.effect : 'wave'
    const isValid = hasValidEffect && getPresetIds(effect).includes(stored.preset)
    if (isValid) validChoiceCount++
    const preset = isValid ? stored.preset : getPresetIds(effect)[0]
    expect(resolveStoredChoice(stored)).toMatchObject({ effect, preset })
  })
  await fc.assert(property, { seed: 1, numRuns: 400 })
  expect(validChoiceCount).toBeGreaterThan(20)
})

test('keeps content settings, but not style settings, under another preset', () => {
  const config = { effect: 'crt', settings: { logo: 'ACME', speed: 2 } }
  expect(applyOverrides(config, [{ effect: 'crt' }])).toEqual(config)
  expect(applyOverrides(config, [{ effect: 'crt', preset: 'amber' }])).toEqual({
    effect: 'crt',
    preset: 'amber',
    settings: { logo: 'ACME' },
  })
  expect(applyOverrides(config, [{ effect: 'clouds' }])).toEqual({ effect: 'clouds' })
})

test('lets a later effect replace earlier overrides, and a later preset refine them', () => {
  const config = { effect: 'crt', settings: { speed: 2 } }
  expect(applyOverrides(config, [{ effect: 'wave' }, { effect: 'crt' }])).toEqual(config)
  expect(applyOverrides(config, [{ effect: 'wave' }, { preset: 'ink' }])).toMatchObject({
    effect: 'wave',
    preset: 'ink',
  })
})

test('reads only effect, preset, quality and t from a URL', () => {
  expect(parseUrlOverride('?effect=crt&preset=amber&quality=full&t=2.5&logo=Hi&source=void')).toEqual({
    effect: 'crt',
    preset: 'amber',
    quality: 'full',
    time: 2.5,
  })
  for (const time of ['', '-1', 'NaN', 'Infinity', '1e300'])
    expect(parseUrlOverride(`?t=${time}`)).toEqual({})
  expect(applyOverrides({ effect: 'crt' }, [parseUrlOverride('?effect=unknown')])).toEqual({ effect: 'crt' })
})
