// The pages of the gate. The app is a mock: tests/integration covers real apps behind real proxies.
import { ageSessions } from '../../server/support/age-sessions.ts'
import { readJson, signInAsAdmin } from '../../server/support/client.ts'
import { ADMIN } from '../../server/support/portal.ts'
import { addAuthenticator } from '../../server/support/virtual-authenticator.ts'
import {
  expect,
  expectAccessible,
  getPasswordField,
  getSignInButton,
  signIn,
  skipBackdrop,
  test,
} from '../../support/browser.ts'
import { getButton, submitCode } from './support.ts'

const config = `
passkeys: true
apps:
  - { name: Wiki, url: "http://localhost:8081", accessTokens: true }
  - { name: Git, url: "http://localhost:8082", accessTokens: true }
  - { name: Vault, url: "http://localhost:8083", secondFactor: true, accessTokens: true }
  - { name: Payroll, url: "http://localhost:8084", groups: [finance] }`

const buildPageUrl = (portal, pageName, next) => `${portal.url}/${pageName}?${new URLSearchParams({ next })}`

test.beforeEach(async ({ page, context }) => {
  await skipBackdrop(context)
  await page.route(/^http:\/\/localhost:808\d\//, (route) => route.fulfill({ body: 'App' }))
})

test('"Not permitted" continues to the deep link after access is granted', async ({ page, start }) => {
  const portal = await start({ config })
  const deepLink = 'http://localhost:8084/slips?year=2026&a=%26'
  await page.goto(`${portal.url}/apps`)
  await signIn(page)
  await expect(page.getByRole('heading', { name: /^Hello/ })).toBeVisible()
  await page.goto(`${buildPageUrl(portal, 'not-permitted', deepLink)}#march`)
  await expect(page.getByText('no access to Payroll')).toBeVisible()

  const admin = await signInAsAdmin(portal)
  const { id, groups, version } = await readJson(admin.get(`api/admin/users/${(await admin.user()).id}`))
  await admin.post(`api/admin/users/${id}/groups`, { groups: [...groups, 'finance'], version })
  await page.reload()
  await expect(page).toHaveURL(`${deepLink}#march`)
})

test('step-up enrolls an authenticator app in an old session, and opens the deep link', async ({
  page,
  start,
}) => {
  const portal = await start({ config })
  const deepLink = 'http://localhost:8083/secrets?a=1&b=2'
  await page.goto(buildPageUrl(portal, 'step-up', deepLink))
  await signIn(page)
  await expect(page.getByText('Vault needs more than a password')).toBeVisible()
  await expectAccessible(page)
  ageSessions(portal)
  await getButton(page, 'Set up an authenticator app').click()
  await getPasswordField(page).fill(ADMIN.password)
  await getSignInButton(page).click()
  await submitCode(page)
  await getButton(page, 'I have saved them').click()
  await expect(page).toHaveURL(deepLink)

  await page.goto(buildPageUrl(portal, 'step-up', deepLink))
  await expect(page).toHaveURL(deepLink)
  await page.goto(buildPageUrl(portal, 'step-up', 'http://localhost:8084/'))
  await expect(page.getByText('no access to Payroll')).toBeVisible()
})

test('creates, shows once and revokes an access token, and steps up with a passkey', async ({
  page,
  start,
}) => {
  const portal = await start({ config })
  const dialog = page.getByRole('dialog')
  async function submitNewToken(name, appName) {
    await getButton(page, 'New token').click()
    await dialog.getByLabel('Name').fill(name)
    await dialog.getByLabel('App').selectOption({ label: appName })
    await dialog.getByLabel('Expires after').selectOption({ label: '7 days' })
    await getButton(dialog, 'Create token').click()
  }
  async function getGateStatus(appUrl, token) {
    const headers = { 'x-original-url': appUrl, authorization: `Bearer ${token}` }
    return (await fetch(`${portal.url}/gate/auth-request`, { headers })).status
  }
  await addAuthenticator(page)
  await page.goto(`${portal.url}/account`)
  await signIn(page)

  await submitNewToken('<b>Laptop', 'Git')
  const token = await dialog.locator('code').textContent()
  await expect(getButton(dialog, 'Copy token')).toBeFocused()
  await expectAccessible(page)
  expect(await getGateStatus('http://localhost:8082/', token)).toBe(200)
  expect(await getGateStatus('http://localhost:8081/', token)).not.toBe(200)
  await getButton(dialog, 'Done').click()
  await expect(page.locator('body')).not.toContainText(token)

  await getButton(page.getByRole('group', { name: '<b>Laptop' }), 'Revoke').click()
  await getButton(dialog, 'Revoke').click()
  await expect(dialog).toBeHidden()
  expect(await getGateStatus('http://localhost:8082/', token)).toBe(401)

  await getButton(page, 'Add a passkey').click()
  await expect(page.getByText('The passkey has been added.')).toBeVisible()
  await submitNewToken('Backup', 'Vault')
  await dialog.getByRole('link', { name: 'Use a second factor' }).click()
  await getButton(page, 'Use a passkey').click()
  await submitNewToken('Backup', 'Vault')
  expect(await getGateStatus('http://localhost:8083/', await dialog.locator('code').textContent())).toBe(200)
})
