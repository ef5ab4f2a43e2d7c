import { InvalidCredentialsError } from 'ldapts'
import { expect, test, vi } from 'vitest'
import { submitGuess } from '../../../../src/server/auth/ldap/guess.ts'
import { createTestPortal } from '../../support/harness.ts'

const loseResponse = () => Promise.reject(new Error('Connection closed'))
const rejectPassword = () => Promise.reject(new InvalidCredentialsError())

/** Submits one guess to a first server, and returns a function that submits it to a second one. */
async function submitToFirstServer(bind, { kind = 'ldap', threshold = 10 } = {}) {
  const portal = await createTestPortal()
  const guess = { password: 'guess' }
  const policy = { threshold, windowMs: 60_000 }
  const submit = (bind, failureCount) =>
    submitGuess(portal, { config: { kind }, bind }, 'cn=ann', { key: 'ann', policy, failureCount }, guess)
  await submit(bind, 0).catch(() => {})
  const listCounts = async () =>
    (await portal.db.selectFrom('throttle').select('failures').execute()).map(({ failures }) => failures)
  return { submit, listCounts }
}

test.each([
  ['the first server rejected it', rejectPassword, 0, 0],
  ['the response was lost, and the entry shows the failure', loseResponse, 1, 0],
  ['the response was lost, and the entry shows no failure', loseResponse, 0, 1],
])('a wrong password counts once if %s', async (_case, firstBind, failureCount, expectedBindCount) => {
  const { submit, listCounts } = await submitToFirstServer(firstBind)
  const secondBind = vi.fn(rejectPassword)
  expect(await submit(secondBind, failureCount)).toEqual({ isPasswordCorrect: false })
  expect(secondBind).toHaveBeenCalledTimes(expectedBindCount)
  expect(await listCounts()).toEqual([1])
})

test('on Active Directory, a bind with no response is repeated only without a lockout policy', async () => {
  const secondBind = vi.fn(async () => {})
  const withLockout = await submitToFirstServer(loseResponse, { kind: 'active-directory' })
  await expect(withLockout.submit(secondBind, 0)).rejects.toThrow('not repeated')
  expect(secondBind).not.toHaveBeenCalled()

  const withoutLockout = await submitToFirstServer(loseResponse, {
    kind: 'active-directory',
    threshold: Infinity,
  })
  expect(await withoutLockout.submit(secondBind, 0)).toMatchObject({ isPasswordCorrect: true })
})
