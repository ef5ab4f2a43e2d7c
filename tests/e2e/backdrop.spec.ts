import { captureBackdrop, expect, expectBackdrop, getNameField, signIn, test } from '../support/browser.ts'
import { watchFrames } from '../support/frames.ts'
import { measureMemory } from '../support/memory.ts'

test.use({ viewport: { width: 640, height: 640 } })

let getFrameStats
test.beforeEach(async ({ page }) => (getFrameStats = await watchFrames(page)))

async function expectFrames(count = 3) {
  const { frames } = await getFrameStats()
  await expect.poll(async () => (await getFrameStats()).frames).toBeGreaterThanOrEqual(frames + count)
}

/** Waits for 0.6 s without a frame. Frames that were already scheduled may come first. */
async function expectNoFrames(page) {
  await expect(async () => {
    const { frames } = await getFrameStats()
    await page.waitForTimeout(600)
    expect((await getFrameStats()).frames).toBe(frames)
  }).toPass({ timeout: 5000 })
}

const openPicker = (page) => page.getByRole('button', { name: 'Backdrop', exact: true }).click()

test('animates the landing page and the sign-in page', async ({ page }) => {
  for (const path of ['/', '/login']) {
    await page.goto(path)
    await expectBackdrop(page, 'live')
    const screenshot = await captureBackdrop(page)
    // A uniform image compresses to a few kilobytes.
    expect(screenshot.length).toBeGreaterThan(20_000)
    await expectFrames()
    expect(screenshot.equals(await captureBackdrop(page))).toBe(false)
  }
})

test('draws the same frame for the same t on every load, even at six weeks', async ({ page }) => {
  async function captureAt(time) {
    await page.goto(`/login?t=${time}`)
    await expectBackdrop(page, 'paused')
    await expectNoFrames(page)
    return captureBackdrop(page)
  }
  const sixWeeks = 42 * 86_400
  const screenshot = await captureAt(sixWeeks)
  expect(screenshot.equals(await captureAt(sixWeeks))).toBe(true)
  expect(screenshot.equals(await captureAt(sixWeeks + 1 / 60))).toBe(false)
})

test('draws no frames while paused, and stores that with the effect and preset', async ({ page }) => {
  await page.goto('/login')
  await openPicker(page)
  await page.getByRole('radio', { name: 'CRT' }).check()
  await page.getByRole('radio', { name: 'Amber' }).check()
  await page.getByRole('button', { name: 'Pause the backdrop' }).click()
  await expectNoFrames(page)

  await page.reload()
  await expectBackdrop(page, 'paused')
  await expectNoFrames(page)
  await openPicker(page)
  await expect(page.getByRole('radio', { name: 'Amber' })).toBeChecked()
  await page.getByRole('button', { name: 'Play the backdrop' }).click()
  await expectFrames()
})

test('shows a poster with the form while three.js is still loading', async ({ page, context }) => {
  const { promise: isReleased, resolve: release } = Promise.withResolvers()
  await context.route('**/assets/player-*.js', (route) => isReleased.then(() => route.continue()))
  const posterResponse = page.waitForResponse('**/stills/clouds-day.small.webp')
  // The scene does not wait for the player.
  const sceneRequest = context.waitForEvent('request', (request) => request.url().includes('/scene-'))
  await page.goto('/login', { waitUntil: 'commit' })
  await expect(getNameField(page)).toBeVisible()
  await Promise.all([posterResponse, sceneRequest])
  await expect(page.locator('[data-backdrop=loading]')).toHaveCSS(
    'background-image',
    /clouds-day\.small\.webp/,
  )
  release()
  await expectBackdrop(page, 'live')
})

test("draws at the screen's resolution with quality=full", async ({ page }) => {
  await page.setViewportSize({ width: 320, height: 200 })
  await page.goto('/login?quality=full')
  await expectFrames()
  expect((await getFrameStats()).size).toBe('320x200')
})

