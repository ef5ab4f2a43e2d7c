import { describeError, getErrorCode } from './errors.ts'

const LEVELS = ['info', 'warn', 'error'] as const

/** Redaction is a fallback: callers must not pass secrets to the log. */
const SECRET_FIELD_NAME = /password|secret|token|cookie|authorization/i
const URL_PASSWORD = /(:\/\/[^\s/:@]{0,200}:)[^\s/]{1,500}@/g

/** Replaces the password of every URL in `text` with `[hidden]`. */
export const redactUrlPasswords = (text: string) => text.replace(URL_PASSWORD, '$1[hidden]@')

function serializeField(name: string, value: unknown) {
  if (SECRET_FIELD_NAME.test(name)) return '[hidden]'
  if (typeof value === 'string') return redactUrlPasswords(value)
  if (!(value instanceof Error)) return value
  // Other properties are omitted: a driver's error carries the rejected row, or its whole connection.
  return { message: describeError(value), code: getErrorCode(value), stack: value.stack }
}

function createLogMethod(level: (typeof LEVELS)[number]) {
  return (event: string, fields: Record<string, unknown> = {}) => {
    if (LEVELS.indexOf(level) < LEVELS.findIndex((name) => name === process.env.FOYER_LOG)) return
    const line = JSON.stringify({ time: new Date(), level, event, ...fields }, serializeField)
    if (level === 'info') console.log(line)
    else console.error(line)
  }
}

/**
 * Writes one line of JSON per event. `FOYER_LOG` sets the minimum level. An `Error` field is logged with the
 * messages of its `cause` chain.
 *
 * @example log.error('mail-failed', { error })
 */
export const log = {
  info: createLogMethod('info'),
  warn: createLogMethod('warn'),
  error: createLogMethod('error'),
}
