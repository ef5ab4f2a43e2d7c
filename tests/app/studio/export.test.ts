import * as fc from 'fast-check'
import * as v from 'valibot'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { updateSettings } from '@/app/studio/draft.ts'
import { exportYaml, listShaderFiles } from '@/app/studio/export-yaml.ts'
import { createLocalUrl } from '@/app/studio/local-files.ts'
import { decodeDraft, encodeDraft } from '@/app/studio/share-link.ts'
import { effectIds, effects } from '@/backdrop/effects/index.ts'
import { getPresetIds, resolveBackdropConfig } from '@/backdrop/effects/resolve-config.ts'
import { createBackdropSchema } from '@/shared/backdrop-schema.ts'

const BRAND = { name: 'Foyer', accent: '#3b82f6' }

/** Strings that have a meaning in YAML or in a URL. */
const SPECIAL_STRINGS = [...'a \t#"\'\\%星😀\u2028\r', ': ', '- ', 'true', '12']

const colorArbitrary = fc
  .integer({ min: 0, max: 0xffffff })
  .map((rgb) => `#${rgb.toString(16).padStart(6, '0')}`)
const lineArbitrary = fc.string({ unit: fc.constantFrom(...SPECIAL_STRINGS), maxLength: 5 })

const ARBITRARY_FACTORIES = {
  // Adding 0 turns -0 into 0.
  range: ({ min, max }) => fc.double({ min, max, noNaN: true }).map((value) => value + 0),
  colour: () => colorArbitrary,
  toggle: () => fc.boolean(),
  choice: ({ options }) => fc.constantFrom(...Object.keys(options)),
  text: (descriptor) =>
    descriptor.validate
      ? fc.constant(descriptor.default)
      : fc
          .array(lineArbitrary, { minLength: 1, maxLength: Math.min(descriptor.maxLines, 4) })
          .map((lines) => lines.join('\n')),
  media: () => fc.constant(''),
}

const configArbitrary = fc.constantFrom(...effectIds).chain((effect) => {
  const settingArbitraries = Object.entries(effects[effect].settings)
    .filter(([, { kind }]) => kind !== 'shader')
    .map(([name, descriptor]) => [name, ARBITRARY_FACTORIES[descriptor.kind](descriptor)])
  return fc.record({
    effect: fc.constant(effect),
    preset: fc.constantFrom(...getPresetIds(effect)),
    settings: fc.record(Object.fromEntries(settingArbitraries), { requiredKeys: [] }),
  })
})

const draftArbitrary = fc.record({ accent: colorArbitrary, landing: configArbitrary, login: configArbitrary })

const resolveDraft = ({ accent, landing, login }) => [
  accent,
  ...[landing, login].map((config) => resolveBackdropConfig(config, { ...BRAND, accent })),
]

test('round-trips any draft through its link and through its YAML', async () => {
  const property = fc.property(draftArbitrary, (draft) => {
    const fragment = new URL(`https://example.com/#${encodeDraft(draft)}`).hash.slice(1)
    expect(resolveDraft(decodeDraft(fragment))).toEqual(resolveDraft(draft))

    const { brand = BRAND, backdrop } = parse(exportYaml(draft, BRAND.accent))
    const pages = v.parse(v.record(v.string(), createBackdropSchema()), backdrop)
    expect(resolveDraft({ accent: brand.accent, ...pages })).toEqual(resolveDraft(draft))
  })
  await fc.assert(property, { seed: 1, numRuns: 400 })
})

test('neither writes nor accepts a media URL in a link', () => {
  const draft = {
    accent: BRAND.accent,
    landing: { effect: 'crt', settings: { media: createLocalUrl(new File([], 'our video.webm')) } },
    login: { effect: 'none', settings: { image: 'files/a.png' } },
  }
  expect(encodeDraft(draft)).not.toMatch(/blob|video|files/)
  expect(decodeDraft(encodeURIComponent(JSON.stringify(draft)))).toBeUndefined()
  const yaml = exportYaml(draft, BRAND.accent)
  expect(parse(yaml).backdrop.landing.settings.media).toBe('./our video.webm')
  expect(yaml).toContain('# settings.image: keep the line that you have')
})

test('neither writes nor accepts shader source in a link, and exports it as a file', () => {
  const source = 'void mainImage(out vec4 color, in vec2 position) { color = vec4(1.); }'
  const draft = {
    accent: BRAND.accent,
    landing: { effect: 'crt' },
    login: { effect: 'shader', settings: { source } },
  }
  expect(decodeDraft(encodeDraft(draft)).login).toEqual({ effect: 'shader', settings: {} })
  expect(decodeDraft(encodeURIComponent(JSON.stringify(draft)))).toBeUndefined()
  expect(parse(exportYaml(draft, BRAND.accent)).backdrop.login.settings.source).toBe('./login-source.glsl')
  expect(listShaderFiles(draft)).toEqual([{ fileName: 'login-source.glsl', source }])
})

test.each(['%', '{}', 'null', '%7B%22accent'])('decodes the invalid fragment %s to no draft', (fragment) => {
  expect(decodeDraft(fragment)).toBeUndefined()
})

test("omits a setting that returns to its preset's value", () => {
  const config = updateSettings({ effect: 'crt' }, { speed: 2 }, BRAND)
  expect(config.settings).toEqual({ speed: 2 })
  expect(updateSettings(config, { speed: 1 }, BRAND).settings).toEqual({})
})
