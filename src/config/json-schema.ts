import { toJsonSchema } from '@valibot/to-json-schema'
import type * as v from 'valibot'
import { LocalFiles } from './local-files.ts'

/** Converts a config schema to JSON Schema for editors. Checks that it cannot express, such as file existence, are omitted. */
export const createJsonSchema = (createSchema: (files: LocalFiles) => v.GenericSchema) =>
  toJsonSchema(createSchema(new LocalFiles('.')), { typeMode: 'input', errorMode: 'ignore' })
