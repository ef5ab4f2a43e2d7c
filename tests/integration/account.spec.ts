import { ageSessions } from '../server/support/age-sessions.ts'
import { signInAsAdmin } from '../server/support/client.ts'
import { dropNextResponse, getButton, getCodeField, submitCode } from '../e2e/portal/support.ts'
import {
  expect,
  expectAccessible,
  getNameField,
  getPasswordField,
  signIn,
  getSignInButton,
  skipBackdrop,
  test,
} from '../support/browser.ts'
import { ADMIN } from '../server/support/portal.ts'
import { startSlapd } from './support/slapd.ts'

test.beforeEach(({ context }) => skipBackdrop(context))

test('reauthenticates in a dialog to enroll in TOTP, and again to remove it', async ({ page, start }) => {
  const portal = await start()
  await page.goto(`${portal.url}/account`)
  await signIn(page)
  await expect(getButton(page, 'Set up')).toBeVisible()
  await expectAccessible(page)
  ageSessions(portal)

  await getButton(page, 'Set up').click()
  await expect(page.getByRole('dialog', { name: 'Confirm that it is you' })).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(page.getByText('Sign in again to do that.')).toBeVisible()
  await expect(getButton(page, 'Set up')).toBeFocused()

  await getButton(page, 'Set up').click()
  await expect(getNameField(page)).toHaveValue(ADMIN.email)
  await expect(getPasswordField(page)).toBeFocused()
  await expectAccessible(page)
  await getPasswordField(page).fill(ADMIN.password)
  await getSignInButton(page).click()

  await expect(getCodeField(page)).toBeFocused()
  await expectAccessible(page)
  const authenticator = await submitCode(page)
  await getButton(page, 'I have saved them').click()
  await expect(page.getByText('10 left')).toBeVisible()
  await page.emulateMedia({ colorScheme: 'dark' })
  await expectAccessible(page)

  ageSessions(portal)
  await getButton(page, 'Turn off').click()
  await getButton(page.getByRole('dialog'), 'Turn off').click()
  await getPasswordField(page).fill(ADMIN.password)
  await getSignInButton(page).click()
  await submitCode(page, authenticator)
  await expect(getButton(page, 'Set up')).toBeVisible()
  await expect(page.getByRole('dialog')).toHaveCount(0)
})

test('revokes another session and changes the password', async ({ page, request, start }) => {
  const { url } = await start()
  const signInOnPhone = (password) =>
    request.post(`${url}/api/sign-in/password`, {
      data: { name: ADMIN.email, password },
      headers: { origin: url, 'user-agent': 'Mozilla/5.0 (iPhone) Mobile Safari/604.1' },
    })
  await signInOnPhone(ADMIN.password)
  await page.goto(`${url}/account`)
  await signIn(page)
  await getButton(page.getByRole('group', { name: 'Safari on iPhone' }), 'End session').click()
  await expect(page.getByText('Safari on iPhone')).toBeHidden()
  await expect(page.getByRole('heading', { name: /sessions/i })).toBeFocused()
  expect(await (await request.get(`${url}/api/session`)).json()).toEqual({ user: null })

  await getButton(page, 'Change password').click()
  await page.getByLabel('Current password').fill('not this one')
  await page.getByLabel('New password').fill('two otters share a stone')
  await getButton(page, 'Save').click()
  await expect(page.getByRole('alert')).toContainText('That is not your current password.')
  await expectAccessible(page)
  await page.getByLabel('Current password').fill(ADMIN.password)
  await getButton(page, 'Save').click()
  await expect(page.getByText('Your password has been changed.')).toBeVisible()
  expect((await signInOnPhone('two otters share a stone')).status()).toBe(200)

  await page.context().clearCookies()
  await getButton(page, 'Set up').click()
  await expect(page).toHaveURL(`${url}/login?next=%2Faccount`)
})

