// Renders two posters of every preset in the built app to public/stills. The large one is the fallback without
// WebGL; the small one shows while loading, in the picker and in the docs. `npm run stills -- crt` renders one effect.
import { mkdirSync, writeFileSync } from 'node:fs'
import { chromium } from '@playwright/test'
import { effectIds, effects, isEffectId } from '../src/backdrop/effects/index.ts'
import { getPresetIds, hasPoster } from '../src/backdrop/effects/resolve-config.ts'
import { getLaunchOptions } from './chromium.ts'
import { hideUiStyle, servePages } from './serve-pages.ts'

const OUTPUT_DIRECTORY = 'public/stills'
const TIME_SECONDS = 12
const VIEWPORT = { width: 1600, height: 1000 }
const VARIANTS = [
  { suffix: '', width: 1600, quality: 0.8, maxBytes: 200_000 },
  { suffix: '.small', width: 320, quality: 0.9, maxBytes: 6000 },
]

// The page's globals that `encodeWebp` uses. Scripts are type-checked without the DOM library.
declare function createImageBitmap(blob: Blob, options: object): Promise<{ width: number; height: number }>
declare class OffscreenCanvas {
  constructor(width: number, height: number)
  getContext(type: '2d'): { drawImage(image: object, x: number, y: number): void }
  convertToBlob(options: { type: string; quality: number }): Promise<Blob>
}

/** Runs in the page. Returns `png` as WebP, at `quality` or the highest lower one that fits in `maxBytes`. */
async function encodeWebp({ png, ...variant }: { png: Uint8Array<ArrayBuffer> } & (typeof VARIANTS)[number]) {
  const image = await createImageBitmap(new Blob([png]), {
    resizeWidth: variant.width,
    resizeQuality: 'high',
  })
  const canvas = new OffscreenCanvas(image.width, image.height)
  canvas.getContext('2d').drawImage(image, 0, 0)
  for (let { quality } = variant; ; quality -= 0.05) {
    const blob = await canvas.convertToBlob({ type: 'image/webp', quality })
    if (blob.size <= variant.maxBytes || quality < 0.3) return blob.bytes()
  }
}

const requestedIds = process.argv.length > 2 ? process.argv.slice(2) : effectIds
const unknownId = requestedIds.find((id): boolean => !isEffectId(id))
if (unknownId) throw new Error(`Unknown effect "${unknownId}". The effects are: ${effectIds.join(', ')}.`)

const site = await servePages()
const browser = await chromium.launch(getLaunchOptions())
mkdirSync(OUTPUT_DIRECTORY, { recursive: true })

try {
  for (const effect of requestedIds.filter(isEffectId))
    for (const preset of getPresetIds(effect).filter((id) => hasPoster(effect, id))) {
      const page = await browser.newPage({ viewport: VIEWPORT })
      // A poster is shared by all companies, so it has no logo.
      site.backdrop.login = {
        effect,
        preset,
        settings: 'logo' in effects[effect].settings ? { logo: '' } : {},
      }
      page.on('pageerror', (error) => console.error(`${effect} ${preset}: ${error.message}`))
      await page.goto(`${site.url}login?t=${TIME_SECONDS}`)
      await page.locator('[data-backdrop=paused]').waitFor()
      const png = new Uint8Array(await page.screenshot({ animations: 'disabled', style: hideUiStyle }))
      for (const variant of VARIANTS) {
        const webp = await page.evaluate(encodeWebp, { png, ...variant })
        writeFileSync(`${OUTPUT_DIRECTORY}/${effect}-${preset}${variant.suffix}.webp`, webp)
      }
      console.log(`${effect} ${preset}`)
      await page.close()
    }
} finally {
  await browser.close()
  await site.close()
}
