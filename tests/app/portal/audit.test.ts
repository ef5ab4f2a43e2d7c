import * as fc from 'fast-check'
import { beforeAll, expect, test } from 'vitest'
import { loadMessages, te } from '@/app/i18n/index.ts'
import { describeDetail } from '@/app/portal/admin/audit/describe-detail.ts'
import { toMessageKey } from '@/app/portal/format.ts'
import { AUDIT_EVENTS } from '@/shared/portal/audit.ts'

beforeAll(() => loadMessages('audit'))

test('has a message for every audit event', () => {
  expect(AUDIT_EVENTS.filter((event) => !te(`audit.events.${toMessageKey(event)}`))).toEqual([])
})

test.for([
  ['sign-in', 'recovery-code', 'Recovery code'],
  ['sign-in-failed', 'password: account-expired', 'Password · Account expired'],
  ['sign-in-failed', 'password: password-change-required (expired)', 'Password · Password expired'],
  [
    'sign-in-failed',
    'sso:removed: not-allowed (a@example.com, no group)',
    'sso:removed · Not allowed to sign in (a@example.com, no group)',
  ],
  ['sign-in-failed', 'password: future-cause', 'Password · future-cause'],
  [
    'sign-in-failed',
    'sso:corp (a@example.com, domain): not-allowed',
    'sso:corp (a@example.com, domain): not-allowed',
  ],
  ['sessions-ended', '2', '2 sessions'],
  ['sessions-ended', 'directory-disabled', 'Disabled in the directory'],
  ['users-imported', 'created=3 updated=1', '3 new, 1 changed'],
  ['user-created', 'import', 'By an import'],
  ['groups-changed', 'password', 'password'],
])('describes %s with detail "%s"', ([event, detail, expected]) => {
  expect(describeDetail({ event, detail })).toBe(expected)
})

test('returns a string for any detail, including names of Object properties', async () => {
  const details = fc.oneof(
    fc.string({ minLength: 1 }),
    fc.constantFrom('constructor', 'to-string', 'a: value-of'),
  )
  await fc.assert(
    fc.property(fc.constantFrom(...AUDIT_EVENTS), details, (event, detail) => {
      expect(describeDetail({ event, detail })).toMatch(/./s)
    }),
    { seed: 1 },
  )
})