test('opens and closes the picker without the popover API', async ({ page }) => {
  await page.addInitScript(() => {
    for (const name of ['popover', 'showPopover', 'hidePopover', 'togglePopover'])
      Reflect.deleteProperty(HTMLElement.prototype, name)
  })
  const picker = page.getByRole('region', { name: 'Backdrop' })
  await page.goto('/login?effect=none')
  await openPicker(page)
  // Unlike the properties, the attributes cannot be disabled, so check that nothing relies on them.
  await expect(page.locator('[popover], [popovertarget]')).toHaveCount(0)
  await picker.getByRole('radio', { name: 'Paper' }).check()
  await page.keyboard.press('Escape')
  await expect(picker).toBeHidden()
  await expect(page.getByRole('button', { name: 'Backdrop', exact: true })).toBeFocused()
  await openPicker(page)
  await expect(picker.getByRole('radio', { name: 'Paper' })).toBeChecked()
  await page.mouse.click(5, 5)
  await expect(picker).toBeHidden()
})

test('shows one rendered frame under reduced motion, even after a failed sign-in', async ({ page }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' })
  await page.goto('/login')
  await expectBackdrop(page, 'paused')
  const before = await captureBackdrop(page)
  expect(before.length).toBeGreaterThan(20_000)
  await signIn(page, { email: 'nobody', password: 'wrong' })
  await expect(page.getByRole('alert')).not.toBeEmpty()
  await expectNoFrames(page)
  expect(before.equals(await captureBackdrop(page))).toBe(true)
})

test('draws no frames in a hidden tab', async ({ page }) => {
  // A headless browser has no hidden tabs, so this simulates the property and its event.
  const setVisibility = (value) =>
    page.evaluate((state) => {
      Object.defineProperty(document, 'visibilityState', { value: state, configurable: true })
      document.dispatchEvent(new Event('visibilitychange'))
    }, value)
  await page.goto('/login')
  await expectFrames()
  await setVisibility('hidden')
  await expectNoFrames(page)
  await setVisibility('visible')
  await expectFrames()
})

test('sends the worker the failure and success signals, and no keystroke', async ({ page }) => {
  await page.goto('/login')
  await expectBackdrop(page, 'live')
  const [worker] = page.workers()
  await worker.evaluate(() => {
    globalThis.messageTypes = []
    addEventListener('message', ({ data }) => globalThis.messageTypes.push(data.signal ?? data.type))
  })
  const getMessageTypes = () => worker.evaluate(() => globalThis.messageTypes)
  await getNameField(page).pressSequentially('typing')
  expect(await getMessageTypes()).toEqual([])
  await signIn(page, { email: 'nobody', password: 'wrong' })
  await expect.poll(getMessageTypes).toContain('failure')
  await signIn(page)
  await expect.poll(getMessageTypes).toContain('success')
})

test('neither restarts nor clears the canvas when the height changes', async ({ page }) => {
  await page.goto('/login?t=30')
  await expectBackdrop(page, 'paused')
  const before = await captureBackdrop(page)
  const [worker] = page.workers()
  // A resize clears the canvas, so a blank frame shows unless the same task draws.
  await worker.evaluate(() => {
    const { set, get } = Object.getOwnPropertyDescriptor(OffscreenCanvas.prototype, 'height')
    globalThis.resizes = []
    function recordResize(height) {
      const { frames } = globalThis.frameStats
      if (this === globalThis.lastContext.canvas)
        queueMicrotask(() => globalThis.resizes.push(globalThis.frameStats.frames > frames))
      set.call(this, height)
    }
    Object.defineProperty(OffscreenCanvas.prototype, 'height', { get, set: recordResize })
  })
  for (const [index, height] of [400, 640].entries()) {
    await page.setViewportSize({ width: 640, height })
    await expect.poll(() => worker.evaluate(() => globalThis.resizes)).toEqual(Array(index + 1).fill(true))
  }
  expect(page.workers()).toEqual([worker])
  await expect.poll(async () => before.equals(await captureBackdrop(page))).toBe(true)
})

for (const isRestored of [true, false]) {
  test(`resumes after a context loss that is ${isRestored ? 'restored' : 'never restored'}`, async ({
    page,
  }) => {
    await page.goto('/login')
    await expectFrames()
    const nextWorker = page.waitForEvent('worker')
    await page.workers()[0].evaluate((shouldRestore) => {
      const context = globalThis.lastContext.getExtension('WEBGL_lose_context')
      context.loseContext()
      if (shouldRestore) setTimeout(() => context.restoreContext())
    }, isRestored)
    await nextWorker
    await expectBackdrop(page, 'live')
    await expectFrames()
    expect(page.workers()).toHaveLength(1)
    await signIn(page)
    await expect(page).toHaveURL('/apps')
  })
}

