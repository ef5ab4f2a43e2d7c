import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createPlaceholderEmails, syncExternalUser } from '../../../src/server/auth/external-user.ts'
import { ANN, createTestPortal } from '../support/harness.ts'

const createDirectoryUser = (subject, username, email) => ({
  source: 'directory',
  subject,
  name: 'Name',
  username,
  email,
  fallbackEmails: createPlaceholderEmails(username, subject),
})

test('each directory entry keeps one account, whatever emails and usernames the entries claim', async () => {
  const portal = await createTestPortal()
  const claims = fc.tuple(
    fc.constantFrom('1', '2', '3', '4', '5'),
    fc.constantFrom('ann', 'bob', 'with space'),
    fc.constantFrom('a@example.com', 'b@example.com', 'ann@directory.invalid', 'n/a'),
  )
  const users = new Map()
  const property = fc.asyncProperty(claims, async ([subject, username, email]) => {
    const user = await syncExternalUser(portal, createDirectoryUser(subject, username, email))
    expect(user.id).toBe(users.get(subject)?.id ?? user.id)
    users.set(subject, user)
    const identifiers = [...users.values()]
      .flatMap(({ id, email, username }) => [id, email, username ?? []])
      .flat()
    expect(new Set(identifiers).size).toBe(identifiers.length)
  })
  await fc.assert(property, { seed: 1 })
})

test('concurrent first sign-ins create one account per subject', async () => {
  const portal = await createTestPortal()
  const users = await Promise.all(
    ['1', '1', '2', '2'].map((subject) =>
      syncExternalUser(portal, createDirectoryUser(subject, 'ann', ANN.email)),
    ),
  )
  expect(new Set(users.map(({ id }) => id)).size).toBe(2)
})

test('refuses a new user whose email belongs to another source, or who has no fallback', async () => {
  const portal = await createTestPortal()
  await portal.addUser()
  const ssoUser = { source: 'sso:acme', subject: '1', name: 'Olga', email: 'olga@example.com' }
  await syncExternalUser(portal, ssoUser)
  for (const external of [createDirectoryUser('1', 'ann', ANN.email), { ...ssoUser, subject: '2' }])
    await expect(syncExternalUser(portal, external)).rejects.toThrow('account-exists')
})

test('shortens and cleans a display name instead of refusing the user', async () => {
  const portal = await createTestPortal()
  const external = { ...createDirectoryUser('1', 'ann', ANN.email), name: `Ann\n${'李'.repeat(200)}` }
  expect((await syncExternalUser(portal, external)).name).toBe(`Ann ${'李'.repeat(96)}`)
})
