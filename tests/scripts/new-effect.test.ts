import { expect, test } from 'vitest'
import { createEffectFiles } from '../../scripts/new-effect/scaffold.ts'

test.each([undefined, 'Aurora', '../app', 'two words', '3d', 'a-'])('rejects the effect id %j', (effectId) =>
  expect(createEffectFiles(effectId)).rejects.toThrow('lowercase letters, digits and hyphens'),
)

test('does not overwrite an effect', () =>
  expect(createEffectFiles('none')).rejects.toThrow('exists already'))

test.each([
  ['default', 'default: defaultEffect'],
  ['made-up-2', "'made-up-2': madeUp2Effect"],
])('adds %s to the index', async (effectId, expectedEntry) => {
  const index = (await createEffectFiles(effectId)).get('src/backdrop/effects/index.ts')
  expect(index).toContain(expectedEntry)
  expect(index).toContain(`from './${effectId}/definition.ts'`)
})
