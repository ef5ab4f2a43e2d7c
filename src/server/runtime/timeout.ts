/** Thrown by `runWithTimeout`. */
export class TimeoutError extends Error {
  override name = 'TimeoutError'
}

/**
 * Applies one deadline to a whole network exchange, for libraries that time out only parts of one.
 * It does not cancel `promise`: the caller closes the connection.
 *
 * @param operation The subject of the error message, such as `LDAP bind to ldaps://dc1`.
 * @throws {TimeoutError} If `promise` is still pending after `timeoutSeconds`.
 */
export function runWithTimeout<Result>(
  timeoutSeconds: number,
  promise: Promise<Result>,
  operation = 'The request',
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new TimeoutError(`${operation} timed out after ${timeoutSeconds} s.`)),
      timeoutSeconds * 1000,
    )
    promise.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}
