import { expect, expectAccessible, getNameField, signIn, skipBackdrop, test } from '../support/browser.ts'

/** The request for the current user, to Foyer's server or to the mock API. */
const CURRENT_USER_URL = /\/api\/(session|user\/info)$/

const getRetryButton = (page) => page.getByRole('button', { name: 'Try again' })
const getSignOutButton = (page) => page.getByRole('button', { name: 'Sign out' })

async function openHomePage(page) {
  await page.goto('/apps')
  await signIn(page)
  await expect(getSignOutButton(page)).toBeVisible()
}

test.beforeEach(({ context }) => skipBackdrop(context))

test('a sign-in with next=/login opens /apps', async ({ page }) => {
  await page.goto('/login?next=%2Flogin')
  await signIn(page)
  await expect(page).toHaveURL('/apps')
  for (const next of ['/login?next=/login', '/signed-out', '/']) {
    await page.goto(`/login?next=${encodeURIComponent(next)}`)
    await expect(page).toHaveURL('/apps')
  }
})

test('sign-in returns to next in a browser without URL.canParse', async ({ page }) => {
  await page.addInitScript(() => delete URL.canParse && delete URL.parse)
  await page.goto('/apps?tab=2')
  await signIn(page)
  await expect(page).toHaveURL('/apps?tab=2')
})

test('an unreachable server shows that cause and a retry, not the form', async ({ page }) => {
  await openHomePage(page)
  await page.route(CURRENT_USER_URL, (route) => route.abort(), { times: 1 })
  await page.reload()
  await expect(page.getByRole('alert')).toContainText('cannot be reached')
  await expect(page).toHaveURL('/apps')
  await expectAccessible(page)
  await getRetryButton(page).click()
  await expect(getSignOutButton(page)).toBeVisible()
})

test('a page chunk that returns 502 shows a server error and a retry', async ({ page }) => {
  await page.route('**/assets/NotFoundPage-*.js', (route) => route.fulfill({ status: 502 }), { times: 1 })
  await page.goto('/nowhere#section')
  await expect(page.getByRole('alert')).toContainText('server has a problem')
  await getRetryButton(page).click()
  await expect(page.getByRole('heading')).toHaveText('Page not found')
})

test('a signed-in page shows the form when it becomes visible after its session ended', async ({
  page,
  context,
}) => {
  await openHomePage(page)
  await context.clearCookies()
  await page.evaluate(() => {
    sessionStorage.clear()
    document.dispatchEvent(new Event('visibilitychange'))
  })
  await expect(getNameField(page)).toBeVisible()
  await expect(page).toHaveURL('/login?next=%2Fapps')
})
