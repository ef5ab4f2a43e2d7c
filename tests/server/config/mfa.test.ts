import { expect, test } from 'vitest'
import { readConfig } from '../../../src/config/read-config.ts'
import { createConfigSchema } from '../../../src/server/config/schema.ts'
import { createTestDirectory } from '../support/harness.ts'
import { createPortalEnv } from '../support/portal.ts'

function parseRequired(value) {
  const directory = createTestDirectory({ 'foyer.yaml': `secondFactor:\n  required: ${value}` })
  return readConfig(createConfigSchema, createPortalEnv(directory)).config.secondFactor.required
}

test.each([
  ['everyone', 'everyone'],
  ['[everyone]', 'everyone'],
  ['[it, EVERYONE]', 'everyone'],
  ['[finance,\u00a0it]', ['finance', 'it']],
  ['["CN=Finance,DC=corp"]', ['CN=Finance,DC=corp']],
])('reads required: %s as %j', (value, expected) => expect(parseRequired(value)).toEqual(expected))

test.each([
  ['true', /everyone, or a list/],
  ['finance', /everyone, or a list/],
  ['\n    - finance, it', /single item/],
  ['["*"]', /wildcards/],
])('rejects required: %j with its cause', (value, cause) => expect(() => parseRequired(value)).toThrow(cause))
