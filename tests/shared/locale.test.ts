import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { selectLocale } from '../../src/shared/locale.ts'

const AVAILABLE = ['en', 'pt-BR', 'pt-PT', 'zh-Hans', 'zh-Hant']

test.each([
  [['en-GB'], 'en'],
  [['fr', 'zh-CN', 'en'], 'zh-Hans'],
  [['zh'], 'zh-Hans'],
  [['zh-TW'], 'zh-Hant'],
  [['pt-PT'], 'pt-PT'],
  [['pt'], 'pt-BR'],
  [['zh-?', 'EN'], 'en'],
  [['fr', null, {}], undefined],
])('%j selects %s', (requested, expected) => {
  expect(selectLocale(requested, AVAILABLE)).toBe(expected)
})

test('any stored JSON value selects an available locale or none', async () => {
  const isValid = (value) => [undefined, ...AVAILABLE].includes(selectLocale([value], AVAILABLE))
  await fc.assert(fc.property(fc.jsonValue(), isValid), { seed: 1, examples: [[{ toString: 1 }]] })
})
