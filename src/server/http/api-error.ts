import type { Context } from 'hono'
import { routePath } from 'hono/route'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import type { ApiFailureCode } from '../../shared/portal/api.ts'
import type { Failure } from '../../shared/sign-in.ts'
import { log } from '../runtime/log.ts'

/** A code that is not listed has status 400. */
const STATUS_BY_CODE: Partial<Record<ApiFailureCode, ContentfulStatusCode>> = {
  'wrong-credentials': 401,
  'signed-out': 401,
  'step-expired': 401,
  'wrong-origin': 403,
  forbidden: 403,
  'not-allowed': 403,
  'stale-session': 403,
  'second-factor-required': 403,
  'account-disabled': 403,
  'account-expired': 403,
  'account-locked': 403,
  'password-change-required': 403,
  'password-expired': 403,
  'not-found': 404,
  'no-such-user': 404,
  'account-exists': 409,
  'already-enrolled': 409,
  'import-conflict': 409,
  'import-running': 409,
  'last-admin': 409,
  'name-taken': 409,
  'session-changed': 409,
  'stale-version': 409,
  'too-many-passkeys': 409,
  'too-many-tokens': 409,
  'link-expired': 410,
  'body-too-large': 413,
  throttled: 429,
  'server-error': 500,
  'directory-unavailable': 503,
  'provider-unavailable': 503,
  'server-busy': 503,
}

export interface ApiErrorDetails {
  /** Overrides the default HTTP status of the code. */
  status?: ContentfulStatusCode
  /** The value of the `Retry-After` header, in seconds. */
  retryAfter?: number
  /** The specific cause, for the audit log. It is never sent to the client. */
  reason?: string
  /** The email or username of the affected account, for the audit log. It is never sent to the client. */
  subject?: string
  /** For `throttled`: the limit's first rejection in its window. Only that one is written to the audit log. */
  isFirstRejection?: boolean
}

/** An expected failure. Thrown anywhere below a route, it becomes a JSON `Failure` response. */
export class ApiError extends Error {
  readonly code: ApiFailureCode
  readonly details: ApiErrorDetails

  constructor(code: ApiFailureCode, details: ApiErrorDetails = {}) {
    super(code)
    this.code = code
    this.details = details
  }
}

/** Hono error handler. Any error other than an `ApiError` is logged and reported as `server-error`. */
export function handleError(error: Error, c: Context): Response {
  if (!(error instanceof ApiError)) {
    // Log the route pattern, because the URL may contain a token.
    log.error('request-failed', { method: c.req.method, route: routePath(c), error })
    return handleError(new ApiError('server-error'), c)
  }
  const { code } = error
  const { status = STATUS_BY_CODE[code] ?? 400, retryAfter } = error.details
  if (retryAfter) c.header('Retry-After', String(retryAfter))
  return c.json({ kind: 'failure', code, retryAfter } satisfies Failure<ApiFailureCode>, status)
}
