declare global {
  interface Window {
    /** The worker that preload-script.ts started, or null once the app needs none from it. */
    preloadedBackdropWorker?: Worker | null
  }
}

/** Returns the worker for all built-in effects: the preloaded one first, and a new one after that. */
export function createWorker(): Worker {
  const worker =
    window.preloadedBackdropWorker ??
    new Worker(new URL('@/backdrop/effects/worker.ts', import.meta.url), { type: 'module' })
  window.preloadedBackdropWorker = null
  return worker
}

/** Loads the backdrop's component with the definitions of all effects. */
export const loadLiveBackdrop = () => import('./LiveBackdrop.vue')

/** Starts that download while the app is still starting. BackdropCanvas.vue repeats it, and handles a failure. */
export function preloadBackdrop() {
  requestAnimationFrame(() => loadLiveBackdrop().catch(() => {}))
}
