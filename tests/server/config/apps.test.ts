import { expect, test } from 'vitest'
import { LocalFiles } from '../../../src/config/local-files.ts'
import { parseConfig } from '../../../src/config/parse-config.ts'
import { createConfigSchema } from '../../../src/server/config/schema.ts'

const PORTAL = 'url: https://login.example.com\ncookieDomain: example.com\n'

const parseText = (text) => parseConfig(text, 'foyer.yaml', createConfigSchema(new LocalFiles('.')))

function parseSecondApp(keys) {
  const firstApp = '{ name: First, url: "https://a.example.com/docs" }'
  return parseText(
    `${PORTAL}apps:\n  - ${firstApp}\n  - { name: Second, ${keys} }\ntrustedProxies: [127.0.0.1]`,
  ).apps[1]
}

test.each([
  ['url: wiki.example.com', /url: must be a URL such as/],
  ['url: "https://*.example.com"', /url: .*no wildcard/],
  ['url: "https://wiki.example.com/?a=1"', /url: .*query/],
  ['url: "https://wiki.example.com/a%2Fb"', /url: has a path that servers read in different ways/],
  ['url: "https://wiki.example.com", groups: []', /groups: is empty/],
  ['url: "https://wiki.example.com", groups: ', /groups: has no value/],
  ['url: "https://wiki.example.com", groups: it', /groups: must be a list/],
  ['url: "https://wiki.example.com", groups: [everyone]', /groups.0: is read as a group name/],
  ['url: "https://wiki.example.com", group: [it]', /Did you mean "groups"/],
  ['url: "http://wiki.example.com"', /^foyer.yaml:5: apps.1.url: must start with https/],
  ['url: "https://b.example.com", publicPaths: [hooks]', /publicPaths.0: must be a path/],
  ['url: "https://b.example.com", publicPaths: ["/hooks/*"]', /publicPaths.0: .*no wildcard/],
  ['url: "https://b.example.com", publicPaths: [/hooks/../x]', /publicPaths.0: is a path that servers read/],
  ['url: "https://b.example.com/git", publicPaths: [/hooks]', /publicPaths: has .hooks., which is outside/],
  ['url: "https://b.example.com", headerEncoding: utf8', /Did you mean "utf-8"/],
  ['url: "https://A.example.com:443/Docs/"', /^foyer.yaml:5: apps.1.url: is already the URL of "First"/],
  ['url: "https://login.example.com"', /is already the URL of the portal/],
])('an app with %s is rejected with the cause', (keys, message) => {
  expect(() => parseSecondApp(keys)).toThrow(message)
})

test("an app's groups accept a DN, and ignore pasted spaces", () => {
  const { groups } = parseSecondApp(
    'url: "https://b.example.com", groups: ["CN=Pay,DC=corp", "\u00a0it\u200b"]',
  )
  expect(groups).toEqual(['CN=Pay,DC=corp', 'it'])
})

test('an app may be on any domain, with or without cookieDomain', () => {
  expect(parseText('apps: [{ name: A, url: "https://a.example.com" }]').apps).toHaveLength(1)
  expect(parseSecondApp('url: "https://wiki.example.org"').name).toBe('Second')
})
