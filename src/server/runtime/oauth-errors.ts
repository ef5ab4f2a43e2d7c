import { describeError } from './errors.ts'

const MAX_DESCRIPTION_LENGTH = 400

/** The fields of oauth4webapi's errors. Its classes are not imported, so that it is loaded only when configured. */
interface OAuthErrorFields {
  message?: string
  error?: string
  error_description?: string
  response?: Response
  cause?: unknown
}

/**
 * Describes a failed OAuth request for the log: the server's `error` and `error_description`, else the HTTP status,
 * else the cause chain. The rest of an error's `cause` is omitted, because it can contain tokens.
 */
export function describeOAuthError(error: unknown): string {
  const { message, cause, response, ...fields } = error as OAuthErrorFields
  // A WWW-Authenticate challenge carries the same fields as an error response body.
  const { error: code, error_description: description }: OAuthErrorFields = Array.isArray(cause)
    ? (cause[0]?.parameters ?? {})
    : fields
  if (code) return (description ? `${code}: ${description}` : code).slice(0, MAX_DESCRIPTION_LENGTH)
  const status = (cause instanceof Response ? cause : response)?.status
  if (status) return status === 200 ? `HTTP 200, but ${message}` : `HTTP ${status}`
  return cause === undefined || cause instanceof Error ? describeError(error) : String(message)
}
