// Load times on a slow network and CPU, and the backdrop's own latencies.
// FOYER_BASELINE_DIRECTORY names a built checkout of an earlier release, whose /login is then measured in alternation.
// FOYER_BENCH_SECTIONS selects from: login, pages, effects.
import { join } from 'node:path'
import { chromium } from '@playwright/test'
import { getLaunchOptions } from '../../scripts/chromium.ts'
import { effectIds } from '../../src/backdrop/effects/index.ts'
import { hasScene } from '../../src/backdrop/effects/resolve-config.ts'
import { ADMIN, startPortal } from '../server/support/portal.ts'
import { median } from './median.ts'

const SLOW_NETWORK = {
  offline: false,
  latency: 150,
  downloadThroughput: 1.6e6 / 8,
  uploadThroughput: 750e3 / 8,
}
const CPU_SLOWDOWN = 4
const CONDITIONS = `at 1.6 Mbit/s and 150 ms a round trip, with the page's CPU ${CPU_SLOWDOWN} times slower`
const ROUND_COUNT = 7
const SCENE_IDS = effectIds.filter(hasScene)

/** 2,000 lines of 40 characters, from a range of 3,000 CJK ideographs. */
const CHINESE_TEXT = Array.from({ length: 2000 }, (_, line) =>
  Array.from({ length: 40 }, (_, column) =>
    String.fromCodePoint(0x4e00 + ((line * 7919 + column * 104_729) % 3000)),
  ).join(''),
).join('\n')

/** Runs in the page. Records in `window.milestones` the time of each milestone, and of each worker message by type. */
function recordMilestones() {
  const milestones = (window.milestones = {})
  new MutationObserver(() => {
    const backdrop = document.querySelector('[data-backdrop]')
    if (document.querySelector('h1')) milestones.form ??= performance.now()
    if (backdrop?.style.background.includes('stills/')) milestones.posterStyle ??= performance.now()
    if (backdrop?.dataset.backdrop === 'live') milestones.firstFrame ??= performance.now()
  }).observe(document, { childList: true, subtree: true, attributeFilter: ['data-backdrop'] })
  window.Worker = class extends Worker {
    constructor(...args) {
      super(...args)
      this.addEventListener('message', ({ data }) => (milestones[data.type] = performance.now()))
    }
  }
}

/** Runs in the page. Returns when the poster was both downloaded and in the DOM, or undefined if there was none. */
function getPosterTime() {
  const entry = performance.getEntriesByType('resource').find(({ name }) => name.includes('/stills/'))
  return entry && Math.round(Math.max(entry.responseEnd, window.milestones.posterStyle))
}

const browser = await chromium.launch(getLaunchOptions())

/** Opens a page with an empty cache. */
async function openPage({ isThrottled = false } = {}) {
  const page = await browser.newPage()
  await page.addInitScript(recordMilestones)
  if (isThrottled) {
    const session = await page.context().newCDPSession(page)
    await session.send('Network.enable')
    await session.send('Network.emulateNetworkConditions', SLOW_NETWORK)
    await session.send('Emulation.setCPUThrottlingRate', { rate: CPU_SLOWDOWN })
  }
  return page
}

async function waitForMilestone(page, name) {
  // Polling on animation frames would add work to the page under measurement.
  const handle = await page.waitForFunction((key) => window.milestones[key], name, { polling: 250 })
  return Math.round(await handle.jsonValue())
}

/** Returns the milliseconds from `changeInput`, which returns its start time, to the next milestone `name`. */
async function measureLatency(page, input, changeInput, name) {
  await page.evaluate((key) => (window.milestones[key] = undefined), name)
  const startTime = await input.evaluate(changeInput)
  return (await waitForMilestone(page, name)) - Math.round(startTime)
}

