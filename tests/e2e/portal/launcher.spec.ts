import { expect, expectAccessible, getNameField, signIn, skipBackdrop, test } from '../../support/browser.ts'

const createConfig = (port) => `
url: http://localhost:${port}/
backdrop: { login: { effect: none } }
apps:
  - { name: Wiki, url: "http://localhost:8081", description: Notes on every résumé, icon: ./wiki.svg }
  - { name: Résumés, url: "http://localhost:8082/hiring" }
  - { name: "<b>A&B", url: "http://localhost:8083", backdrop: { effect: none, preset: brand } }
  - { name: Payroll, url: "http://localhost:8084", groups: [finance] }`
const files = {
  'wiki.svg': '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><circle r="1"/></svg>',
}

const getTileNames = (page) => page.getByRole('listitem').locator('strong')

/** Mocks the apps' responses. tests/integration covers real apps behind real proxies. */
const mockApps = (page) =>
  page.route(/^http:\/\/localhost:808\d\//, (route) => route.fulfill({ body: 'App' }))

test('lists, searches and opens the apps that the user can access', async ({ page, context, start }) => {
  await skipBackdrop(context)
  await mockApps(page)
  await page.goto(`${(await start({ config: createConfig, files })).url}/apps`)
  await signIn(page)
  await expect(getTileNames(page)).toHaveText(['Wiki', 'Résumés', '<b>A&B'])
  await expect(page.getByRole('listitem').locator('img')).not.toHaveJSProperty('naturalWidth', 0)
  await expectAccessible(page)

  const search = page.getByRole('searchbox')
  await search.fill('payroll')
  await expect(page.getByRole('heading', { name: 'No app matches “payroll”' })).toBeVisible()
  await search.fill(' ＲＥＳＵ')
  await expect(getTileNames(page)).toHaveText(['Résumés', 'Wiki'])
  await search.press('Enter')
  await expect(page).toHaveURL('http://localhost:8082/hiring')
})

test('shows the error and empty states, and signs out from /signed-out', async ({ page, context }) => {
  await skipBackdrop(context)
  await page.route('**/api/apps', (route) => route.abort(), { times: 1 })
  await page.goto('/apps')
  await signIn(page)
  await page.getByRole('button', { name: 'Try again' }).click()
  await expect(page.getByRole('heading', { name: 'No apps here yet' })).toBeVisible()
  await expectAccessible(page)

  await page.goto('/signed-out')
  await expect(page.getByText('You are still signed in')).toBeVisible()
  await expectAccessible(page)
  await page.getByRole('button', { name: 'Sign out' }).click()
  await expect(page.getByRole('heading', { name: 'You are signed out' })).toBeVisible()
  await expectAccessible(page)
})

test('renders the form before the destination loads, then shows its name and backdrop', async ({
  page,
  start,
}) => {
  const { url } = await start({ config: createConfig, files })
  const deepLink = 'http://localhost:8083/a?b=1&c=%26'
  const pendingRoute = new Promise((resolve) => page.route('**/api/destination?*', resolve, { times: 1 }))
  await mockApps(page)
  await page.goto(`${url}/login?next=${encodeURIComponent(deepLink)}`)
  await expect(getNameField(page)).toBeFocused()
  const getBackdropHtml = () => page.locator('[data-backdrop]').evaluate((element) => element.outerHTML)
  const defaultBackdropHtml = await getBackdropHtml()

  await (await pendingRoute).continue()
  await expect(page.getByText('continue to <b>A&B.')).toBeVisible()
  await expect.poll(getBackdropHtml).not.toBe(defaultBackdropHtml)
  await signIn(page)
  await expect(page).toHaveURL(deepLink)
})

test('retries a failed destination request, and opens the launcher for an unlisted URL', async ({
  page,
  start,
}) => {
  const { url } = await start({ config: createConfig, files })
  await mockApps(page)
  await page.route('**/api/destination?*', (route) => route.abort(), { times: 1 })
  await page.goto(`${url}/login?next=http://localhost:8081/a?b=1&c=2`)
  await signIn(page)
  await expect(page).toHaveURL('http://localhost:8081/a?b=1&c=2')
  await page.goto(`${url}/login?next=http://localhost:8082/unlisted`)
  await expect(page).toHaveURL(`${url}/apps`)

  await page.goto(`${url}/not-permitted?next=http://localhost:8084/`)
  await expect(page.getByText('no access to Payroll')).toBeVisible()
  await expectAccessible(page)
  await page.goto(`${url}/not-permitted?next=http://call-this-number.test/`)
  await expect(page.getByText('does not open that address')).toBeVisible()
  await expect(page.locator('main')).not.toContainText('call-this-number')
})

test('reports a sign-out only after the server confirms it', async ({ page }) => {
  await page.route('**/api/session', (route) => route.abort())
  await page.goto('/signed-out')
  await expect(page.getByRole('alert')).toContainText('cannot be reached')
  await expect(page.getByRole('heading')).toHaveText('Sign out?')
  await page.getByRole('button', { name: 'Sign out' }).click()
  await expect(page.getByRole('heading', { name: 'You are signed out' })).toBeFocused()
})

test("completes a sign-in if the next page's chunk fails to load once", async ({ page, start }) => {
  const { url } = await start()
  await page.route('**/assets/AppsPage-*.js', (route) => route.abort(), { times: 1 })
  await page.goto(`${url}/login`)
  await signIn(page)
  await expect(page.getByText('No apps here yet')).toBeVisible()
})
