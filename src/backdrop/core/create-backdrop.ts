import type { PosterSize } from './effect.ts'
import { observeEnvironment } from './environment.ts'
import {
  resolveOptions,
  type BackdropCallbacks,
  type BackdropOptions,
  type BackdropStatus,
} from './options.ts'
import type { BackdropError, Rect, Signal } from './protocol.ts'
import type { SettingDescriptors } from './settings.ts'
import { isSameData, WorkerClient } from './worker-client.ts'

const CONTEXT_RETRY_MS = 1000

/** More context losses than `maxCount` within `windowMs` indicate a GPU fault, so the fallback stays. */
const CONTEXT_LOSS_LIMIT = { maxCount: 3, windowMs: 60_000 }

const LAYER_STYLE =
  'position:absolute;inset:0;z-index:-1;overflow:hidden;border-radius:inherit;pointer-events:none'
const CANVAS_STYLE = 'display:block;width:100%;height:100%;opacity:0'

export interface Backdrop<
  D extends SettingDescriptors = SettingDescriptors,
  PresetId extends string = string,
> {
  readonly status: BackdropStatus
  /**
   * Replaces the options in `changes`, and keeps the others. A different `effect` also resets `preset` and `settings`.
   * @throws TypeError if an option is invalid. The backdrop is then unchanged.
   */
  update<NextD extends SettingDescriptors = D, NextPresetId extends string = PresetId>(
    changes: Partial<BackdropOptions<NextD, NextPresetId>>,
  ): void
  /** Makes the effect respond briefly to a failure or a success. Ignored while paused or under reduced motion. */
  sendSignal(signal: Signal): void
  /** Resolves with a PNG of the current frame at twice the CSS size. Rejects unless `status` is `live` or `paused`. */
  captureScreenshot(): Promise<Blob>
  /** Terminates the worker, and removes all that was added to the container. */
  destroy(): void
}

/** Adds a layer that fills `container`, behind its content. It is removed when `signal` aborts. */
function mountLayer(container: HTMLElement, signal: AbortSignal): HTMLElement {
  const { position, isolation } = container.style
  const layer = document.createElement('div')
  layer.style.cssText = LAYER_STYLE
  layer.setAttribute('aria-hidden', 'true')
  // A detached element has no computed position.
  if (['static', ''].includes(getComputedStyle(container).position)) container.style.position = 'relative'
  container.style.isolation = 'isolate'
  container.prepend(layer)
  signal.addEventListener('abort', () => {
    layer.remove()
    Object.assign(container.style, { position, isolation })
  })
  return layer
}

class BackdropController implements Backdrop {
  status: BackdropStatus = 'loading'
  private resolved
  private readonly abortController = new AbortController()
  private readonly layer
  private readonly environment
  private client?: WorkerClient
  /** The effect whose frame is on the canvas. */
  private drawnEffectId?: string
  /** The error for which the fallback shows. */
  private error?: BackdropError
  private contextLossTimes: number[] = []

  constructor(
    container: HTMLElement,
    private options: BackdropOptions & BackdropCallbacks,
  ) {
    this.resolved = resolveOptions(options)
    const { signal } = this.abortController
    this.layer = mountLayer(container, signal)
    this.environment = observeEnvironment(
      this.layer,
      {
        onChange: () => this.render(),
        onPointer: (type, point) => this.status === 'live' && this.client?.postMessage({ type, point }),
      },
      signal,
    )
    this.render()
  }

  update(changes: object) {
    const { effect } = changes as Partial<BackdropOptions>
    const resets = effect &&
      effect.id !== this.options.effect.id && { preset: undefined, settings: undefined }
    const options = { ...this.options, ...resets, ...changes }
    const resolved = resolveOptions(options)
    this.options = options
    if (!isSameData(resolved, this.resolved)) {
      this.resolved = resolved
      // Another config may succeed where the last one failed.
      if (this.error?.code !== 'webgl-unavailable') this.error = undefined
    }
    this.render()
  }

  sendSignal(signal: Signal) {
    if (!this.environment.prefersReducedMotion) this.client?.postMessage({ type: 'signal', signal })
  }

  async captureScreenshot() {
    if (!this.client || !this.drawnEffectId)
      throw new Error(`Cannot capture a screenshot while the status is "${this.status}".`)
    return this.client.captureScreenshot()
  }

  destroy() {
    this.abortController.abort()
    this.disposeClient()
  }

  private get isAnimating() {
    const { paused = this.environment.prefersReducedMotion, time } = this.options
    return !paused && time === undefined && this.environment.isVisible
  }

