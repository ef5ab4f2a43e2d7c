import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { build } from 'vite'
import { expect, onTestFinished, test } from 'vitest'
import { createI18n } from 'petite-vue-i18n'
import { createMessageBundles, createMessagesPlugin } from '../../../src/config/vite/messages.ts'

const ENGLISH = {
  'en/pages.json': { hello: 'Hello, {name}', nested: { first: 'First', second: 'Second' } },
  'en/orders.json': { title: 'Orders' },
  'en/portal/pages.json': { admin: 'Admin' },
  'en/portal/mail.json': { subject: 'Invitation' },
}
const GERMAN = { 'de/pages.json': { hello: 'Hallo, {name}', nested: { first: 'Erste' } } }

/** Writes `files`, given as { path: JSON value or text }, to a temporary directory. */
function writeLocales(files) {
  const directory = mkdtempSync(join(tmpdir(), 'foyer-locales-'))
  onTestFinished(() => rmSync(directory, { recursive: true }))
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true })
    writeFileSync(join(directory, path), typeof content === 'string' ? content : JSON.stringify(content))
  }
  return directory
}

const createBundles = (files, includePortal = true) =>
  createMessageBundles({ includePortal, directory: writeLocales(files) }).bundles

test('a missing key or namespace falls back to English', () => {
  const bundles = createBundles({ ...ENGLISH, ...GERMAN })
  const messages = { de: { ...bundles['de/core.json'], ...bundles['de/orders.json'] } }
  const { t } = createI18n({ legacy: false, locale: 'de', messages }).global
  expect(t('pages.hello', { name: '<b>{x}' })).toBe('Hallo, <b>{x}')
  expect([t('pages.nested.first'), t('pages.nested.second'), t('orders.title')]).toEqual([
    'Erste',
    'Second',
    'Orders',
  ])
})

test('portal messages are included only on request, and mail never', () => {
  expect(Object.keys(createBundles(ENGLISH)).sort()).toEqual(['en/core.json', 'en/orders.json'])
  expect(createBundles(ENGLISH)['en/core.json']).toHaveProperty(['pages.admin'])
  expect(createBundles(ENGLISH, false)['en/core.json']).not.toHaveProperty(['pages.admin'])
})

test.each([
  [{ 'de/pages.json': '{ "hello": ' }, 'de/pages.json is not valid JSON'],
  [{ 'de/pages.json': { hello: 'Hallo, {name' } }, 'Message de.pages.hello'],
  [{ 'de/pages.json': { hello: null } }, 'de/pages.json'],
  [{ 'de_DE/pages.json': {} }, '"de_DE" is not a language tag'],
])('rejects %j', (files, message) => {
  expect(() => createBundles({ ...ENGLISH, ...files })).toThrow(message)
})

test('a further locale adds only its tag and name to the entry chunk', async () => {
  async function getEntrySize(files) {
    const { output } = await build({
      configFile: false,
      logLevel: 'silent',
      publicDir: false,
      plugins: [createMessagesPlugin({ includePortal: true, directory: writeLocales(files) })],
      build: {
        write: false,
        rolldownOptions: { input: 'virtual:messages', preserveEntrySignatures: 'strict' },
      },
    })
    expect(output[0].code).toContain('Second')
    return output[0].code.length
  }
  expect((await getEntrySize({ ...ENGLISH, ...GERMAN })) - (await getEntrySize(ENGLISH))).toBe(
    'de:"Deutsch",'.length,
  )
})
