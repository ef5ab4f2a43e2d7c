import { expect, onTestFinished, test } from 'vitest'
import { findAuditEvents } from '../../../src/server/audit/repository.ts'
import { renderPasswordLinkMail, sendPasswordLink } from '../../../src/server/mail/password-link.ts'
import { createTestPortal } from '../support/harness.ts'
import { startSmtp } from '../support/smtp.ts'

const BRAND = { name: 'Acme', accent: '#3b82f6' }
const MAIL = {
  recipient: { name: 'Ann', email: 'ann@example.com', invited: true },
  url: 'https://login.example.com/new-password#link-token',
  lifetimeHours: 168,
}

async function createMailPortal({ url = 'http://localhost:3000', smtpOptions }) {
  const smtp = await startSmtp(smtpOptions)
  onTestFinished(smtp.stop)
  return { smtp, portal: await createTestPortal({ config: `url: "${url}"\n${smtp.getConfig()}` }) }
}

test.each([
  ['en', 'en', 'within 7 days'],
  ['zh-Hans', 'zh-Hans', '7天内'],
  ['zh', 'zh-Hans', '7天内'],
  ['zh-CN', 'zh-Hans', '7天内'],
  ['tlh', 'en', 'within 7 days'],
  ['../en', 'en', 'within 7 days'],
  [undefined, 'en', 'within 7 days'],
])('renders locale %s as %s', async (locale, expectedLocale, expectedText) => {
  const { text, html } = await renderPasswordLinkMail(BRAND, { ...MAIL, locale })
  expect(text).toContain(expectedText)
  expect(html).toContain(`lang="${expectedLocale}"`)
})

test('treats markup and message syntax in a name as text', async () => {
  const name = '<b>{brand}</b> @:lifetime | $&'
  const { text, html } = await renderPasswordLinkMail(BRAND, {
    ...MAIL,
    recipient: { ...MAIL.recipient, name },
  })
  expect(text).toContain(`Hello ${name},`)
  expect(html).toContain('Hello &lt;b&gt;{brand}&lt;/b&gt; @:lifetime | $&amp;,')
})

test.each([
  ['http://login.example.com', 'login.example.com'],
  ['http://127.0.0.1:3000', '[127.0.0.1]'],
  ['http://[::1]:3000', '[ipv6:::1]'],
])('with url %s, sends EHLO %s', async (url, ehloName) => {
  const { smtp, portal } = await createMailPortal({ url })
  expect(await sendPasswordLink(portal, MAIL)).toBe('sent')
  expect(smtp.mails).toMatchObject([{ ehloName, link: MAIL.url }])
})

test('redacts the token from an SMTP error in the audit log', async () => {
  const onRcptTo = (_recipient, _session, callback) => callback(new Error(`Blocked ${MAIL.url}`))
  const { portal } = await createMailPortal({ smtpOptions: { onRcptTo } })
  expect(await sendPasswordLink(portal, MAIL)).toBe('failed')
  const [{ detail }] = (await findAuditEvents(portal.db, { event: 'mail-failed' })).items
  expect(detail).toContain('Blocked https://login.example.com/new-password#…')
})

test('rejects oauth over an unencrypted connection', async () => {
  const oauth = '{ tokenUrl: "https://id.example.com/token", clientId: foyer }'
  const config = `mail: { host: smtp.example.com, from: a@example.com, security: none, oauth: ${oauth} }`
  await expect(createTestPortal({ config })).rejects.toThrow(/mail\.security.*unencrypted/s)
})
