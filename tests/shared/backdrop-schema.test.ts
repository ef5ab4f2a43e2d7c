import * as v from 'valibot'
import { expect, test } from 'vitest'
import { effectIds } from '../../src/backdrop/effects/index.ts'
import { getPresetIds, resolveBackdropConfig } from '../../src/backdrop/effects/resolve-config.ts'
import { createBackdropSchema, createSettingSchema } from '../../src/shared/backdrop-schema.ts'

const schema = createBackdropSchema()

test.each(effectIds)('accepts the resolved settings of every preset of %s', (effect) => {
  const schemaWithShaders = createBackdropSchema({ shader: () => v.string() })
  for (const preset of getPresetIds(effect)) {
    const config = resolveBackdropConfig({ effect, preset }, { name: 'Acme', accent: '#3b82f6' })
    expect(v.parse(schemaWithShaders, config)).toEqual(config)
  }
})

test('requires an effect, and by default rejects media URLs and shader source', () => {
  expect(v.is(schema, {})).toBe(false)
  expect(v.is(schema, { effect: 'none', settings: { image: 'https://elsewhere.test/a.png' } })).toBe(false)
  expect(v.is(schema, { effect: 'none', settings: { angle: NaN } })).toBe(false)
  expect(v.is(createSettingSchema({ kind: 'shader', maxLength: 100 }), 'void')).toBe(false)
})

test('limits the length and lines of a text, not counting a final line break', () => {
  const textSchema = createSettingSchema({ kind: 'text', maxLength: 8, maxLines: 2 })
  expect(['a\nb\n', 'a\nb\nc', '123456789'].map((text) => v.is(textSchema, text))).toEqual([
    true,
    false,
    false,
  ])
})

test("reports the message of a text setting's own validation", () => {
  const validate = (text) => (text === 'valid' ? undefined : `"${text}" is invalid`)
  const textSchema = createSettingSchema({ kind: 'text', maxLength: 8, maxLines: 1, validate })
  expect(v.is(textSchema, 'valid')).toBe(true)
  expect(() => v.parse(textSchema, 'other')).toThrow('"other" is invalid')
})
