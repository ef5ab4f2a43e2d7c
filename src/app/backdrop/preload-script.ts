// Runs in a build before the app's entry has arrived: see src/config/vite/preload-script.ts. A worker cannot start while
// the page's thread is busy, so it starts now and tests for WebGL. Its downloads wait for the entry's to finish, and then
// overlap with the app's startup instead of delaying the form.
import { preloadScene, probeWebGl } from '../../backdrop/core/protocol.ts'
import { config } from '../config.ts'
import { hasSelection, parseUrlOverride, parseVisitorChoice } from './overrides.ts'

/** The URL of the worker's entry, relative to the page's `<base>`. The build defines it. */
declare const BACKDROP_WORKER_URL: string

function readVisitorChoice() {
  try {
    return parseVisitorChoice(JSON.parse(localStorage.getItem('foyer.backdrop') ?? ''))
  } catch {
    return {}
  }
}

function waitForEntry() {
  const entryUrl = document.querySelector<HTMLScriptElement>('script[type=module]')?.src ?? ''
  return new Promise<void>((resolve) => {
    const observer = new PerformanceObserver((entries) => {
      if (!entries.getEntriesByName(entryUrl).length) return
      observer.disconnect()
      resolve()
    })
    observer.observe({ type: 'resource', buffered: true })
  })
}

function startWorker() {
  const worker = new Worker(BACKDROP_WORKER_URL, { type: 'module' })
  // The app then starts another, and handles its failure.
  worker.onerror = () => (window.preloadedBackdropWorker = null)
  probeWebGl(worker)
  return (window.preloadedBackdropWorker = worker)
}

// A tab in the background has no animation frames, so it downloads nothing until it is shown.
requestAnimationFrame(async () => {
  if (window.preloadedBackdropWorker === null || window.top !== window) return
  const page = location.href.split(/[?#]/)[0] === document.baseURI ? 'landing' : 'login'
  const urlOverride = parseUrlOverride(location.search)
  const visitorChoice = config.backdrop.visitorsMayChoose ? readVisitorChoice() : {}
  const effectId = urlOverride.effect ?? visitorChoice.effect ?? config.backdrop[page].effect
  const worker = effectId !== 'none' && startWorker()

  await waitForEntry()
  const posterUrl = config.placeholders?.[page].posterUrl
  if (posterUrl && ![visitorChoice, urlOverride].some(hasSelection)) new Image().src = posterUrl
  if (worker) preloadScene(worker, effectId)
})
