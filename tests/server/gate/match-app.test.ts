import { posix } from 'node:path'
import { unescape } from 'node:querystring'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createAppMatcher } from '../../../src/server/gate/match-app.ts'

const ORIGIN = 'https://tools.example.com'
const createApps = (...paths) => paths.map((path) => ({ name: path, url: new URL(path, ORIGIN).href }))
const getCandidateNames = (match) => match?.candidates.map(({ name }) => name)

test.each([
  ['https://tools.example.com', true],
  ['HTTPS://Tools.Example.COM:443', true],
  ['https://tools.example.com.', true],
  ['wss://tools.example.com', true],
  ['http://tools.example.com', false],
  ['https://tools.example.com:8443', false],
  ['https://a.tools.example.com', false],
  ['https://tools.example.com.elsewhere.test', false],
  ['https://pay.example.com@tools.example.com', false],
  ['https://tools.example.com/path', false],
  ['https://tools.example.com, pay.example.com', false],
  ['https://tools%2eexample.com', false],
  ['', false],
])('the origin %j matches: %s', (origin, matches) => {
  expect(Boolean(createAppMatcher(createApps('/'))(origin, '/'))).toBe(matches)
})

test.each([
  ['/', ['/']],
  ['/pay', ['/pay']],
  ['/payroll', ['/']],
  ['/?/pay', ['/']],
  ['/pay/slips/a%2Fb.pdf?x=/../', ['/pay']],
  ['/pay/help/', ['/pay/help']],
  ['/%E6%96%87%E6%A1%A3/a', ['/文档/']],
  ['/PAY', ['/', '/pay']],
  ['/pay%2Fx', ['/', '/pay']],
  ['/pay;v=1/x', ['/', '/pay']],
  ['/pay./x', ['/', '/pay']],
  ['/%2570ay', ['/', '/pay']],
  ['/pay//help', ['/pay', '/pay/help']],
  ['/Pay/help', ['/', '/pay', '/pay/help']],
  ['/pay/help/../x', undefined],
  ['/pay/help/..;/x', undefined],
  ['/pay/help/%2e%2e%5cx', undefined],
  ['//x/pay', undefined],
  ['pay', undefined],
])('%s requires access to %j', (path, names) => {
  expect(
    getCandidateNames(createAppMatcher(createApps('/', '/pay', '/pay/help', '/文档/'))(ORIGIN, path)),
  ).toEqual(names)
})

test('an unlisted path matches nothing, and an app with a whole host matches any path', () => {
  for (const path of ['/', '/payroll', '/PAY', '/pay/../x'])
    expect(createAppMatcher(createApps('/pay'))(ORIGIN, path)).toBeUndefined()
  expect(getCandidateNames(createAppMatcher(createApps('/'))(ORIGIN, '//a/..%2f;b'))).toEqual(['/'])
})

test('however a server normalizes a path, the app that it routes to is a candidate', async () => {
  const normalizer = fc.constantFrom(
    unescape,
    posix.normalize,
    (path) => path.toLowerCase(),
    (path) => path.replaceAll('\\', '/'),
    (path) => path.replace(/\/+/g, '/'),
    (path) => path.replace(/;[^/]*/g, ''),
    (path) => path.replace(/[. ]+(?=\/|$)/g, ''),
    (path) => path.replace(/[?#\0].*/, ''),
    (path) => (URL.canParse(path, ORIGIN) ? new URL(path, ORIGIN).pathname : path),
  )
  const name = fc.constantFrom('a', 'a', 'b', 'b', 'A', '%61', '%2562', 'x', '', '.', '../..', '%2e%2E')
  const suffix = fc.constantFrom('', '', '', '', '', ';x', '.', '%20', '%00', '%3f', '#', '%3b')
  const slash = fc.constantFrom('/', '/', '/', '/', '//', '%2f', '\\', '%5C', '%252f')
  const path = fc
    .array(fc.tuple(name, suffix, slash), { maxLength: 4 })
    .map((parts) => `/${parts.flat().join('')}`)
  const appPaths = fc.subarray(['/', '/a/', '/a/a/', '/a/b/', '/a/b/a/', '/b/'])

  let matchCount = 0
  await fc.assert(
    fc.property(
      appPaths,
      path,
      fc.array(normalizer, { maxLength: 4 }),
      (prefixes, requestedPath, normalizers) => {
        const candidateNames = getCandidateNames(
          createAppMatcher(createApps(...prefixes))(ORIGIN, requestedPath),
        )
        if (!candidateNames) return
        matchCount++
        const normalizedPath = normalizers.reduce((current, normalize) => normalize(current), requestedPath)
        expect(candidateNames).toContain(
          prefixes.findLast((prefix) => `${normalizedPath}/`.startsWith(prefix)),
        )
      },
    ),
    { seed: 1, numRuns: 10_000 },
  )
  expect(matchCount).toBeGreaterThan(2000)
})
