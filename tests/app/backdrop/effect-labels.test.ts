import { expect, test } from 'vitest'
import { effects } from '@/backdrop/effects/index.ts'

const translations = import.meta.glob('/src/locales/*/effects/*.json', { eager: true, import: 'default' })

const listKeyPaths = (object, prefix = '') =>
  Object.entries(object).flatMap(([key, value]) =>
    typeof value === 'string' ? prefix + key : listKeyPaths(value, `${prefix}${key}.`),
  )

test.each(Object.entries(translations))('%s has exactly the labels of its effect', (path, translation) => {
  const { settings, presets } = effects[/([^/]+)\.json$/.exec(path)[1]]
  const expectedPaths = [
    'label',
    ...Object.keys(presets).map((id) => `presets.${id}`),
    ...Object.entries(settings).flatMap(([name, { options = {} }]) => [
      `settings.${name}`,
      ...Object.keys(options).map((value) => `options.${name}.${value}`),
    ]),
  ]
  expect(listKeyPaths(translation).sort()).toEqual(expectedPaths.sort())
})
