import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { createJsonSchema } from '../../../src/config/json-schema.ts'
import { LocalFiles } from '../../../src/config/local-files.ts'
import { parseConfig } from '../../../src/config/parse-config.ts'
import { createConfigSchema } from '../../../src/server/config/schema.ts'

const parseText = (text) => parseConfig(text, 'foyer.yaml', createConfigSchema(new LocalFiles('.')))
const readProjectFile = (name) => readFileSync(new URL(`../../../${name}`, import.meta.url), 'utf8')

test('foyer.schema.json is current (if not, run "npm run schema")', () => {
  expect(JSON.parse(readProjectFile('foyer.schema.json'))).toEqual(createJsonSchema(createConfigSchema))
})

test('foyer.yaml is valid', () => {
  expect(() => parseText(readProjectFile('foyer.yaml'))).not.toThrow()
})

test('an empty list or section is treated as omitted', () => {
  expect(parseText('trustedProxies:\nsessions:\n')).toEqual(parseText(''))
})

test.each([['- # old\n- # older\n- PAY\n- TOOLS'], ['- PAY\n-\n-\n- TOOLS\n-']])(
  'empty list items do not affect the other items: %j',
  (items) => {
    const parseApps = (list) =>
      parseText(
        `apps:\n${list}`
          .replace('PAY', '{ name: Payroll, url: "http://localhost:1/payroll", groups: [finance] }')
          .replace('TOOLS', '{ name: Tools, url: "http://localhost:1" }'),
      ).apps
    expect(parseApps(items)).toEqual(parseApps('- PAY\n- TOOLS'))
  },
)

test.each([
  ['trustedProxies: 127.0.0.1', ':1: trustedProxies: must be a list'],
  ['trustedProxies:\n  - 127.0.0.1\n  - nginx', ':3: trustedProxies.1: must be an IP address'],
  ['trustedProxies: [10.0.0.0/33]', 'must be an IP address'],
  ['trustedProxies: [10.0.1]', 'must be an IP address'],
  ['url: https://login.example.com', ':1: url: is https, so `trustedProxies` is required'],
  ['url: https://login.example.com\ntrustedProxies: []', '`trustedProxies` is required'],
  ['cookieDomain: example.com', ':1: cookieDomain: needs `url`'],
  ['url: https://notexample.com\ncookieDomain: example.com', ':2: cookieDomain: needs `url`'],
  ['url: nonsense\ncookieDomain: example.com', ':1: url: must be a URL'],
  ['sessions:\n  maxDays: 0', ':2: sessions.maxDays: must be from 1 to 365, not 0'],
])('%j is rejected', (text, message) => expect(() => parseText(text)).toThrow(message))