  /** Brings the worker and the DOM up to date with the options, the environment and any error. */
  private render() {
    if (this.abortController.signal.aborted) return
    const { effect, time, quality, occludedRect, pixelRatio = this.environment.pixelRatio } = this.options
    if (this.client?.createWorker !== effect.createWorker) this.disposeClient()
    if (!this.client && effect.createWorker && !this.error) this.startClient(effect.createWorker)

    const { width, height } = this.environment
    // The copy turns a DOMRect or a reactive proxy into plain data.
    const copyRect = ({ x, y, width, height }: Rect) => ({ x, y, width, height })
    this.client?.setState({
      layout: { width, height, pixelRatio, occludedRect: occludedRect && copyRect(occludedRect) },
      playback: { isAnimating: this.isAnimating, fixedTimeSeconds: time, isFullQuality: quality === 'full' },
      sceneConfig: this.resolved.sceneConfig,
    })
    this.renderStatus()
  }

  private renderStatus() {
    const previousStatus = this.status
    if (this.drawnEffectId) this.status = this.isAnimating ? 'live' : 'paused'
    else this.status = this.client && !this.error ? 'loading' : 'still'

    this.layer.dataset.backdrop = this.status
    // Behind a canvas the background stays as it is: it is needed for the fade, and a new poster would not be seen.
    if (!this.drawnEffectId) this.layer.style.background = this.getBackground()
    if (this.client) {
      const { style } = this.client.canvas
      style.transition = this.drawnEffectId && !this.environment.prefersReducedMotion ? 'opacity .6s' : ''
      style.opacity = this.drawnEffectId ? '1' : '0'
    }
    if (this.status !== previousStatus) this.options.onStatusChange?.(this.status)
  }

  private getBackground() {
    const { effect } = this.options
    const { sceneConfig, usesPoster } = this.resolved
    const sizes: PosterSize[] = this.status === 'still' ? ['large', 'small'] : ['small']
    const posterUrls = usesPoster
      ? sizes.flatMap((size) => effect.getPosterUrl?.(sceneConfig.preset, size) ?? [])
      : []
    const posterLayers = posterUrls.map((url) => `url(${JSON.stringify(url)}) center / cover`)
    return [...posterLayers, effect.background(sceneConfig.settings)].join()
  }

  private startClient(createWorker: () => Worker) {
    try {
      this.client = new WorkerClient(createWorker, {
        onDrawn: (effectId) => this.onDrawn(effectId),
        onStats: (stats) => this.options.onStats?.(stats),
        onSceneError: (error) => this.showFallback(error),
        onFatalError: (error) => this.onFatalError(error),
        onMediaError: (error) => this.reportError(error),
      })
      this.client.canvas.style.cssText = CANVAS_STYLE
      this.layer.append(this.client.canvas)
    } catch (cause) {
      const isSupported = 'transferControlToOffscreen' in HTMLCanvasElement.prototype
      const error: BackdropError = {
        code: isSupported ? 'worker-failed' : 'webgl-unavailable',
        message: String(cause),
      }
      this.error = error
      // Deferred, so that the callback does not run before `createBackdrop` has returned.
      queueMicrotask(() => this.reportError(error))
    }
  }

  private disposeClient() {
    this.client?.dispose()
    this.client = this.drawnEffectId = undefined
  }

  private onDrawn(effectId: string) {
    if (effectId === this.drawnEffectId) return
    this.drawnEffectId = effectId
    this.error = undefined
    this.renderStatus()
    this.options.onReady?.()
  }

  /** Some browsers never restore a lost context, so in all of them a new canvas and worker replace the old ones. */
  private onFatalError(error: BackdropError) {
    this.disposeClient()
    this.showFallback(error)
    if (error.code !== 'context-lost') return
    const now = performance.now()
    this.contextLossTimes = [...this.contextLossTimes, now].filter(
      (time) => now - time < CONTEXT_LOSS_LIMIT.windowMs,
    )
    if (this.contextLossTimes.length > CONTEXT_LOSS_LIMIT.maxCount) return
    setTimeout(() => {
      if (this.error === error) this.error = undefined
      this.render()
    }, CONTEXT_RETRY_MS)
  }

  private showFallback(error: BackdropError) {
    this.error = error
    this.drawnEffectId = undefined
    this.renderStatus()
    this.reportError(error)
  }

  private reportError(error: BackdropError) {
    console.warn(
      `Backdrop error ${error.code}${error.line ? ` at line ${error.line}` : ''}: ${error.message}`,
    )
    this.options.onError?.(error)
  }
}

/**
 * Draws an effect behind the content of `container`, which must have a size. Each backdrop has its own worker.
 * @throws TypeError if `container` is not an element, or an option is invalid.
 * @example
 * const backdrop = createBackdrop(element, { effect: clouds, preset: 'dawn', settings: { speed: 2 } })
 */
export function createBackdrop<D extends SettingDescriptors, PresetId extends string>(
  container: HTMLElement,
  options: BackdropOptions<D, PresetId> & BackdropCallbacks,
): Backdrop<D, PresetId> {
  if (!container?.style) throw new TypeError(`container must be an HTML element, not ${container}.`)
  return new BackdropController(container, options as unknown as BackdropOptions)
}
