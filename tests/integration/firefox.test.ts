import { afterAll, beforeAll, expect, test } from 'vitest'
import { servePages } from '../../scripts/serve-pages.ts'
import { effectIds } from '../../src/backdrop/effects/index.ts'
import { hasScene } from '../../src/backdrop/effects/resolve-config.ts'
import { startFirefox } from './support/firefox.ts'

let site, firefox

beforeAll(async () => {
  site = await servePages()
  firefox = await startFirefox({ width: 640, height: 400 })
})
afterAll(() => Promise.all([firefox?.stop(), site.close()]))

test.each(effectIds.filter(hasScene))('%s animates in Firefox', async (effect) => {
  const getStatus = () => firefox.evaluate('document.querySelector("[data-backdrop]")?.dataset.backdrop')
  await firefox.goto(`${site.url}?effect=${effect}`)
  await expect.poll(getStatus, { timeout: 30_000 }).toBe('live')
  await firefox.evaluate('Promise.all(document.getAnimations().map(({ finished }) => finished))')

  const screenshot = await firefox.captureScreenshot()
  expect(screenshot.length).toBeGreaterThan(30_000)
  await expect
    .poll(async () => screenshot.equals(await firefox.captureScreenshot()), { timeout: 10_000 })
    .toBe(false)
  expect(await getStatus()).toBe('live')
})
