import { expect, getNameField, signIn, skipBackdrop, test } from '../../support/browser.ts'

test.beforeEach(({ context }) => skipBackdrop(context))

test('a 500 during a navigation shows a server error, and the retry opens the target page', async ({
  page,
}) => {
  await page.goto('/login')
  await signIn(page)
  await expect(page).toHaveURL('/apps')
  await page.waitForLoadState('networkidle')
  await page.route('**/api/session', (route) => route.fulfill({ status: 500, body: 'Internal Server Error' }))
  await page.getByRole('navigation').getByRole('link', { name: 'Account' }).click()
  await expect(page.getByRole('alert')).toContainText('server has a problem')
  await page.unroute('**/api/session')
  await page.getByRole('button', { name: 'Try again' }).click()
  await expect(page).toHaveURL('/account')
})

test('a tab follows a sign-in and a sign-out in another tab', async ({ page, context }) => {
  await page.goto('/account')
  await expect(getNameField(page)).toBeVisible()
  const otherTab = await context.newPage()
  await otherTab.goto('/login')
  await signIn(otherTab)
  await expect(page).toHaveURL('/account')

  await otherTab.getByRole('button', { name: 'Sign out' }).click()
  await expect(otherTab).toHaveURL('/signed-out')
  await expect(page).toHaveURL('/login?next=%2Faccount')
})

test('reports blocked cookies if the browser drops the session cookie', async ({ page, context }) => {
  await page.route('**/api/sign-in/password', async (route) => {
    const response = await route.fetch()
    await context.clearCookies()
    await route.fulfill({ json: await response.json() })
  })
  await page.goto('/login')
  await signIn(page)
  await expect(page.getByRole('alert')).toContainText('Allow cookies')
  await expect(page).toHaveURL('/login')
})
