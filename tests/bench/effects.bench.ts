// Compares each effect on /login with its baselines, which run on an otherwise empty page. Environment variables:
//   EFFECTS  comma-separated effect ids; default: all
//   SIZES    comma-separated keys of PIXEL_RATIOS; default: 1280x720
//   MODES    "full" (uncapped, at the screen's resolution), "default" (as a visitor gets it), or both (the default)
import { execSync } from 'node:child_process'
import { preview } from 'vite'
import { servePages } from '../../scripts/serve-pages.ts'
import { effectIds } from '../../src/backdrop/effects/index.ts'
import { hasScene } from '../../src/backdrop/effects/resolve-config.ts'
import { detectGpu, measurePage } from './meter.ts'

const PIXEL_RATIOS = { '390x844': 3, '1280x720': 1, '1920x1080': 1, '3840x2160': 1 }

/** Query strings of baselines/index.html: see classic.ts and peers.ts. */
const BASELINES = {
  clouds: ['classic=clouds', 'peer=vanta-clouds'],
  crt: ['classic=crt'],
  streaks: ['classic=streaks'],
  wave: ['peer=vanta-waves'],
  gradient: ['peer=paper-mesh'],
  network: ['peer=tsparticles', 'peer=vanta-net'],
  globe: ['peer=cobe'],
}
/** Excludes the start-up animation of crt. */
const WARMUP_SECONDS = { crt: 3 }
/** Lets adaptive quality converge. */
const ADAPTATION_SECONDS = 6

function readListVariable(name, allowedValues, defaultValues = allowedValues) {
  const values = process.env[name]?.split(',') ?? defaultValues
  const unknown = values.find((value) => !allowedValues.includes(value))
  if (unknown) throw new Error(`${name} contains "${unknown}". Allowed values: ${allowedValues.join(', ')}.`)
  return values
}

const selectedEffectIds = readListVariable('EFFECTS', effectIds.filter(hasScene))
const sizes = readListVariable('SIZES', Object.keys(PIXEL_RATIOS), ['1280x720'])
const modes = readListVariable('MODES', ['full', 'default'])

try {
  execSync('npm ls', { cwd: import.meta.dirname, stdio: 'ignore' })
} catch {
  execSync('npm ci --include=dev --ignore-scripts', { cwd: import.meta.dirname, stdio: 'inherit' })
}

// The baselines are plain JavaScript modules, so they are served as they are.
const baselineServer = await preview({
  configFile: false,
  logLevel: 'error',
  root: 'tests',
  build: { outDir: 'bench' },
  preview: { host: '127.0.0.1', port: 0 },
  plugins: [
    {
      name: 'serve-typescript-as-javascript',
      configurePreviewServer({ middlewares }) {
        middlewares.use((request, response, next) => {
          if (request.url.endsWith('.ts')) response.setHeader('content-type', 'text/javascript')
          next()
        })
      },
    },
  ],
})
const baselineUrl = `${baselineServer.resolvedUrls.local[0]}baselines/index.html`
const site = await servePages()
const gpu = await detectGpu()

/** The frame time on a hardware GPU; in software, the CPU time of the whole browser. */
const getFrameCost = ({ fps, cpuMs }) => (gpu.isHardware ? 1000 / fps : cpuMs)

async function measureFullQuality(screen) {
  const options = { screen, flags: gpu.uncappedFlags }
  const rows = { floor: await measurePage(`${baselineUrl}?classic=floor`, options) }
  for (const effectId of selectedEffectIds) {
    const effectOptions = { ...options, warmupSeconds: WARMUP_SECONDS[effectId] }
    const url = `${site.url}login?effect=${effectId}&quality=full`
    rows[effectId] = await measurePage(url, { ...effectOptions, startPaused: true })
    for (const query of BASELINES[effectId] ?? []) {
      const baseline = await measurePage(`${baselineUrl}?${query}&equalPixels`, effectOptions)
      if (baseline.buffer !== rows[effectId].buffer)
        throw new Error(
          `${query} drew ${baseline.buffer} pixels, but ${effectId} drew ${rows[effectId].buffer}.`,
        )
      rows[`  ${query}`] = { ...baseline, costRatio: getFrameCost(baseline) / getFrameCost(rows[effectId]) }
    }
  }
  return rows
}

async function measureDefaults(screen) {
  const options = { screen, flags: gpu.flags, measureKeys: true }
  const rows = {}
  for (const effectId of selectedEffectIds) {
    const url = `${site.url}login?effect=${effectId}`
    rows[effectId] = await measurePage(url, { ...options, warmupSeconds: ADAPTATION_SECONDS })
    for (const query of BASELINES[effectId] ?? [])
      if (query.startsWith('peer='))
        rows[`  ${query}`] = await measurePage(`${baselineUrl}?${query}`, options)
  }
  return rows
}

try {
  for (const size of sizes) {
    const [width, height] = size.split('x').map(Number)
    const screen = { viewport: { width, height }, deviceScaleFactor: PIXEL_RATIOS[size] }
    for (const mode of modes) {
      const rows = await (mode === 'full' ? measureFullQuality(screen) : measureDefaults(screen))
      for (const row of Object.values(rows))
        for (const key in row) if (typeof row[key] === 'number') row[key] = Number(row[key].toPrecision(3))
      console.log(`${size} at pixel ratio ${PIXEL_RATIOS[size]}, ${mode} quality, on ${gpu.name}`)
      console.table(rows)
    }
  }
} finally {
  await baselineServer.close()
  await site.close()
}
