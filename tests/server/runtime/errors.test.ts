import { expect, test } from 'vitest'
import { describeError } from '../../../src/server/runtime/errors.ts'

const createError = (message, cause) => new Error(message, { cause })

test.each([
  [
    createError('fetch failed', createError('connect failed', new Error('reset'))),
    'fetch failed: connect failed: reset',
  ],
  [
    createError('fetch failed', new AggregateError([new Error('v6'), new Error('v4')])),
    'fetch failed: v6; v4',
  ],
  [createError('bind failed: timeout', new Error('timeout')), 'bind failed: timeout'],
  [createError('invalid response', { access_token: 'hunter2' }), 'invalid response'],
  [Object.assign(new Error(), { code: 'ECONNREFUSED' }), 'ECONNREFUSED'],
])('describes an error by its cause chain: %#', (error, expected) =>
  expect(describeError(error)).toBe(expected),
)

test('a cyclic cause chain terminates', () => {
  const error = new Error('loop')
  error.cause = error
  expect(describeError(error)).toBe('loop')
})
