// Changes routes, effects and sizes, and loses contexts, for the number of minutes in the first argument (default 20).
// Fails on any page error, on a backdrop that stops drawing, and on growing memory.
import assert from 'node:assert/strict'
import { chromium } from '@playwright/test'
import { getLaunchOptions } from '../../scripts/chromium.ts'
import { servePages } from '../../scripts/serve-pages.ts'
import { effectIds } from '../../src/backdrop/effects/index.ts'
import { hasScene } from '../../src/backdrop/effects/resolve-config.ts'
import { createSeededRandom } from '../../src/backdrop/renderer/random.ts'
import { watchFrames } from '../support/frames.ts'
import { measureMemory } from '../support/memory.ts'

const DURATION_MINUTES = Number(process.argv[2] ?? 20)
const SAMPLE_COUNT = 20
const SAMPLE_INTERVAL_MS = (DURATION_MINUTES * 60_000) / SAMPLE_COUNT
/** A context loss replaces the worker, which would hide a leak in it. So only the first samples include one. */
const LOSS_SAMPLE_COUNT = 10
/** More frequent losses would exceed the limit of three a minute. */
const MIN_LOSS_INTERVAL_MS = 21_000
const FRAME_TIMEOUT_MS = 20_000
const SCENE_IDS = effectIds.filter(hasScene)

const getRandom = createSeededRandom(1)
const getRandomInteger = (min, max) => min + Math.floor(getRandom() * (max - min))

const site = await servePages()
const browser = await chromium.launch(getLaunchOptions())
const page = await browser.newPage({ viewport: { width: 480, height: 480 } })
const errors = []
page.on('pageerror', (error) => errors.push(error.message))
const getFrameStats = await watchFrames(page)

// Clicks inside the page, because Playwright's own clicks would retain each element.
const selectEffect = (effectId) =>
  page.evaluate((id) => document.querySelector(`.effects input[value="${id}"]`).click(), effectId)

async function waitForFrames() {
  const { frames } = await getFrameStats()
  const deadline = Date.now() + FRAME_TIMEOUT_MS
  while ((await getFrameStats()).frames < frames + 3) {
    assert(Date.now() < deadline, `The backdrop drew no three frames within ${FRAME_TIMEOUT_MS} ms.`)
    await page.waitForTimeout(50)
  }
}

async function forceContextLoss() {
  const nextWorker = page.waitForEvent('worker')
  await page
    .workers()[0]
    .evaluate(() => globalThis.lastContext.getExtension('WEBGL_lose_context').loseContext())
  await nextWorker
  await waitForFrames()
}

const ACTIONS = [
  () => page.evaluate(() => history.go(location.pathname === '/' ? 1 : -1)),
  () => selectEffect(SCENE_IDS[getRandomInteger(0, SCENE_IDS.length)]),
  () => page.setViewportSize({ width: getRandomInteger(320, 640), height: getRandomInteger(240, 640) }),
]

await page.goto(site.url)
await page.getByRole('link', { name: 'Sign in' }).click()
await page.getByRole('button', { name: 'Backdrop', exact: true }).click()
await page.getByRole('radio', { name: 'Clouds' }).waitFor()

const samples = []
let actionCount = 0
for (let sampleIndex = 0; sampleIndex < SAMPLE_COUNT; sampleIndex++) {
  await waitForFrames()
  if (sampleIndex < LOSS_SAMPLE_COUNT && SAMPLE_INTERVAL_MS >= MIN_LOSS_INTERVAL_MS) await forceContextLoss()
  for (const endTime = Date.now() + SAMPLE_INTERVAL_MS; Date.now() < endTime; actionCount++) {
    await ACTIONS[getRandomInteger(0, ACTIONS.length)]()
    await waitForFrames()
  }
  // Each sample has the same scene, so that they are comparable.
  await selectEffect('ripple')
  await page.waitForTimeout(1500)
  samples.push(await measureMemory(page))
}
await browser.close()
await site.close()

console.table(samples)
console.log(`${actionCount} actions in ${DURATION_MINUTES} minutes`)
assert.deepEqual(errors, [])

const getMinimumOfThree = (metric, startIndex) =>
  Math.min(...samples.slice(startIndex, startIndex + 3).map((sample) => sample[metric]))
for (const [metric, baselineIndex] of Object.entries({
  page: 3,
  listeners: 3,
  worker: LOSS_SAMPLE_COUNT + 2,
})) {
  const [baseline, final] = [baselineIndex, SAMPLE_COUNT - 3].map((index) => getMinimumOfThree(metric, index))
  assert(final < 1.15 * baseline, `The metric "${metric}" grew from ${baseline} to ${final}.`)
}
