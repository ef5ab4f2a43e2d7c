import {
  expect,
  expectAccessible,
  getNameField,
  getPasswordField,
  signIn,
  getSignInButton,
  skipBackdrop,
  test,
} from '../../support/browser.ts'
import { ADMIN } from '../../server/support/portal.ts'
import { startSmtp } from '../../server/support/smtp.ts'
import { dropNextResponse, getButton } from './support.ts'

test.beforeEach(({ context }) => skipBackdrop(context))

test('creates the first admin from the setup link, and keeps the session across a restart', async ({
  page,
  start,
}) => {
  const portal = await start({ admin: false })
  const { setupLink } = portal
  const ann = { email: 'ann@example.com', password: ' the f\u00e4rry leaves at noon ' }
  const launcherHeading = page.getByRole('heading', { name: 'Hello, Ann' })

  async function submitSetupForm() {
    await page.goto(setupLink)
    await page.getByLabel('Your name').fill('Ann')
    await page.getByLabel('Username').fill('ann-lee')
    await page.getByLabel('E-mail').fill(ann.email)
    await getPasswordField(page).fill(ann.password)
    await expectAccessible(page)
    await page.getByRole('button', { name: 'Create account' }).click()
  }
  async function signOut() {
    await page.getByRole('button', { name: 'Sign out' }).click()
    await page.getByRole('link', { name: 'Sign in again' }).click()
  }

  await submitSetupForm()
  await expect(launcherHeading).toBeVisible()
  await signOut()

  await signIn(page, { ...ann, password: ann.password.trim() })
  await expect(page.getByRole('alert')).toHaveText('That name and password do not match.')

  await signIn(page, { email: ' Ann@Example.com ', password: ann.password.normalize('NFD') })
  await expect(launcherHeading).toBeVisible()
  await page.reload()
  await expect(launcherHeading).toBeVisible()
  await portal.restart()
  await page.reload()
  await expect(launcherHeading).toBeVisible()

  await signOut()
  await signIn(page, { ...ann, email: 'ann-lee' })
  await expect(launcherHeading).toBeVisible()

  await page.goto(setupLink)
  await expect(page.getByRole('alert')).toContainText('already been used')
  await expect(page.getByLabel('Your name')).toHaveCount(0)
  await expectAccessible(page)
})

test('signs in from the landing page with only the keyboard', async ({ page }) => {
  await page.goto('/')
  await expect(page.getByRole('heading')).toBeFocused()
  await page.keyboard.press('Tab')
  await page.keyboard.press('Enter')
  await expect(getNameField(page)).toBeFocused()
  await page.keyboard.type(`${ADMIN.email}`)
  await page.keyboard.press('Tab')
  await page.keyboard.type(`${ADMIN.password}\n`)
  await expect(page).toHaveURL('/apps')
  await expect(page.getByRole('heading', { level: 1 })).toBeFocused()
})

test('submits values that a password manager sets without events', async ({ page }) => {
  await page.goto('/login')
  await getNameField(page).evaluate(({ form }, { email, password }) => {
    form.querySelector('[autocomplete~=username]').value = email
    form.querySelector('[autocomplete=current-password]').value = password
    form.requestSubmit()
  }, ADMIN)
  await expect(page).toHaveURL('/apps')
})

test('does not submit on the Enter that confirms an IME composition', async ({ page, context }) => {
  await page.goto('/login')
  await getPasswordField(page).fill(ADMIN.password)
  await getNameField(page).fill('li')
  await getNameField(page).evaluate(({ form }) =>
    form.addEventListener('submit', () => (window.submitted = true)),
  )
  const devtools = await context.newCDPSession(page)
  await devtools.send('Input.imeSetComposition', { text: 'ming', selectionStart: 4, selectionEnd: 4 })
  await devtools.send('Input.dispatchKeyEvent', {
    type: 'keyDown',
    key: 'Enter',
    windowsVirtualKeyCode: 229,
    text: '\r',
  })
  await devtools.send('Input.insertText', { text: '明' })
  await expect(getNameField(page)).toHaveValue('li明')
  expect(await page.evaluate(() => window.submitted)).toBeUndefined()
})

const networkFaults = {
  'the connection fails': (route) => route.abort(),
  'a proxy responds with an HTML 502': (route) =>
    route.fulfill({ status: 502, contentType: 'text/html', body: '<h1>Bad Gateway</h1>' }),
}
for (const [fault, failRequest] of Object.entries(networkFaults)) {
  test(`sends one request on a double click, and keeps the username, if ${fault}`, async ({ page }) => {
    const requests = []
    await page.route('**/api/sign-in/password', (route) => requests.push(route))
    await page.goto('/login')
    await getNameField(page).fill(ADMIN.email)
    await getPasswordField(page).fill(ADMIN.password)
    await getSignInButton(page).dblclick()
    await expect.poll(() => requests.length).toBe(1)
    await failRequest(requests[0])
    await expect(page.getByRole('alert')).toContainText('The server cannot be reached')
    await expect(getNameField(page)).toHaveValue(ADMIN.email)
    expect(requests).toHaveLength(1)
  })
}

