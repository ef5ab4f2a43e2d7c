import { expect, onTestFinished, test } from 'vitest'
import { findAuditEvents } from '../../../src/server/audit/repository.ts'
import { getLinkOwner, issueLink, revokeLinks } from '../../../src/server/auth/links/links.ts'
import { retryQueuedMail, sendPasswordLink } from '../../../src/server/mail/password-link.ts'
import { countQueuedMail } from '../../../src/server/mail/queue.ts'
import { createTestPortal } from '../support/harness.ts'
import { startSmtp } from '../support/smtp.ts'

/** Sends a link to a server that replies to RCPT with `server.responseCode`, or accepts it if that is undefined. */
async function sendRejectedLink(responseCode = 451) {
  const server = { responseCode }
  const smtp = await startSmtp({
    onRcptTo: (_recipient, _session, callback) =>
      callback(server.responseCode && Object.assign(new Error('Not now'), server)),
  })
  onTestFinished(smtp.stop)
  const portal = await createTestPortal({ config: smtp.getConfig() })
  const user = await portal.addUser()
  const link = await issueLink(portal, user, 1)
  const status = await sendPasswordLink(portal, { ...link, recipient: { ...user, invited: false } })
  const updateLink = (values) => portal.db.updateTable('link').set(values).execute()
  const makeDue = () =>
    portal.db
      .updateTable('link')
      .set({ mailDueAt: new Date(0) })
      .where('mail', 'is not', null)
      .execute()
  const listFailures = async () =>
    (await findAuditEvents(portal.db, { event: 'mail-failed' })).items.map(({ detail }) => detail)
  return { server, smtp, portal, user, link, status, updateLink, makeDue, listFailures }
}

test('retries after a 4xx reply, and of two instances only one sends', async () => {
  const { server, smtp, portal, user, link, status, makeDue } = await sendRejectedLink()
  expect(status).toBe('pending')
  server.responseCode = undefined
  await retryQueuedMail(portal)
  expect(smtp.mails).toEqual([])

  await makeDue()
  const otherInstance = await createTestPortal({ baseDirectory: portal.baseDirectory })
  await Promise.all([portal, otherInstance].map((instance) => retryQueuedMail(instance)))
  expect(smtp.mails).toMatchObject([{ link: link.url }])
  expect(await countQueuedMail(portal.db)).toBe(0)
  expect(await getLinkOwner(portal, smtp.mails[0].token)).toMatchObject({ id: user.id })
})

test('stores neither the token nor the recipient in the clear', async () => {
  const { portal, user, link } = await sendRejectedLink()
  const row = await portal.db.selectFrom('link').selectAll().executeTakeFirstOrThrow()
  const storedText = JSON.stringify(row) + Buffer.from(row.mail, 'hex').toString('latin1')
  expect(storedText).not.toContain(new URL(link.url).hash.slice(1))
  expect(storedText).not.toContain(user.email)
})

test('does not retry after a 5xx reply', async () => {
  const { portal, status } = await sendRejectedLink(550)
  expect(status).toBe('failed')
  expect(await countQueuedMail(portal.db)).toBe(0)
})

test.each([
  ['the link is revoked', ({ portal, user }) => revokeLinks(portal.db, user.id)],
  ['the link has expired', ({ updateLink }) => updateLink({ expiresAt: new Date(0) })],
  ['the user is disabled', ({ portal }) => portal.db.updateTable('user').set({ disabled: true }).execute()],
  [
    'the email address has changed',
    ({ portal }) => portal.db.updateTable('user').set({ email: 'other@example.com' }).execute(),
  ],
])('sends nothing once %s', async (_change, applyChange) => {
  const fixture = await sendRejectedLink()
  await applyChange(fixture)
  fixture.server.responseCode = undefined
  await fixture.makeDue()
  await retryQueuedMail(fixture.portal)
  expect(fixture.smtp.mails).toEqual([])
  expect(await countQueuedMail(fixture.portal.db)).toBe(0)
})

test('gives up before the link expires, and audits only the first and the final failure', async () => {
  const { portal, updateLink, makeDue, listFailures } = await sendRejectedLink()
  await makeDue()
  await retryQueuedMail(portal)
  expect(await countQueuedMail(portal.db)).toBe(1)

  await updateLink({ expiresAt: new Date(Date.now() + 30_000), mailDueAt: new Date(0) })
  await retryQueuedMail(portal)
  expect(await countQueuedMail(portal.db)).toBe(0)
  expect(await listFailures()).toEqual([
    expect.stringMatching(/Not now$/),
    expect.stringMatching(/Not now \(will be retried\)$/),
  ])
})
