// Measures a page from outside: frame rate, CPU time of the whole browser, and keystroke-to-paint latency.
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium } from '@playwright/test'
import { getLaunchOptions, SOFTWARE_WEBGL } from '../../scripts/chromium.ts'
import { watchFrames } from '../support/frames.ts'

const HARDWARE_FLAGS = ['--enable-gpu', '--ignore-gpu-blocklist']
/** Without these, vsync would hide a GPU's frame time. */
const UNCAPPED_FLAGS = ['--disable-frame-rate-limit', '--disable-gpu-vsync']
const SAMPLE_MS = 3000
const FRAME_TIMEOUT_MS = 40_000
const KEYSTROKE_COUNT = 12
/** The Event Timing API reports no shorter duration. */
const MIN_EVENT_DURATION_MS = 16

/** Returns the name and the Chromium flags of the hardware GPU if there is one, or else of software WebGL. */
export async function detectGpu() {
  const browser = await chromium.launch(getLaunchOptions(HARDWARE_FLAGS))
  const page = await browser.newPage()
  const name = await page.evaluate(() => {
    const gl = new OffscreenCanvas(1, 1).getContext('webgl2')
    return gl?.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL)
  })
  await browser.close()
  if (!name || /swiftshader|llvmpipe|basic render/i.test(name))
    return { name: 'software WebGL', isHardware: false, flags: SOFTWARE_WEBGL, uncappedFlags: SOFTWARE_WEBGL }
  return {
    name,
    isHardware: true,
    flags: HARDWARE_FLAGS,
    uncappedFlags: [...HARDWARE_FLAGS, ...UNCAPPED_FLAGS],
  }
}

/** Resolves with the frame statistics once `count` more frames have started. */
async function waitForFrames(getFrameStats, count) {
  const deadline = performance.now() + FRAME_TIMEOUT_MS
  const { frames: startCount } = await getFrameStats()
  while (performance.now() < deadline) {
    const stats = await getFrameStats()
    if (stats.frames >= startCount + count) return stats
    await sleep(25)
  }
  throw new Error(`The page did not draw ${count} frames within ${FRAME_TIMEOUT_MS} ms.`)
}

/** Samples from one frame boundary to another, so that frames longer than `SAMPLE_MS` are also counted correctly. */
async function measureFrameCost(browser, getFrameStats) {
  const session = await browser.newBrowserCDPSession()
  async function takeSample() {
    const stats = await waitForFrames(getFrameStats, 1)
    const { processInfo } = await session.send('SystemInfo.getProcessInfo')
    const cpuSeconds = processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0)
    return { ...stats, cpuSeconds, seconds: performance.now() / 1000 }
  }
  const start = await takeSample()
  await sleep(SAMPLE_MS)
  const end = await takeSample()
  const [frames, cpuSeconds, seconds] = ['frames', 'cpuSeconds', 'seconds'].map(
    (key) => end[key] - start[key],
  )
  return {
    buffer: end.size,
    fps: frames / seconds,
    cores: cpuSeconds / seconds,
    cpuMs: (1000 * cpuSeconds) / frames,
  }
}

/** Returns the median in ms. An unreported keystroke counts as `MIN_EVENT_DURATION_MS`. */
async function measureKeystrokeLatency(page) {
  await page.evaluate((durationThreshold) => {
    window.keyDurations = []
    new PerformanceObserver((list) =>
      window.keyDurations.push(...list.getEntriesByName('keydown').map(({ duration }) => duration)),
    ).observe({ type: 'event', durationThreshold })
  }, MIN_EVENT_DURATION_MS)
  await page.focus('input[autocomplete~=username]')
  await page.keyboard.type('a'.repeat(KEYSTROKE_COUNT), { delay: 130 })
  await sleep(1000)
  const reported = await page.evaluate(() => window.keyDurations)
  const durations = [...Array(KEYSTROKE_COUNT).fill(MIN_EVENT_DURATION_MS), ...reported.sort((a, b) => a - b)]
  return durations.slice(-KEYSTROKE_COUNT)[KEYSTROKE_COUNT / 2]
}

/**
 * Measures `url` in a new browser, `warmupSeconds` after its first frames.
 * If `startPaused` is true, the backdrop first draws a paused frame, which completes its one-time refinement.
 */
export async function measurePage(url, { flags, screen, warmupSeconds = 0.5, startPaused, measureKeys }) {
  const browser = await chromium.launch(getLaunchOptions(flags))
  try {
    const page = await browser.newPage({ ...screen, reducedMotion: startPaused ? 'reduce' : 'no-preference' })
    const getFrameStats = await watchFrames(page)
    page.on('pageerror', (error) => console.error(`${url}: ${error.message}`))
    await page.goto(url)
    if (startPaused) {
      await page.locator('[data-backdrop=paused]').waitFor({ timeout: FRAME_TIMEOUT_MS })
      await page.emulateMedia({ reducedMotion: 'no-preference' })
    }
    await waitForFrames(getFrameStats, 3)
    await sleep(1000 * warmupSeconds)
    const cost = await measureFrameCost(browser, getFrameStats)
    console.error(`${new URL(url).search}: ${cost.cpuMs.toFixed(1)} ms of CPU per frame`)
    return measureKeys ? { ...cost, keyMs: await measureKeystrokeLatency(page) } : cost
  } finally {
    await browser.close()
  }
}
