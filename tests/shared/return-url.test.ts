import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { getReturnUrl, toPortalPath } from '../../src/shared/return-url.ts'

const ROOT = 'https://login.example.com/'
const SUB_PATH = 'https://example.com/auth/'

test.each([
  [ROOT, '/account?a=1&b=2#c', '/account?a=1&b=2#c'],
  [ROOT, 'https://login.example.com/admin', '/admin'],
  [SUB_PATH, '/auth/account', '/account'],
])('at %s, %s resolves to %s', (base, next, path) => {
  expect(toPortalPath(next, base)).toBe(path)
})

test.each([
  'https://elsewhere.test',
  '//elsewhere.test',
  '/\\elsewhere.test',
  '/\t/elsewhere.test',
  '/.//elsewhere.test',
  'https://login.example.com.elsewhere.test/',
  'https://login.example.com@elsewhere.test/',
  'http://login.example.com/',
  'blob:https://login.example.com/1',
  'javascript:alert(1)',
  'http://',
  `/${'a'.repeat(8000)}`,
])('%j is rejected', (next) => {
  expect(toPortalPath(next, ROOT)).toBeUndefined()
})

test('rejects a path outside the sub-path', () => {
  expect(toPortalPath('/auth/../wiki', SUB_PATH)).toBeUndefined()
  expect(toPortalPath('/authors', SUB_PATH)).toBeUndefined()
})

test('every accepted path stays on the origin', async () => {
  const segment = fc.constantFrom(
    '/',
    '\\',
    '.',
    '..',
    '%2f',
    '%5c',
    '\t',
    '@',
    ':',
    '?',
    '#',
    'https:',
    'login.example.com',
    'x.test',
  )
  const isSameOrigin = (segments) =>
    new URL(toPortalPath(segments.join(''), ROOT) ?? '/', ROOT).origin === new URL(ROOT).origin
  await fc.assert(fc.property(fc.array(segment, { maxLength: 8 }), isSameOrigin), { seed: 1, numRuns: 5000 })
})

test('returns the whole of next, encoded or not', async () => {
  expect(getReturnUrl('?next=/account?a=1&b=2')).toBe('/account?a=1&b=2')
  expect(getReturnUrl('?next=/account&effect=crt')).toBe('/account')
  const isPreservedByParsing = (path) => getReturnUrl(`?effect=crt&next=${encodeURIComponent(path)}`) === path
  await fc.assert(
    fc.property(fc.webUrl({ withQueryParameters: true, withFragments: true }), isPreservedByParsing),
    {
      seed: 1,
    },
  )
})
