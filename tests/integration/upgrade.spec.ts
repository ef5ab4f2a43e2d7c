import { expect, getNameField, signIn, skipBackdrop, test } from '../support/browser.ts'

/**
 * Simulates a server that can be upgraded. It puts its version in the URL of each asset, as a new build would,
 * and responds with 404 to assets of another version. Tests replace `getVersion(request)`.
 */
async function simulateUpgradableServer(context, portal) {
  const server = { getVersion: () => 'old', pageLoadCount: 0, probeCount: 0 }
  await context.route(`${portal.url}/**`, async (route) => {
    const request = route.request()
    if (request.url().includes('/api/')) return route.continue()
    const version = server.getVersion(request)
    const [, requestedVersion = version] = /\/assets\/(old|new)\//.exec(request.url()) ?? []
    if (requestedVersion !== version) return route.fulfill({ status: 404 })

    const response = await route.fetch({ url: request.url().replace(`/assets/${version}/`, '/assets/') })
    if (!response.headers()['content-type'].includes('html')) return route.fulfill({ response })
    server[request.isNavigationRequest() ? 'pageLoadCount' : 'probeCount']++
    await route.fulfill({
      response,
      body: (await response.text()).replaceAll('assets/', `assets/${version}/`),
    })
  })
  return server
}

const openPicker = (page) => page.getByRole('button', { name: 'Backdrop', exact: true }).click()

let server
test.beforeEach(async ({ page, context, portal }) => {
  await skipBackdrop(context)
  // These tests make imports fail. Any other uncaught error still fails the test.
  await context.addInitScript(() =>
    addEventListener(
      'unhandledrejection',
      (event) => /\/assets\//.test(event.reason.message) && event.preventDefault(),
    ),
  )
  server = await simulateUpgradableServer(context, portal)
  await page.goto('/login?next=%2Faccount%3Fa%3D1', { waitUntil: 'networkidle' })
})

test.afterEach(({ context }) => context.unrouteAll({ behavior: 'ignoreErrors' }))

test('a tab opened before an upgrade completes its navigation', async ({ page }) => {
  server.getVersion = () => 'new'
  await signIn(page)
  await expect(page).toHaveURL('/account?a=1')
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
  expect(server.pageLoadCount).toBe(2)
})

test('a chunk removed by an upgrade reloads a page that has no input', async ({ page }) => {
  server.getVersion = () => 'new'
  await openPicker(page)
  await expect(page.locator('script[type=module]')).toHaveAttribute('src', /\/new\//)
})

test('a chunk removed by an upgrade does not reload a partly filled form', async ({ page }) => {
  await getNameField(page).fill('ann@exa')
  server.getVersion = () => 'new'
  await openPicker(page)
  await expect.poll(() => server.probeCount).toBeGreaterThan(0)
  await page.waitForTimeout(1000)
  await expect(getNameField(page)).toHaveValue('ann@exa')
  expect(server.pageLoadCount).toBe(1)
})

test('a failed chunk causes no reload without an upgrade', async ({ page, context }) => {
  await context.route('**/BackdropPicker-*', (route) => route.abort())
  await openPicker(page)
  await expect.poll(() => server.probeCount).toBeGreaterThan(0)
  await page.waitForTimeout(1000)
  expect(server.pageLoadCount).toBe(1)
})

test('while old and new instances both serve requests, a tab reloads only once', async ({ page }) => {
  server.getVersion = (request) =>
    request.resourceType() === 'fetch' || request.url().includes('/SignedOutPage-') ? 'new' : 'old'
  server.pageLoadCount = 0
  await page.goto('/signed-out', { waitUntil: 'commit' })
  await expect.poll(() => server.probeCount).toBeGreaterThan(1)
  await page.waitForTimeout(1000)
  expect(server.pageLoadCount).toBe(2)
})