for (const chunkName of ['LiveBackdrop', 'worker', 'player', 'scene']) {
  test(`shows the fallback if the ${chunkName} chunk fails to load`, async ({ page, context }) => {
    await context.route(`**/assets/${chunkName}-*.js`, (route) => route.abort())
    await page.goto('/login')
    await expectBackdrop(page, 'still')
    await signIn(page)
    await expect(page).toHaveURL('/apps')
  })
}

test('keeps other scenes working after one fails to load', async ({ page, context }) => {
  await page.goto('/')
  await expectBackdrop(page, 'live')
  await context.route('**/assets/scene-*.js', (route) => route.abort())
  await page.getByRole('link', { name: 'Sign in' }).click()
  await expectBackdrop(page, 'still')
  await context.unrouteAll()
  await page.goBack()
  await expectBackdrop(page, 'live')
})

test('starts no worker for the effect "none"', async ({ page }) => {
  await page.goto('/login?effect=none', { waitUntil: 'networkidle' })
  await expectBackdrop(page, 'still')
  expect(page.workers()).toEqual([])
})

const STORAGE_FAULTS = {
  blocked: () =>
    Object.defineProperty(window, 'localStorage', {
      get: () => {
        throw new DOMException('Denied', 'SecurityError')
      },
    }),
  malformed: () => Object.assign(localStorage, { 'foyer.backdrop': '{"effect":', 'foyer.language': '[]' }),
  outdated: () => (localStorage['foyer.backdrop'] = '{"effect":"lava","preset":"hot","paused":3}'),
}
for (const [faultName, injectFault] of Object.entries(STORAGE_FAULTS)) {
  test(`uses the defaults if storage is ${faultName}`, async ({ page }) => {
    await page.addInitScript(injectFault)
    await page.goto('/login')
    await expectBackdrop(page, 'live')
    await openPicker(page)
    await expect(page.getByRole('radio', { name: 'Clouds' })).toBeChecked()
    await page.getByRole('button', { name: 'Pause the backdrop' }).click()
    await expectBackdrop(page, 'paused')
  })
}

test('keeps one worker, constant memory and one frame loop over 50 changes of route and effect', async ({
  page,
}) => {
  let workerCount = 0
  page.on('worker', () => workerCount++)
  await page.setViewportSize({ width: 320, height: 240 })
  await page.goto('/')
  await page.getByRole('link', { name: 'Sign in' }).click()
  await expectBackdrop(page, 'live')
  // The worker posts `drawn` each time that a new effect is on the canvas.
  await page.workers()[0].evaluate(() => {
    const originalPost = postMessage
    globalThis.postMessage = (message) => (
      message.type === 'drawn' && globalThis.onDrawn?.(),
      originalPost(message)
    )
  })
  let historyStep = 1
  async function navigateRepeatedly(count) {
    for (let index = 0; index < count; index++) {
      await page
        .workers()[0]
        .evaluate(() => void (globalThis.nextDraw = new Promise((resolve) => (globalThis.onDrawn = resolve))))
      await page.evaluate((step) => history.go(step), (historyStep *= -1))
      await page.workers()[0].evaluate(() => globalThis.nextDraw)
    }
  }
  await expectFrames(10)
  // Both samples are taken on the landing page, because the memory of clouds depends on how far it has refined.
  await navigateRepeatedly(11)
  const before = await measureMemory(page)
  await navigateRepeatedly(40)
  const after = await measureMemory(page)

  expect(workerCount).toBe(1)
  expect(after.worker - before.worker).toBeLessThan(1_500_000)
  expect(after.page - before.page).toBeLessThan(700_000)
  expect(after.listeners).toBeLessThanOrEqual(before.listeners)
  await page.getByRole('button', { name: 'Pause the backdrop' }).click()
  await expectNoFrames(page)
})
