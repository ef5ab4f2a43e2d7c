import { readFileSync } from 'node:fs'
import { captureBackdrop, expect, expectBackdrop, test } from '../support/browser.ts'
import { measureMemory } from '../support/memory.ts'

// Made with: ffmpeg -f lavfi -i testsrc2=size=320x180:rate=30:duration=2 -b:v 80k test-card.webm
const VIDEO = readFileSync(new URL('../fixtures/test-card.webm', import.meta.url))

const createRedSvg = (attributes) =>
  `<svg xmlns="http://www.w3.org/2000/svg" ${attributes}><rect width="64" height="48" fill="red"/></svg>`

const createCrtSite = (fileName, content) => ({
  config: `backdrop: { landing: { effect: crt, settings: { logo: "", media: ${fileName} } } }`,
  files: { [fileName]: content },
})

/** Returns the ratio of the backdrop's pixels that are red. The text mode is blue, and has none. */
async function measureRedRatio(page) {
  const png = new Uint8Array(await captureBackdrop(page))
  return page.evaluate(async (bytes) => {
    const context = new OffscreenCanvas(64, 36).getContext('2d')
    context.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0, 64, 36)
    const { data } = context.getImageData(0, 0, 64, 36)
    return data.filter((red, index) => index % 4 === 0 && red > data[index + 2] + 60).length / (64 * 36)
  }, png)
}

test.use({ viewport: { width: 400, height: 240 } })

test('loops a video with constant memory, and stops it when paused', async ({ page, start }) => {
  await page.goto((await start(createCrtSite('video.webm', VIDEO))).url)
  await expect.poll(() => measureRedRatio(page)).toBeGreaterThan(0.1)

  const [worker] = page.workers()
  await worker.evaluate(() => {
    globalThis.videoFrames = []
    addEventListener('message', ({ data }) => data.source && globalThis.videoFrames.push(data.source))
  })
  const getReceivedCount = () => worker.evaluate(() => globalThis.videoFrames.length)
  await expect.poll(getReceivedCount).toBeGreaterThan(30)
  const before = await measureMemory(page)
  // The file has 60 frames, so this covers its second and third loop.
  await expect.poll(getReceivedCount, { timeout: 60_000 }).toBeGreaterThan(150)
  const after = await measureMemory(page)

  expect(after.worker - before.worker).toBeLessThan(700_000)
  expect(after.page - before.page).toBeLessThan(300_000)
  // A frame's pixels are outside the heap, so check that all but the last frame are closed.
  expect(await worker.evaluate(() => globalThis.videoFrames.filter(({ format }) => format).length)).toBe(1)

  await page.getByRole('button', { name: 'Pause the backdrop' }).click()
  await expect(async () => {
    const count = await getReceivedCount()
    await page.waitForTimeout(400)
    expect(await getReceivedCount()).toBe(count)
  }).toPass({ timeout: 5000 })
})

for (const attributes of ['width="64" height="48"', 'viewBox="0 0 64 48"']) {
  test(`shows an SVG that has only ${attributes}`, async ({ page, start }) => {
    const { url } = await start(createCrtSite('red.svg', createRedSvg(attributes)))
    await page.goto(`${url}?t=8`)
    await expect.poll(() => measureRedRatio(page)).toBeGreaterThan(0.5)
  })
}

const VIDEO_FAULTS = {
  missing: (page) => page.route('**/files/*', (route) => route.fulfill({ status: 404 })),
  'in an unknown codec': (page) =>
    page.route('**/files/*', (route) =>
      route.fulfill({
        contentType: 'video/webm',
        body: Buffer.from(VIDEO.toString('latin1').replace('V_VP9', 'V_XYZ'), 'latin1'),
      }),
    ),
  // No Chromium setting blocks a muted video, so `play` rejects as Safari's does in low power mode.
  'blocked from autoplay': (page) =>
    page.addInitScript(
      () => (HTMLMediaElement.prototype.play = () => Promise.reject(new DOMException('', 'NotAllowedError'))),
    ),
}

for (const [faultName, injectFault] of Object.entries(VIDEO_FAULTS)) {
  test(`falls back to the text mode, with a message in the studio, if a video is ${faultName}`, async ({
    page,
    start,
  }) => {
    await injectFault(page)
    const { url } = await start(createCrtSite('video.webm', VIDEO))
    await page.goto(url, { waitUntil: 'networkidle' })
    await expectBackdrop(page, 'live')
    expect(await measureRedRatio(page)).toBe(0)
    expect((await captureBackdrop(page)).length).toBeGreaterThan(15_000)

    await page.goto(`${url}/studio`)
    await page.getByRole('radio', { name: 'Landing' }).check()
    await expect(
      page.getByText(faultName.includes('autoplay') ? 'will not play' : 'cannot decode'),
    ).toBeVisible()
  })
}
