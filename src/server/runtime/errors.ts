const MAX_CAUSE_DEPTH = 5

/**
 * Returns the message of `error`, followed by those of its `cause` chain, such as
 * `fetch failed: connect ECONNREFUSED 192.0.2.1:443`. A cause that the message already quotes is omitted, and
 * so is one that is not an `Error`, because libraries attach response bodies and claims that way.
 */
export function describeError(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) return String(error)
  // Node tries every IP address of a host, and reports the failures in an AggregateError with no message.
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [error.cause]
  const message = error.message.trim()
  const details = causes
    .filter((cause) => cause instanceof Error && depth < MAX_CAUSE_DEPTH)
    .map((cause) => describeError(cause, depth + 1))
    .filter((description) => !message.includes(description))
    .join('; ')
  return [message, details].filter(Boolean).join(': ') || (getErrorCode(error) ?? error.name)
}

/** Returns the `code` that Node and the database drivers set on their errors, such as `ENOENT`. */
export function getErrorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && error.code != null ? String(error.code) : undefined
}
