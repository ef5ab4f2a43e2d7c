import type { Context, MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import * as v from 'valibot'
import { MAX_IMPORT_BYTES } from '../../shared/portal/admin.ts'
import { ApiError } from './api-error.ts'

const MEGABYTE = 1024 * 1024

function createBodyLimit(maxSize: number): MiddlewareHandler {
  const limitStreamedBody = bodyLimit({
    maxSize,
    onError() {
      throw new ApiError('body-too-large')
    },
  })
  // Node enforces Content-Length, so a body that declares one needs no stream to count its bytes.
  return (c, next) =>
    !c.req.header('transfer-encoding') && Number(c.req.header('content-length')) <= maxSize
      ? next()
      : limitStreamedBody(c, next)
}

const limitDefaultBody = createBodyLimit(MEGABYTE)
/** Fits two backdrops, each with the longest text setting in three-byte characters. */
const limitBackdropsBody = createBodyLimit(2.5 * MEGABYTE)
const limitImportBody = createBodyLimit(MAX_IMPORT_BYTES)

const BODY_LIMIT_BY_PATH = new Map([
  ['/api/admin/look', limitBackdropsBody],
  ['/api/admin/import', limitImportBody],
  ['/api/admin/import/preview', limitImportBody],
])

/** Rejects a request body over its path's limit, by default 1 MB, with `body-too-large`. */
export const limitBody: MiddlewareHandler = (c, next) =>
  (BODY_LIMIT_BY_PATH.get(c.req.path) ?? limitDefaultBody)(c, next)

/** A string field of a request, with a length limit far above real use. */
export const fieldSchema = v.pipe(v.string(), v.maxLength(4096))

/**
 * Parses the request body as JSON, and validates it against `schema`.
 *
 * @throws {ApiError} `bad-request` if either step fails.
 */
export async function readBody<Schema extends v.GenericSchema>(
  c: Context,
  schema: Schema,
): Promise<v.InferOutput<Schema>> {
  const result = v.safeParse(schema, await c.req.json().catch(() => undefined), { abortEarly: true })
  if (!result.success) throw new ApiError('bad-request')
  return result.output
}
