import { getLaunchOptions, NO_WEBGL } from '../../scripts/chromium.ts'
import { captureBackdrop, expect, expectBackdrop, signIn, test } from '../support/browser.ts'

test.use({ launchOptions: getLaunchOptions(NO_WEBGL) })

test('shows posters, downloads no three.js, and signs in', async ({ page, context }) => {
  const requestUrls = []
  context.on('request', (request) => requestUrls.push(request.url()))
  const waitForPoster = (name) =>
    page.waitForResponse((response) => response.url().endsWith(`/stills/${name}.webp`) && response.ok())

  await Promise.all([waitForPoster('crt-classic'), page.goto('/')])
  await expectBackdrop(page, 'still')
  // The poster has no logo, so the page shows the name.
  expect((await page.getByRole('heading', { name: 'Foyer' }).boundingBox()).height).toBeGreaterThan(40)

  await Promise.all([waitForPoster('clouds-day'), page.getByRole('link', { name: 'Sign in' }).click()])
  await signIn(page)
  await expect(page).toHaveURL('/apps')
  expect(requestUrls.filter((url) => url.includes('/player-'))).toEqual([])
})

test("shows custom colors instead of the preset's poster", async ({ page, start }) => {
  const { url } = await start({
    config: "backdrop: { landing: { effect: wave, settings: { from: '#ffe0c0', to: '#ffe0c0' } } }",
  })
  await page.goto(url, { waitUntil: 'networkidle' })
  await expectBackdrop(page, 'still')
  const [red, green, blue] = await page.evaluate(
    async (bytes) => {
      const context = new OffscreenCanvas(1, 1).getContext('2d')
      context.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0, 1, 1)
      return [...context.getImageData(0, 0, 1, 1).data]
    },
    new Uint8Array(await captureBackdrop(page)),
  )
  expect(red).toBeGreaterThan(green)
  expect(green).toBeGreaterThan(blue)
  expect(blue).toBeGreaterThan(130)
  await expect(page.getByRole('heading', { name: 'Foyer' })).not.toHaveCSS('color', 'rgb(255, 255, 255)')
})
