import { globSync, readdirSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { createMessageBundles } from '../../src/config/vite/messages.ts'

const LOCALES_DIRECTORY = 'src/locales'
/** The locales that must be complete. Any other may omit keys, which then fall back to English. */
const COMPLETE_LOCALES = ['zh-Hans']

/** Returns the leaves of `value` as [dotted key, message] pairs. */
const flattenMessages = (value, keyPath) =>
  typeof value === 'string'
    ? [[keyPath, value]]
    : Object.entries(value).flatMap(([key, child]) => flattenMessages(child, `${keyPath}.${key}`))

/** Effect labels are left out: their English text is in the definitions, and the effect tests check them. */
function readLocale(tag) {
  const directory = join(LOCALES_DIRECTORY, tag)
  return new Map(
    globSync(['*.json', 'portal/*.json'], { cwd: directory }).flatMap((file) =>
      flattenMessages(JSON.parse(readFileSync(join(directory, file), 'utf8')), basename(file, '.json')),
    ),
  )
}

/** `count` and `n` are left out, because a plural form may omit its number. */
const getPlaceholders = (message) =>
  [...new Set(message.match(/(?<=\{\s*)\w+(?=\s*\})/g))]
    .filter((name) => !['count', 'n'].includes(name))
    .sort()

const english = readLocale('en')
const englishKeys = [...english.keys()]
const translatedTags = readdirSync(LOCALES_DIRECTORY).filter((tag) => tag !== 'en')

describe.each(translatedTags)('%s', (tag) => {
  const messages = readLocale(tag)

  test('is a canonical language tag', () => expect(Intl.getCanonicalLocales(tag)).toEqual([tag]))

  test('has only English keys, with the same placeholders and no empty message', () => {
    for (const [key, message] of messages) {
      expect(english.has(key), `${key} is not an English key`).toBe(true)
      expect(getPlaceholders(message), key).toEqual(getPlaceholders(english.get(key)))
      expect(message, key).not.toBe('')
    }
  })
})

test.each(COMPLETE_LOCALES)('%s translates every English message', (tag) => {
  const messages = readLocale(tag)
  expect(englishKeys.filter((key) => !messages.has(key))).toEqual([])
  // A single word, such as "YAML", may be the same in both languages.
  const isPhrase = (key) => /[a-z]{2} [a-z]{2}/i.test(english.get(key))
  expect(englishKeys.filter((key) => isPhrase(key) && messages.get(key) === english.get(key))).toEqual([])
})

test('every message compiles', () => {
  expect(createMessageBundles({ includePortal: true }).tags).toHaveLength(translatedTags.length + 1)
})

test('every key that the app uses exists', () => {
  const namespaces = [...new Set(englishKeys.map((key) => key.split('.')[0]))]
  const missingKeys = []
  let usageCount = 0
  for (const file of globSync('src/app/**/*.{ts,vue}')) {
    const source = readFileSync(file, 'utf8').replace(/^\s*(\/?\*|\/\/).*/gm, '')
    // The first argument of t(), and each branch of a conditional inside it.
    for (const [call] of source.matchAll(/\bt\(\s*[^,)]*/g))
      for (const [, key, interpolation] of call.matchAll(/['`](\w+\.[\w.-]*)(\$\{)?/g)) {
        usageCount++
        const exists = interpolation ? englishKeys.some((other) => other.startsWith(key)) : english.has(key)
        if (!exists) missingKeys.push(`${file}: ${key}`)
      }
    for (const [, list] of source.matchAll(/(?:loadMessages\(|withMessages\([^]*?\.vue'\),)([\s\w',]*)\)/g))
      for (const [, namespace] of list.matchAll(/'(\w+)'/g))
        if (!namespaces.includes(namespace)) missingKeys.push(`${file}: namespace ${namespace}`)
  }
  expect(usageCount).toBeGreaterThan(40)
  expect(missingKeys).toEqual([])
})

test('every failure code has a message', () => {
  const [union] = /type FailureCode =(\s*\| '[\w-]+')+/.exec(readFileSync('src/shared/sign-in.ts', 'utf8'))
  const keys = union
    .match(/(?<=')[\w-]+(?=')/g)
    .map((code) => `failure.${code.replace(/-(\w)/g, (_, letter) => letter.toUpperCase())}`)
  expect(keys.filter((key) => !english.has(key))).toEqual([])
})
