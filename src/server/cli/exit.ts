import { ConfigError } from '../../config/config-error.ts'
import { describeError, getErrorCode } from '../runtime/errors.ts'
import { redactUrlPasswords } from '../runtime/log.ts'

/** Usage errors, and errors of the file system or of SQLite. A stack trace adds nothing to these. */
const OPERATIONAL_ERROR_CODE = /^(ERR_PARSE_ARGS|ERR_SQLITE_|EACCES|EROFS|ENOSPC|EDQUOT|ENOENT|ENOTDIR)/

/** Prints `error` and its causes, with a stack trace if it is unexpected, and exits with status 1. */
export function exitWithError(error: Error): never {
  const isOperational = error instanceof ConfigError || OPERATIONAL_ERROR_CODE.test(getErrorCode(error) ?? '')
  const stackFrames = isOperational ? [] : (error.stack?.match(/^ +at .*/gm) ?? [])
  // The error object is never printed, because a driver's error carries the rejected row.
  console.error(redactUrlPasswords([describeError(error), ...stackFrames].join('\n')))
  process.exit(1)
}
