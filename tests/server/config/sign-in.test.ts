import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { readConfig } from '../../../src/config/read-config.ts'
import { createConfigSchema } from '../../../src/server/config/schema.ts'
import { createPortalEnv } from '../support/portal.ts'
import { createTestDirectory, createTestPortal } from '../support/harness.ts'

const parseConfig = (yaml) =>
  readConfig(createConfigSchema, createPortalEnv(createTestDirectory({ 'foyer.yaml': yaml }))).config

const PROVIDER = {
  id: 'acme',
  name: 'Acme',
  issuer: 'https://id.example.com',
  clientId: 'foyer',
  allow: 'everyone',
}
const DIRECTORY = { kind: 'ldap', url: 'ldaps://ldap.example.com', bindDn: 'cn=foyer', base: 'dc=example' }
const createSsoYaml = (...changes) =>
  `sso: ${JSON.stringify(changes.map((keys) => ({ ...PROVIDER, ...keys })))}`
const createDirectoryYaml = (keys) => `directory: ${JSON.stringify({ ...DIRECTORY, ...keys })}`

test.each([
  [createSsoYaml({ allow: undefined }), /allow.*required/s],
  [createSsoYaml({ allow: {} }), /must be everyone/],
  [createSsoYaml({ allow: 'anyone' }), /must be everyone/],
  [createSsoYaml({ allow: { domain: ['example.com'] } }), /Did you mean "domains"/],
  [createSsoYaml({ allow: { groups: ['it'] } }), /groupsClaim/],
  [createSsoYaml({ issuer: 'http://id.example.com' }), /https/],
  [createSsoYaml({ clientSecret: 'x' }), /unknown key "clientSecret"/],
  [createSsoYaml({}, {}), /same id/],
  [createDirectoryYaml({ url: 'ldap.example.com' }), /ldaps:\/\/host/],
  [createDirectoryYaml({ filter: '(uid=' }), /LDAP filter/],
  [createDirectoryYaml({ allowedGroups: [] }), /must name a group/],
])('rejects %s with its cause', (yaml, cause) => expect(() => parseConfig(yaml)).toThrow(cause))

test('reduces a discovery URL to its issuer, and exposes only the id and name of a provider to the page', async () => {
  const portal = await createTestPortal({
    config: `${createSsoYaml({ issuer: 'https://id.example.com/.well-known/openid-configuration' })}\n${createDirectoryYaml()}`,
    env: { FOYER_SSO_ACME_SECRET: 'unused', FOYER_DIRECTORY_PASSWORD: 'unused' },
  })
  expect(portal.config.sso[0].issuer).toBe(PROVIDER.issuer)
  const signInMethods = { reset: false, passkeys: false, providers: [{ id: 'acme', name: 'Acme' }] }
  expect(await (await portal.browser().get('login')).text()).toContain(
    `"signIn":${JSON.stringify(signInMethods)}`,
  )
})

/** Adds the keys that a partial example omits: the rest of its provider, or the URL and cookie domain for its apps. */
function completeExample(yaml) {
  if (yaml.startsWith('issuer'))
    return `sso:\n- id: a\n${`name: A\nclientId: a\n${yaml}`.replace(/^/gm, '  ')}`
  if (!yaml.startsWith('apps')) return yaml
  return `url: https://login.example.com\ncookieDomain: example.com\ntrustedProxies: [127.0.0.1]\n${yaml}`
}

test.each(['sign-in', 'directory', 'sso'])('every YAML example in docs/server/%s.md is valid', (page) => {
  const markdown = readFileSync(new URL(`../../../docs/server/${page}.md`, import.meta.url), 'utf8')
  const examples = [...markdown.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => yaml)
  expect(examples.length).toBeGreaterThan(0)
  for (const yaml of examples) parseConfig(completeExample(yaml))
})
