import { existsSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { renderEffectsDoc } from '../../scripts/effects-doc.ts'
import { effectIds } from '../../src/backdrop/effects/index.ts'
import { getPresetIds, hasPoster } from '../../src/backdrop/effects/resolve-config.ts'

test('docs/effects.md matches the output of `npm run docs`', () => {
  expect(readFileSync('docs/effects.md', 'utf8')).toBe(renderEffectsDoc())
})

test.each(effectIds)('%s has the posters that `npm run stills` renders', (effectId) => {
  const paths = getPresetIds(effectId)
    .filter((preset) => hasPoster(effectId, preset))
    .flatMap((preset) => ['', '.small'].map((suffix) => `public/stills/${effectId}-${preset}${suffix}.webp`))
  expect(paths.filter((path) => !existsSync(path))).toEqual([])
})
