import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { ConfigError } from '../../src/config/config-error.ts'
import { getBasePath, createPageConfig, createPublicSchema } from '../../src/config/public-schema.ts'
import { readConfig } from '../../src/config/read-config.ts'

const configDirectory = mkdtempSync(join(tmpdir(), 'foyer-'))
afterAll(() => rmSync(configDirectory, { recursive: true }))

function readText(content) {
  const FOYER_CONFIG = join(configDirectory, 'acme.yaml')
  writeFileSync(FOYER_CONFIG, content)
  return readConfig(createPublicSchema, { FOYER_CONFIG })
}

const DEFAULTS = {
  brand: { name: 'Foyer', accent: '#3b82f6' },
  backdrop: { landing: { effect: 'crt' }, login: { effect: 'clouds' }, visitorsMayChoose: true },
  studio: true,
}
const CLEAN_YAML = 'brand:\n  name: 星河\n  accent: "#ff0000"\n'
const createLoginYaml = (backdrop) => `backdrop:\n  login:\n    ${backdrop.replaceAll('\n', '\n    ')}\n`

test.each(['', '# nothing\n', '---\n', 'brand:\n', 'brand: # later\n  # name: Acme\nbackdrop:\n  login:\n'])(
  '%j returns the defaults',
  (text) => {
    expect(createPageConfig(readText(text).config)).toEqual(DEFAULTS)
  },
)

test('a missing file is accepted, unless FOYER_CONFIG names one', () => {
  const previousDirectory = process.cwd()
  process.chdir(configDirectory)
  onTestFinished(() => process.chdir(previousDirectory))
  expect(readConfig(createPublicSchema, {}).config).toEqual(DEFAULTS)
  expect(() => readConfig(createPublicSchema, { FOYER_CONFIG: 'gone.yaml' })).toThrow(
    'gone.yaml: FOYER_CONFIG names',
  )
})

test.each([
  CLEAN_YAML.replaceAll('\n', '\r\n'),
  `\ufeff${CLEAN_YAML}`,
  ...['\r', '\u2028'].map((lineEnd) => `# comment\n${CLEAN_YAML}`.replaceAll('\n', lineEnd)),
  CLEAN_YAML.replace('星河', '星河 # comment'),
  CLEAN_YAML.replace('ff0000', 'F00'),
  CLEAN_YAML.replace(': 星', ':\t星'),
])('%j reads as the clean file does', (text) =>
  expect(readText(text).config).toEqual(readText(CLEAN_YAML).config),
)

test.each([
  ['effect: CRT', { effect: 'crt' }],
  ['effect: crt #comment', { effect: 'crt' }],
  ['effect: None\npreset: Dusk', { effect: 'none', preset: 'dusk' }],
  ['effect: none\nsettings: { angle: "14" }', { effect: 'none', settings: { angle: 14 } }],
])('%j has one meaning and is accepted', (yaml, expected) => {
  expect(readText(createLoginYaml(yaml)).config.backdrop.login).toEqual(expected)
})

test('a quoted boolean is accepted, and quoted text keeps its # and colon', () => {
  const { config } = readText('studio: "false"\nbrand: { name: "Acme #1：星" }')
  expect(config).toMatchObject({ studio: false, brand: { name: 'Acme #1：星' } })
})

test('a backdrop with no effect key uses the default effect', () => {
  expect(readText(createLoginYaml('preset: brand')).config.backdrop.login).toEqual({
    effect: 'clouds',
    preset: 'brand',
  })
})

test.each([
  ['https://Example.com', '/'],
  ['https://example.com/auth', '/auth/'],
  ['http://localhost:8080/a/b/', '/a/b/'],
])('the url %s has the base path %s', (url, path) =>
  expect(getBasePath(readText(`url: ${url}`).config)).toBe(path),
)

const aliasBomb = [...'abcdefghi']
  .map((name, index, names) => `${name}: &${name} [${Array(9).fill(index ? `*${names[index - 1]}` : 'x')}]`)
  .join('\n')

