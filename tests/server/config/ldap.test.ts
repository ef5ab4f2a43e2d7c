import { expect, test } from 'vitest'
import { LocalFiles } from '../../../src/config/local-files.ts'
import { parseConfig } from '../../../src/config/parse-config.ts'
import { createConfigSchema } from '../../../src/server/config/schema.ts'

const parseUrls = (url) =>
  parseConfig(
    `directory: { kind: ldap, url: ${JSON.stringify(url)}, bindDn: cn=foyer, base: dc=example }`,
    'foyer.yaml',
    createConfigSchema(new LocalFiles('.')),
  ).directory.url

test('directory.url takes one URL or a list', () => {
  expect(parseUrls('ldaps://dc1')).toEqual(['ldaps://dc1'])
  expect(parseUrls(['ldaps://dc1', 'ldap://dc2', 'ldaps://dc1'])).toEqual(['ldaps://dc1', 'ldap://dc2'])
})

test.each([
  [[], 'must name a server'],
  [['ldaps://dc1', 'dc2'], 'must be ldaps://host'],
  ['ldaps://dc1, ldaps://dc2', 'must be ldaps://host'],
  [636, 'or a list of such URLs'],
  [Array.from({ length: 9 }, (_, index) => `ldaps://dc${index}`), 'more than 8 servers'],
])('directory.url refuses %j', (url, message) => {
  expect(() => parseUrls(url)).toThrow(message)
})
