// `npm run schema` writes foyer.schema.json, with the server's keys unless the server has been removed.
import { existsSync, writeFileSync } from 'node:fs'
import { createJsonSchema } from '../src/config/json-schema.ts'
import { createStaticSchema } from '../src/config/static-schema.ts'

const serverSchemaUrl = new URL('../src/server/config/schema.ts', import.meta.url)
const createSchema = existsSync(serverSchemaUrl)
  ? (await import(serverSchemaUrl.href)).createConfigSchema
  : createStaticSchema

writeFileSync(
  new URL('../foyer.schema.json', import.meta.url),
  `${JSON.stringify(createJsonSchema(createSchema), null, 2)}\n`,
)
