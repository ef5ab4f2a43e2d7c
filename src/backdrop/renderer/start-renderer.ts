// This module must not import three.js statically: a browser without WebGL never downloads it.
import type { BackdropErrorCode, PageMessage, WorkerMessage } from '../core/protocol.ts'
import { createWebGlContext, isWebGlAvailable, WebGlUnavailableError } from './context.ts'
import type { Player } from './player.ts'
import type { SceneLoader } from './scene.ts'

const postToPage = (message: WorkerMessage) => postMessage(message)

const postError = (code: BackdropErrorCode, message: string) =>
  postToPage({ type: 'error', error: { code, message } })

/** Forwards an uncaught error to the page, which shows the fallback. It does not become an error of the page. */
function onUncaughtError(event: Event, error: unknown) {
  event.preventDefault()
  const code = error instanceof WebGlUnavailableError ? 'webgl-unavailable' : 'worker-failed'
  postError(code, error instanceof Error ? error.message : String(error))
}

/**
 * Makes the calling worker a backdrop renderer. Call it once, at the top level of the worker's entry module.
 * @param loadScene Loads the scene of an effect. It is called only where WebGL 2 is available.
 * @example startRenderer(async () => (await import('./scene.ts')).default)
 */
export function startRenderer(loadScene: SceneLoader) {
  let playerPromise: Promise<Player> | undefined
  let hasWebGl: boolean | undefined

  /** Downloads the player and a scene in parallel. A failure recurs, and is reported, once they are needed. */
  function downloadModules(effectId: string) {
    if (hasWebGl) void Promise.allSettled([import('./player.ts'), loadScene(effectId)])
  }

  async function createPlayer(canvas: OffscreenCanvas) {
    canvas.addEventListener('webglcontextlost', () =>
      postError('context-lost', 'The WebGL context was lost.'),
    )
    const gl = createWebGlContext(canvas)
    hasWebGl = true
    const { Player } = await import('./player.ts')
    return new Player(canvas, gl, loadScene, postToPage)
  }

  addEventListener('message', async ({ data: message }: MessageEvent<PageMessage>) => {
    switch (message.type) {
      case 'probe':
      case 'preload':
        hasWebGl ??= isWebGlAvailable()
        if (message.type === 'preload') downloadModules(message.effectId)
        break
      case 'start':
        playerPromise = createPlayer(message.canvas)
        break
      default:
        if (message.type === 'scene') downloadModules(message.config.effectId)
        await (await playerPromise)?.handleMessage(message)
    }
  })
  addEventListener('error', (event) => onUncaughtError(event, event.error))
  addEventListener('unhandledrejection', (event) => onUncaughtError(event, event.reason))
}