test('without url, accepts loopback hosts and names the key url on any other host', async ({
  page,
  portal,
}) => {
  for (const host of ['localhost', '127.0.0.1']) {
    await page.goto(`http://${host}:${portal.port}/login`)
    await signIn(page)
    await expect(page).toHaveURL(`http://${host}:${portal.port}/apps`)
  }
  await page.goto(`http://portal.localhost:${portal.port}/login`)
  await signIn(page)
  await expect(page.getByRole('alert')).toContainText('“url”')
})

test('ignores a next URL on another origin', async ({ page }) => {
  await page.goto('/login?next=https://elsewhere.test')
  await signIn(page)
  await expect(page).toHaveURL('/apps')
})

test('redirects each of two tabs to its own next URL, query included', async ({ page, context }) => {
  const otherTab = await context.newPage()
  await page.goto('/login?next=/account?a=1&b=2')
  await otherTab.goto('/apps?c=3&d=4')
  await expect(otherTab).toHaveURL(/\/login\?next=/)
  await signIn(page)
  await expect(page).toHaveURL('/account?a=1&b=2')
  await expect(otherTab).toHaveURL('/apps?c=3&d=4')
})

test('redirects a signed-in user away from the form', async ({ page }) => {
  await page.goto('/login')
  await signIn(page)
  await expect(page).toHaveURL('/apps')
  await page.goto('/login')
  await expect(page).toHaveURL('/apps')
  await page.goto('/')
  await page.getByRole('link', { name: 'Sign in' }).click()
  await expect(page).toHaveURL('/apps')
})

test('sets a persistent cookie only if "Keep me signed in" is checked', async ({ page, context }) => {
  for (const remember of [false, true]) {
    await context.clearCookies()
    await page.goto('/login')
    await page.getByLabel('Keep me signed in').setChecked(remember)
    await signIn(page)
    await expect(page).toHaveURL('/apps')
    const session = (await context.cookies()).find(({ name }) => name.includes('session'))
    expect(session.expires > 0).toBe(remember)
  }
})

test('reports blocked cookies after the setup form', async ({ page, context, start }) => {
  await page.route('**/api/setup', async (route) => {
    const response = await route.fetch()
    await context.clearCookies()
    await route.fulfill({ json: await response.json() })
  })
  await page.goto((await start({ admin: false })).setupLink)
  await page.getByLabel('Your name').fill('Ann')
  await page.getByLabel('E-mail').fill(ADMIN.email)
  await getPasswordField(page).fill(ADMIN.password)
  await getButton(page, 'Create account').click()
  await expect(page.getByRole('alert')).toContainText('Allow cookies')
  await expect(getNameField(page)).toBeVisible()
})

test('keeps next through "Forgot password?" and the emailed link, despite a lost response', async ({
  page,
  context,
  start,
  stopAfterTest,
}) => {
  const smtp = await stopAfterTest(startSmtp())
  const { url } = await start({ config: smtp.getConfig() })
  const next = '/account?a=1&b=2'
  const loginUrl = `${url}/login?${new URLSearchParams({ next })}`
  await page.goto(loginUrl)
  await page.getByRole('link', { name: 'Forgot password?' }).click()
  await expect(getButton(page, 'Send the link')).toBeVisible()
  await getNameField(page).fill(ADMIN.email)
  await getButton(page, 'Send the link').click()
  await expect(page.getByRole('heading', { name: 'Check your mail' })).toBeVisible()
  await page.getByRole('link', { name: 'Back to sign-in' }).click()
  await expect(page).toHaveURL(loginUrl)

  await expect.poll(() => smtp.mails).toHaveLength(1)
  const mailTab = await context.newPage()
  const password = 'nine otters under the bridge'
  await mailTab.goto(smtp.mails[0].link)
  await dropNextResponse(mailTab, 'links/password')
  await mailTab.getByLabel('New password', { exact: true }).fill(password)
  await getButton(mailTab, 'Save password').click()
  await expect(mailTab.getByRole('heading', { name: 'Your password is set' })).toBeVisible()
  await mailTab.getByRole('link', { name: 'Sign in' }).click()
  await signIn(mailTab, { ...ADMIN, password })
  await expect(mailTab).toHaveURL(url + next)
})