async function measureLogin(portal) {
  const { FOYER_BASELINE_DIRECTORY: baselineDirectory } = process.env
  const baseline =
    baselineDirectory && (await startPortal({ main: join(baselineDirectory, 'dist/server/main.js') }))
  const portals = Object.entries({ current: portal, ...(baseline && { baseline }) })
  const samples = { current: [], baseline: [] }
  for (let round = 0; round < ROUND_COUNT; round++) {
    for (const [name, { url }] of round % 2 ? portals : portals.toReversed()) {
      const page = await openPage({ isThrottled: true })
      await page.goto(`${url}/login`, { waitUntil: 'commit' })
      const firstFrame = await waitForMilestone(page, 'firstFrame')
      samples[name].push({
        form: await waitForMilestone(page, 'form'),
        poster: await page.evaluate(getPosterTime),
        firstFrame,
      })
      await page.close()
    }
  }
  if (baseline) await baseline.stop()

  const getMedians = (name) =>
    Object.fromEntries(
      ['form', 'poster', 'firstFrame'].map((key) => [
        key,
        median(samples[name].map((sample) => sample[key])),
      ]),
    )
  const medians = Object.fromEntries(portals.map(([name]) => [name, getMedians(name)]))
  console.log(`Cold /login: median milliseconds of ${ROUND_COUNT} loads, ${CONDITIONS}`)
  console.table(medians)
  const { current } = medians
  console.log(`The poster follows the form by ${current.poster - current.form} ms (target: at most 200).`)
  if (!baseline) return
  const speedup = medians.baseline.firstFrame / current.firstFrame
  console.log(
    `The first frame is ${speedup.toFixed(2)} times sooner than the baseline's (target: at least 1.6).`,
  )
  console.log(
    `The form takes ${(current.form / medians.baseline.form).toFixed(2)} times as long (target: at most 1.15).`,
  )
}

async function measurePages(portal) {
  const results = {}
  for (const path of ['/', '/login', '/apps', '/account', '/admin', '/studio']) {
    const page = await openPage({ isThrottled: true })
    const data = { name: ADMIN.email, password: ADMIN.password }
    if (path !== '/login')
      await page.request.post(`${portal.url}/api/sign-in/password`, { data, headers: { origin: portal.url } })
    results[path] = {}
    for (const cacheState of ['cold', 'warm']) {
      await page.goto('about:blank')
      await page.goto(portal.url + path)
      results[path][`${cacheState} usable`] = await waitForMilestone(page, 'form')
      results[path][`${cacheState} first frame`] = await waitForMilestone(page, 'firstFrame')
    }
    await page.close()
  }
  console.log(`Milliseconds ${CONDITIONS}`)
  console.table(results)
}

async function measureEffects(portal) {
  const backdrop = { landing: { effect: 'crt', settings: { logo: '星海科技', text: CHINESE_TEXT } } }
  const chinesePortal = await startPortal({ config: JSON.stringify({ backdrop }) })
  const urls = Object.fromEntries(SCENE_IDS.map((id) => [id, `${portal.url}/?effect=${id}`]))
  const results = {}
  for (const [name, url] of Object.entries({ ...urls, 'crt, 2,000 lines of Chinese': chinesePortal.url })) {
    const page = await openPage()
    await page.goto(url)
    results[name] = { 'first frame': await waitForMilestone(page, 'firstFrame') }
    await page.close()
  }
  await chinesePortal.stop()

  const studio = await openPage()
  await studio.goto(`${portal.url}/studio?effect=${SCENE_IDS.at(-1)}&t=8`)
  await waitForMilestone(studio, 'drawn')
  const clickInput = (input) => [performance.now(), input.click()][0]
  const incrementInput = (input) =>
    [performance.now(), input.stepUp(), input.dispatchEvent(new Event('input'))][0]
  for (const id of SCENE_IDS) {
    const radio = studio.locator(`.effects input[value="${id}"]`)
    const slider = studio.locator('.setting').filter({ hasText: 'Speed' }).locator('[type=range]').first()
    results[id]['paused switch'] = await measureLatency(studio, radio, clickInput, 'drawn')
    results[id]['slider to frame'] = await measureLatency(studio, slider, incrementInput, 'drawn')
  }
  await studio.close()
  console.log('Milliseconds on loopback, at 1280×720')
  console.table(results)
}

const SECTIONS = { login: measureLogin, pages: measurePages, effects: measureEffects }

const portal = await startPortal()
try {
  for (const name of process.env.FOYER_BENCH_SECTIONS?.split(',') ?? Object.keys(SECTIONS))
    await SECTIONS[name](portal)
} finally {
  await Promise.all([browser.close(), portal.stop()])
}
