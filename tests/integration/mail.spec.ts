import { expect, expectAccessible, getNameField, signIn, skipBackdrop, test } from '../support/browser.ts'
import { signInAsAdmin } from '../server/support/client.ts'
import { ADMIN } from '../server/support/portal.ts'
import { startSilentSmtp, startSmtp } from '../server/support/smtp.ts'

const NEW_PASSWORD = 'nine otters under the bridge'
const getHeading = (page, name) => page.getByRole('heading', { name })
const clickButton = (page, name) => page.getByRole('button', { name, exact: true }).click()

let smtp
test.beforeEach(({ context }) => skipBackdrop(context))
test.afterEach(() => smtp.stop())

async function inviteUser(page, portal, locale = 'en') {
  await page.goto(`${portal.url}/admin?tab=users`)
  await signIn(page)
  await clickButton(page, 'Invite')
  await page.getByLabel('Name', { exact: true }).fill('张三')
  await page.getByLabel('E-mail', { exact: true }).fill('zhang@example.com')
  await page.getByLabel('Language of the mail').selectOption(locale)
  await clickButton(page, 'Send the invitation')
}

async function requestReset(page, portal) {
  await page.goto(`${portal.url}/login`)
  await page.getByRole('link', { name: 'Forgot password?' }).click()
  await expect(getHeading(page, 'Forgot your password?')).toBeVisible()
  await getNameField(page).fill(ADMIN.email)
  await clickButton(page, 'Send the link')
}

async function submitNewPassword(page, password) {
  await page.getByLabel('New password', { exact: true }).fill(password)
  await clickButton(page, 'Save password')
}

test('sends an invitation in Chinese, whose link survives a mail scanner and works once', async ({
  page,
  context,
  start,
}) => {
  smtp = await startSmtp()
  const portal = await start({ config: smtp.getConfig() })
  await inviteUser(page, portal, 'zh-Hans')
  await expect(page.getByText('The mail is sent.')).toBeVisible()
  const [{ to, text, link }] = smtp.mails
  expect([to, text]).toEqual([['zhang@example.com'], expect.stringContaining('张三，你好')])
  await context.clearCookies()

  const scannerPage = await context.newPage()
  await scannerPage.goto(link)
  await expect(getHeading(scannerPage, 'Welcome')).toBeVisible()

  await page.goto(link)
  await submitNewPassword(page, 'too short')
  await expect(page.getByRole('alert')).toContainText('at least 15')
  await expectAccessible(page)
  await submitNewPassword(page, NEW_PASSWORD)
  await page.getByRole('link', { name: 'Sign in' }).click()
  await signIn(page, { email: 'zhang@example.com', password: NEW_PASSWORD })
  await expect(page).toHaveURL(`${portal.url}/apps`)

  await submitNewPassword(scannerPage, 'a second use of the same link')
  await expect(scannerPage.getByText('expired or has already been used')).toBeVisible()
  await expectAccessible(scannerPage)
})

test('revokes the sessions and the old password on a reset by mail, and rate-limits requests', async ({
  page,
  start,
}) => {
  smtp = await startSmtp()
  const portal = await start({ config: smtp.getConfig() })
  const otherClient = await signInAsAdmin(portal)
  await requestReset(page, portal)
  await expect(getHeading(page, 'Check your mail')).toBeFocused()
  await expect.poll(() => smtp.mails).toHaveLength(1)

  await page.goto(smtp.mails[0].link)
  await submitNewPassword(page, NEW_PASSWORD)
  await page.getByRole('link', { name: 'Sign in' }).click()
  expect(await otherClient.user()).toBeNull()
  await signIn(page)
  await expect(page.getByText('do not match')).toBeVisible()

  for (let index = 0; index < 2; index++) await otherClient.post('api/links/request', { name: ADMIN.email })
  await requestReset(page, portal)
  await expect(page.getByRole('alert')).toContainText('Too many attempts')
  await expectAccessible(page)
  expect(portal.output).not.toContain(smtp.mails[0].token)
})

test('responds while the SMTP server hangs, and shows the admin a valid link', async ({ page, start }) => {
  smtp = await startSilentSmtp()
  const portal = await start({ config: smtp.getConfig() })
  await requestReset(page, portal)
  await expect(getHeading(page, 'Check your mail')).toBeVisible()
  await inviteUser(page, portal)
  await expect(page.getByText('has not answered yet')).toBeVisible()
  expect(smtp.sockets).toHaveLength(2)
  await page.goto(await page.getByLabel('One-time link').inputValue())
  await submitNewPassword(page, NEW_PASSWORD)
  await expect(getHeading(page, 'Your password is set')).toBeVisible()
})

test('reports a rejected message, and audits the SMTP error', async ({ page, start }) => {
  smtp = await startSmtp({
    onRcptTo: (_recipient, _session, callback) => callback(new Error('No such mailbox')),
  })
  await inviteUser(page, await start({ config: smtp.getConfig() }))
  await expect(page.getByText('could not be sent')).toBeVisible()
  await clickButton(page, 'Close')
  await page.getByRole('link', { name: 'Audit log' }).click()
  await expect(page.getByText('No such mailbox')).toBeVisible()
})
