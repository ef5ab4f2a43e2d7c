// The built server against a real SMTP server with STARTTLS and authentication. Microsoft 365 is a test double.
import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { createHttpClient } from '../server/support/client.ts'
import { ADMIN, createTempDirectory, startPortal } from '../server/support/portal.ts'
import { startSmtp } from '../server/support/smtp.ts'
import { createCertificate } from './support/directory-server.ts'
import { startEntraDouble } from './support/entra-double.ts'
import { waitUntil } from './support/fixtures.ts'

const SMTP_PASSWORD = 'smtp test password'
const PORTAL_URL = 'https://login.example.test'

const directory = createTempDirectory()
afterAll(() => rmSync(directory, { recursive: true }))
const certificatePath = await createCertificate(directory, '127.0.0.1')

/** smtp-server options that require STARTTLS and then a password. */
const STARTTLS_OPTIONS = {
  cert: readFileSync(certificatePath),
  key: readFileSync(join(directory, 'key.pem')),
  disabledCommands: [],
  authOptional: false,
  onAuth: ({ username, password }, _session, callback) =>
    password === SMTP_PASSWORD ? callback(null, { user: username }) : callback(new Error('Invalid password')),
}

async function startMailPortal({ smtpOptions, mailKeys = 'user: foyer', env } = {}) {
  const smtp = await startSmtp({ ...STARTTLS_OPTIONS, ...smtpOptions })
  onTestFinished(smtp.stop)
  const portal = await startPortal({
    config: `url: ${PORTAL_URL}\ntrustedProxies: [127.0.0.1]\n${smtp.getConfig(mailKeys)}`,
    env: { NODE_EXTRA_CA_CERTS: certificatePath, FOYER_MAIL_PASSWORD: SMTP_PASSWORD, ...env },
  })
  onTestFinished(portal.stop)
  const requestReset = (language) =>
    createHttpClient(portal).post('api/links/request', { name: ADMIN.email, language })
  return { smtp, portal, requestReset }
}

async function startMicrosoftPortal(clientSecret) {
  const entra = await startEntraDouble()
  onTestFinished(entra.stop)
  return startMailPortal({
    smtpOptions: {
      authMethods: ['LOGIN', 'XOAUTH2'],
      onAuth: ({ method, username, accessToken }, _session, callback) =>
        method === 'XOAUTH2' && accessToken === entra.accessToken
          ? callback(null, { user: username })
          : callback(new Error('5.7.139 Authentication unsuccessful, basic authentication is disabled')),
    },
    mailKeys: `oauth: { tokenUrl: "${entra.tokenUrl}", clientId: ${entra.client.id} }`,
    env: { FOYER_MAIL_CLIENT_SECRET: clientSecret ?? entra.client.secret },
  })
}

test("sends over STARTTLS with a password, and greets with the portal's host name", async () => {
  const { smtp, portal, requestReset } = await startMailPortal()
  await requestReset()
  await waitUntil(() => smtp.mails).toMatchObject([
    { to: [ADMIN.email], isEncrypted: true, user: 'foyer', ehloName: 'login.example.test' },
  ])
  await portal.command(['check'])
})

test('loads the messages of each locale in the built server', async () => {
  const { smtp, requestReset } = await startMailPortal()
  for (const [index, [locale, expectedText]] of [
    ['zh-Hans', '你好'],
    ['fr', 'Hello'],
  ].entries()) {
    await requestReset(locale)
    await waitUntil(() => smtp.mails[index]?.text).toContain(expectedText)
  }
})

test.each([
  ['the password is wrong', { env: { FOYER_MAIL_PASSWORD: 'wrong' } }, /mail-failed.*Invalid password/],
  ['the certificate is untrusted', { env: { NODE_EXTRA_CA_CERTS: undefined } }, /mail-failed.*self-signed/],
  ['STARTTLS is not offered', { smtpOptions: { disabledCommands: ['STARTTLS'] } }, /mail-failed.*STARTTLS/],
])('sends nothing, and logs the cause, if %s', async (_cause, options, expectedMessage) => {
  const { smtp, portal, requestReset } = await startMailPortal(options)
  await requestReset()
  await waitUntil(() => portal.output).toMatch(expectedMessage)
  expect(portal.output).not.toContain('will be retried')
  expect(smtp.mails).toEqual([])
})

test('retries across a crash after a 4xx reply, and queues during an outage', async () => {
  let connectionCount = 0
  const { smtp, portal, requestReset } = await startMailPortal({
    smtpOptions: {
      onConnect: (_session, callback) =>
        callback(
          connectionCount++ ? undefined : Object.assign(new Error('Try later'), { responseCode: 421 }),
        ),
    },
  })
  await requestReset()
  await waitUntil(() => portal.output).toMatch(/mail-failed.*Try later.*will be retried/)
  await portal.restart('SIGKILL')
  await waitUntil(() => smtp.mails).toHaveLength(1)
  const response = await createHttpClient(portal).post('api/links/owner', { token: smtp.mails[0].token })
  expect(response.status).toBe(200)

  await smtp.stop()
  await requestReset()
  await waitUntil(() => portal.output).toMatch(/mail-failed.*ECONNREFUSED.*will be retried/)
})

test('authenticates to Microsoft 365 with OAuth client credentials', async () => {
  const { smtp, portal, requestReset } = await startMicrosoftPortal()
  await requestReset()
  await waitUntil(() => smtp.mails).toMatchObject([{ isEncrypted: true, user: 'login@example.com' }])
  await portal.command(['check'])
})

test("reports the token endpoint's error for a wrong client secret", async () => {
  const { portal, requestReset } = await startMicrosoftPortal('wrong')
  await requestReset()
  await waitUntil(() => portal.output).toMatch(/mail-failed.*AADSTS7000215/)
  const { stdout, stderr } = await portal.command(['check']).catch((error) => error)
  expect(stdout + stderr).toContain('invalid_client: AADSTS7000215')
})
