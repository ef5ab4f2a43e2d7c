import { expect, expectBackdrop, getNameField, signIn, test } from '../support/browser.ts'

const MAX_FIRST_LOAD_BYTES = 70_000

for (const path of ['/', '/login']) {
  test(`${path} is usable within 70 KB, none of it three.js`, async ({ page }) => {
    // The backdrop starts after the first paint. With that blocked, every request belongs to the first load.
    await page.addInitScript(() => (window.requestAnimationFrame = () => 0))
    const requests = []
    // The backdrop's small poster is requested once the app's code runs, and the form does not wait for it.
    page.on('requestfinished', (request) => request.url().includes('.small.') || requests.push(request))
    await page.goto(path, { waitUntil: 'networkidle' })
    await expect(
      path === '/' ? page.getByRole('link', { name: 'Sign in' }) : getNameField(page),
    ).toBeVisible()

    let bytes = 0
    for (const request of requests) {
      const { responseBodySize, responseHeadersSize } = await request.sizes()
      bytes += responseBodySize + responseHeadersSize
      expect(await (await request.response()).text()).not.toContain('WebGLRenderer')
    }
    console.log(`First load of ${path}: ${bytes} bytes in ${requests.length} requests`)
    expect(bytes).toBeGreaterThan(20_000)
    expect(bytes).toBeLessThanOrEqual(MAX_FIRST_LOAD_BYTES)
  })
}

test('no request leaves the origin, and a browser with WebGL fetches no full-size poster', async ({
  page,
  context,
  portal,
}) => {
  const urls = []
  context.on('request', (request) => urls.push(request.url()))
  await page.goto('/')
  await expectBackdrop(page, 'live')
  await page.getByRole('link', { name: 'Sign in' }).click()
  await signIn(page)
  await expect(page).toHaveURL('/apps')

  expect(urls.filter((url) => url.includes('/player-'))).toHaveLength(1)
  expect(urls.filter((url) => !url.startsWith(`${portal.url}/`))).toEqual([])
  expect(urls.filter((url) => url.includes('/stills/') && !url.includes('.small.'))).toEqual([])
})
