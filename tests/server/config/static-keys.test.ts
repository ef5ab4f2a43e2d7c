import { expect, test } from 'vitest'
import { LocalFiles } from '../../../src/config/local-files.ts'
import { parseConfig } from '../../../src/config/parse-config.ts'
import { createStaticSchema } from '../../../src/config/static-schema.ts'
import { createConfigSchema } from '../../../src/server/config/schema.ts'

const [serverSchema, staticSchema] = [createConfigSchema, createStaticSchema].map((createSchema) =>
  createSchema(new LocalFiles('.')),
)

test.each(Object.keys(serverSchema.entries).filter((key) => !(key in staticSchema.entries)))(
  'a static build says why it cannot have %s',
  (key) =>
    expect(() => parseConfig(`${key}: 1`, 'foyer.yaml', staticSchema)).toThrow(
      'because a static site cannot',
    ),
)

test('the server says why it cannot have a backend', () => {
  expect(() => parseConfig('backend: { type: custom }', 'foyer.yaml', serverSchema)).toThrow(
    'is for a static site',
  )
})