test("refuses a write in another user's session, and follows that user's sign-in and sign-out", async ({
  page,
  context,
  start,
}) => {
  const portal = await start()
  const { url } = portal
  const ann = { email: 'ann@example.com', password: 'two otters share a stone' }
  const admin = await signInAsAdmin(portal)
  const link = await (await admin.post('api/admin/users', { name: 'Ann', email: ann.email })).json()
  await admin.post('api/links/password', { token: new URL(link.url).hash.slice(1), password: ann.password })
  await page.goto(`${url}/account`)
  await signIn(page)
  await expect(getButton(page, 'Set up')).toBeVisible()
  await page.waitForLoadState('networkidle')

  // Replaces the cookie without notifying the tab.
  await page.request.post(`${url}/api/sign-in/password`, {
    data: { name: ann.email, password: ann.password },
    headers: { origin: url },
  })
  const response = page.waitForResponse('**/api/account/second-factor/start')
  await getButton(page, 'Set up').click()
  expect(await (await response).json()).toMatchObject({ code: 'session-changed' })
  await expect(page.getByText(`Ann · ${ann.email}`)).toBeVisible()
  await expect(page.getByRole('dialog')).toHaveCount(0)

  const otherTab = await context.newPage()
  await otherTab.goto(`${url}/apps`)
  await getButton(otherTab, 'Sign out').click()
  await expect(page).toHaveURL(`${url}/login?next=%2Faccount`)
  await otherTab.getByRole('link', { name: 'Sign in again' }).click()
  await signIn(otherTab)
  await expect(page.getByText(ADMIN.email)).toBeVisible()
})

test('distinguishes a 500 from a server that is down, and recovers on retry', async ({ page, start }) => {
  const portal = await start()
  await page.route('**/api/account', (route) => route.fulfill({ status: 500, body: 'Error' }), { times: 1 })
  await page.goto(`${portal.url}/account`)
  await signIn(page)
  await expect(page.getByRole('alert')).toContainText('The server has a problem')
  await getButton(page, 'Try again').click()
  await expect(getButton(page, 'Set up')).toBeVisible()

  await portal.halt()
  await getButton(page, 'Set up').click()
  await expect(page.getByRole('alert')).toContainText('The server cannot be reached')
  await portal.start()
  await getButton(page, 'Try again').click()
  await expect(page.getByRole('alert')).toHaveCount(0)
  await getButton(page, 'Set up').click()
  await expect(getCodeField(page)).toBeVisible()
})

test('explains on the sign-in form that a password change may have succeeded, if its response is lost', async ({
  page,
  context,
  start,
}) => {
  const { url } = await start()
  const password = 'two otters share a stone'
  await page.goto(`${url}/account`)
  await signIn(page)
  await getButton(page, 'Change password').click()
  // The new session cookie is lost with the response.
  await page.route('**/api/account/password', async (route) => {
    const cookies = await context.cookies()
    await route.fetch()
    await context.addCookies(cookies)
    await route.abort()
  })
  await page.getByLabel('Current password').fill(ADMIN.password)
  await page.getByLabel('New password').fill(password)
  await getButton(page, 'Save').click()
  await expect(page).toHaveURL(`${url}/login?next=%2Faccount`)
  await expect(page.getByRole('alert')).toContainText('your password may have changed')
  await signIn(page, { ...ADMIN, password })
  await expect(page).toHaveURL(`${url}/account`)
})

test("changes a directory user's password at sign-in, despite a lost response, and on /account", async ({
  page,
  start,
  stopAfterTest,
}) => {
  const slapd = await stopAfterTest(startSlapd())
  const user = await slapd.addUser()
  await slapd.addPasswordPolicy(user, { pwdGraceAuthNLimit: '20' })
  await slapd.expirePassword(user)
  const { url } = await start(slapd.getPortalOptions())
  const newPasswordField = page.getByLabel('New password', { exact: true })

  await page.goto(`${url}/account`)
  await signIn(page, user)
  await expect(page.getByText('Your password has expired.')).toBeVisible()
  await newPasswordField.fill('first new password')
  await dropNextResponse(page, 'sign-in/new-password')
  await getButton(page, 'Change password').click()
  await expect(page.getByRole('alert')).toContainText('cannot be reached')
  await getButton(page, 'Change password').click()
  await expect(page).toHaveURL(`${url}/account`)

  await expect(page.getByText('kept in the company directory')).toBeVisible()
  await getButton(page, 'Change password').click()
  await page.getByLabel('Current password').fill('first new password')
  await newPasswordField.fill('short')
  await getButton(page, 'Save').click()
  await expect(page.getByRole('alert')).toContainText('does not meet your company’s rules')
  await newPasswordField.fill('second new password')
  await getButton(page, 'Save').click()
  await expect(page.getByText('Your password has been changed.')).toBeVisible()
  expect(await slapd.tryBind({ dn: user.dn, password: 'second new password' })).toBe(true)
})
