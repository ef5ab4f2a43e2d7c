import { expect, test } from 'vitest'
import { readConfig } from '../../../src/config/read-config.ts'
import { createConfigSchema } from '../../../src/server/config/schema.ts'
import { createTestDirectory } from '../support/harness.ts'
import { createPortalEnv } from '../support/portal.ts'

const parseConfig = (yaml) =>
  readConfig(createConfigSchema, createPortalEnv(createTestDirectory({ 'foyer.yaml': yaml }))).config

const parseCookieDomain = (domain) =>
  parseConfig(`url: http://login.${domain}\ncookieDomain: ${domain}`).cookieDomain

test.each(['co.uk', 'com.cn', 'duckdns.org', 'github.io'])(
  'rejects the public suffix %s as cookieDomain',
  (domain) => expect(() => parseCookieDomain(domain)).toThrow(/cookieDomain.*public suffix/s),
)

test.each(['example.co.uk', 'acme.duckdns.org', 'corp.internal', 'foyer.localhost', 'corp.example.com'])(
  'accepts %s as cookieDomain',
  (domain) => expect(parseCookieDomain(domain)).toBe(domain),
)
