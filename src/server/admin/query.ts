import type { Context } from 'hono'
import * as v from 'valibot'
import { ApiError } from '../http/api-error.ts'
import { fieldSchema } from '../http/body.ts'

/** Text that becomes an SQL parameter unchanged. PostgreSQL rejects NUL. */
export const queryTextSchema = v.pipe(fieldSchema, v.excludes('\0'))

/**
 * Validates the query parameters and path parameters of a request against `schema`.
 * @throws ApiError `bad-request`.
 */
export function readQuery<Schema extends v.GenericSchema>(c: Context, schema: Schema): v.InferOutput<Schema> {
  const result = v.safeParse(schema, { ...c.req.query(), ...c.req.param() })
  if (!result.success) throw new ApiError('bad-request')
  return result.output
}
