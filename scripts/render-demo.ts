// Records the README's demo animation from the built app: the landing page, then the form. Needs ffmpeg with libwebp.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chromium } from '@playwright/test'
import { getLaunchOptions } from './chromium.ts'
import { servePages } from './serve-pages.ts'

const FPS = 12
const SEGMENTS = [
  { path: '', startSeconds: 1.2, endSeconds: 4.2 },
  { path: 'login?preset=dawn', startSeconds: 12, endSeconds: 16 },
]

// libwebp encodes whole frames. libwebp_anim would reuse blocks that barely change, which smears the clouds.
const FFMPEG_ARGUMENTS = `-loglevel error -y -framerate ${FPS} -i - -vf scale=800:-1 -c:v libwebp -quality 55 -loop 0 docs/portal.webp`

/** Runs in the page. Defines `drawFrameAt(seconds)`, which resolves once the worker has drawn that time. */
const SEEK_SCRIPT = `window.Worker = class extends Worker {
  constructor(...args) {
    super(...args)
    window.drawFrameAt = (seconds) => new Promise((resolve) => {
      this.addEventListener('message', ({ data }) => data.stats?.time === seconds && requestAnimationFrame(resolve))
      this.postMessage({ type: 'playback', playback: { isAnimating: false, fixedTimeSeconds: seconds } })
    })
  }
}`

const encoder = spawn('ffmpeg', FFMPEG_ARGUMENTS.split(' '), { stdio: ['pipe', 'inherit', 'inherit'] })
const site = await servePages()
const browser = await chromium.launch(getLaunchOptions())
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } })
await page.addInitScript(SEEK_SCRIPT)

// Each frame is drawn at a fixed time, so the animation is smooth at any rendering speed.
for (const { path, startSeconds, endSeconds } of SEGMENTS) {
  await page.goto(site.url + path)
  await page.locator('[data-backdrop=live]').waitFor()
  for (let seconds = startSeconds; seconds < endSeconds; seconds += 1 / FPS) {
    await page.evaluate(`drawFrameAt(${seconds})`)
    encoder.stdin.write(await page.screenshot({ animations: 'disabled' }))
  }
}

encoder.stdin.end()
await Promise.all([once(encoder, 'close'), browser.close(), site.close()])