test.each([
  ['an unquoted colour', 'brand:\n  accent: #3b82f6\n', /acme.yaml:2: brand.accent: .*comment.*quotes/],
  ['the same, with CRLF', 'brand:\r\n  name: A\r\n  accent: #3b82f6\r\n', /:3: brand.accent: .*comment/],
  ['the same, in braces', '\nbrand: { name: A, accent: #3b82f6 }\nstudio: true\n', /:2: accent: .*comment/],
  ['a colour by name', 'brand: { accent: red }', /brand.accent: must be a colour/],
  [
    'an unknown key',
    'brand:\n  name: A\n  acent: x',
    /:3: brand.acent: unknown key "acent". Did you mean "accent"/,
  ],
  ['an unknown section', 'backdrops: {}', /:1: backdrops: .*Did you mean "backdrop"/],
  [
    'an unknown effect',
    createLoginYaml('effect: cloud'),
    /:3: backdrop.login.effect: unknown effect "cloud". Did you mean "clouds"/,
  ],
  [
    'an unknown preset',
    createLoginYaml('effect: none\npreset: dusc'),
    /:4: .*preset "dusc". Did you mean "dusk"/,
  ],
  [
    'an unknown setting',
    createLoginYaml('effect: none\nsettings: { angel: 1 }'),
    /:4: .*setting "angel". Did you mean "angle"/,
  ],
  [
    'a value out of range',
    createLoginYaml('effect: none\nsettings:\n  angle: 400'),
    /:5: .*angle: must be from 0 to 359, not 400/,
  ],
  [
    'a number with a decimal comma',
    createLoginYaml('effect: none\nsettings: { angle: "0,5" }'),
    /angle: must be a number, not "0,5"/,
  ],
  ['a bare effect', 'backdrop: { login: clouds }', /backdrop.login: must be a section.*\{ effect: clouds \}/],
  ['a numeric name', 'brand:\n  name: 007', /:2: brand.name: must be text.*quotes/],
  ['a missing value', 'brand:\n  name:\n', /:2: brand.name: has no value/],
  ['"no" for false', 'studio: no', /studio: must be true or false/],
  ['a Markdown fence', '```yaml\nbrand:\n  name: A\n```\n', /:1: .*Markdown fence/],
  ['a no-break space', 'brand:\n  name:\u00a0A\n  accent: red\n', /:2: .*no-break space/],
  ['a full-width colon', 'brand:\n  name：Acme\n', /:2: .*full-width colon "："/],
  ['a full-width colon before more keys', 'brand:\n  name：Acme\n  logo: a.svg\n', /:2: .*"："/],
  ['a full-width colon in a flow mapping', '\nbrand: { name：Acme }', /:2: .*"："/],
  ['a full-width space', 'brand:\n\u3000name: Acme\n', /:2: .*full-width space/],
  [
    'a name with an unquoted #',
    'brand:\n  name: Acme #1\n',
    /:2: brand.name: .*comment.*"Acme #1" in quotes/,
  ],
  ['a tab', 'brand:\n\tname: A', /:2: .*tab/],
  ['a key written twice', 'studio: true\nstudio: false', /:2: studio: is written twice/],
  ['a url with no scheme', 'url: login.example.com', /url: must be a URL/],
  ['two errors', 'studio: 1\nbrand: { name: 1 }', /:2: brand.name.*\n.*:1: studio/],
  [
    'a remote logo',
    'brand: { logo: "https://cdn.example.com/a.svg" }',
    /brand.logo: .*no request to another site/,
  ],
  ['a missing logo', '\nbrand: { logo: gone.svg }', /:2: brand.logo: there is no file at .*gone.svg/],
  ['a secret as a logo', 'brand: { logo: data/secret }', /brand.logo: must end in/],
  ['a video as an image', createLoginYaml('effect: none\nsettings: { image: a.mp4 }'), /image: must end in/],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN_YAML}`, 'utf16le'), /is not UTF-8/],
  ['a huge file', '#'.repeat(2 ** 20 + 1), /larger than 1 MB/],
  ['deep nesting', `brand: ${'['.repeat(500_000)}`, /:1: is nested more than 20/],
  ['deep indentation', `${'- '.repeat(100_000)}x`, /nested more than 20/],
  [
    'too many keys',
    Array.from({ length: 90_000 }, (_, n) => `k${n}: 1`).join('\n'),
    /more than 5000 entries/,
  ],
  ['an alias bomb', aliasBomb, /alias/],
])('%s is rejected with its cause', (_, text, message) => expect(() => readText(text)).toThrow(message))

test("a file's URL changes with its content", () => {
  const getImageUrl = (content) => {
    writeFileSync(join(configDirectory, 'sky.PNG'), content)
    const { config, files } = readText(createLoginYaml('effect: none\nsettings: { image: ./sky.PNG }'))
    const url = config.backdrop.login.settings.image
    expect([...files.paths]).toEqual([[url, join(configDirectory, 'sky.PNG')]])
    return url
  }
  expect(getImageUrl('one')).toMatch(/^files\/[0-9a-f]{16}\.png$/)
  expect(getImageUrl('one')).not.toBe(getImageUrl('two'))
})

test('any text returns a config or throws ConfigError', async () => {
  const tokens = [
    'brand:',
    'backdrop:',
    'login:',
    'effect:',
    'name:',
    'url:',
    '__proto__:',
    '<<:',
    '&a',
    '*a',
    '!x',
    '---',
    '"',
    '#f00',
    'x',
    '1',
  ]
  const tokenArbitrary = fc.constantFrom(...tokens, ...' \t\n\n{}[],-?|', '\n  ', '\n    ', ' ')
  await fc.assert(
    fc.property(fc.array(tokenArbitrary, { maxLength: 14, size: 'max' }), (parts) => {
      let config
      try {
        config = readText(parts.join(' ')).config
      } catch (error) {
        if (error instanceof ConfigError) return
        throw error
      }
      expect(config.brand.accent).toMatch(/^#[0-9a-f]{6}$/)
    }),
    { seed: 1, numRuns: 500 },
  )
})
