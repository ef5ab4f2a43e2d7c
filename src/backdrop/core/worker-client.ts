import { MediaFeed } from './media-feed.ts'
import {
  FRAME_TIMEOUT_MS,
  type BackdropError,
  type Layout,
  type MediaSource,
  type PageMessage,
  type Playback,
  type RenderStats,
  type SceneConfig,
  type WorkerMessage,
} from './protocol.ts'

export interface WorkerClientCallbacks {
  /** The first frame of the latest config is on the canvas. */
  onDrawn(effectId: string): void
  onStats(stats: RenderStats): void
  /** The latest config failed. The worker can still draw another. */
  onSceneError(error: BackdropError): void
  /** The worker can draw nothing more. */
  onFatalError(error: BackdropError): void
  onMediaError(error: BackdropError): void
}

interface WorkerState {
  layout: Layout
  playback: Playback
  sceneConfig: SceneConfig
}

/** Compares plain data whose keys are in a stable order. */
export const isSameData = (a: unknown, b: unknown) => a === b || JSON.stringify(a) === JSON.stringify(b)

/** A canvas and the worker that draws on it. A canvas can be transferred only once, so they share one lifetime. */
export class WorkerClient {
  readonly canvas = document.createElement('canvas')
  private readonly worker: Worker
  private readonly mediaFeeds = new Map<string, MediaFeed>()
  private state?: WorkerState
  private sentSceneConfig?: SceneConfig
  private revision = 0
  /** Runs during a first frame. The worker cannot time that itself if a graphics call blocks its thread. */
  private watchdogTimer?: ReturnType<typeof setTimeout>
  private readonly screenshotRequests: { resolve(png: Blob): void; reject(error: Error): void }[] = []

  constructor(
    readonly createWorker: () => Worker,
    private readonly callbacks: WorkerClientCallbacks,
  ) {
    const offscreenCanvas = this.canvas.transferControlToOffscreen()
    this.worker = createWorker()
    this.worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => this.handleMessage(data)
    this.worker.onerror = (event) => {
      event.preventDefault()
      callbacks.onFatalError({
        code: 'worker-failed',
        message: event.message || 'The worker failed to load.',
      })
    }
    this.postMessage({ type: 'start', canvas: offscreenCanvas }, [offscreenCanvas])
  }

  /** Sends the worker those parts of `state` that have changed. */
  setState(state: WorkerState) {
    const { layout, playback } = state
    if (!isSameData(layout, this.state?.layout)) this.postMessage({ type: 'layout', layout })
    if (!isSameData(playback, this.state?.playback)) this.postMessage({ type: 'playback', playback })
    this.state = state
    this.updateMediaFeeds(state)
    this.sendSceneConfig()
  }

  postMessage(message: PageMessage, transferables: Transferable[] = []) {
    this.worker.postMessage(message, transferables)
  }

  captureScreenshot(): Promise<Blob> {
    this.postMessage({ type: 'screenshot' })
    return new Promise((resolve, reject) => this.screenshotRequests.push({ resolve, reject }))
  }

  dispose() {
    this.worker.onmessage = this.worker.onerror = null
    this.worker.terminate()
    clearTimeout(this.watchdogTimer)
    this.canvas.remove()
    for (const feed of this.mediaFeeds.values()) feed.dispose()
    for (const { reject } of this.screenshotRequests)
      reject(new Error('The backdrop stopped during the screenshot.'))
  }

  private handleMessage(message: WorkerMessage) {
    const { callbacks, revision, sentSceneConfig } = this
    // Any message shows that the worker is not blocked.
    clearTimeout(this.watchdogTimer)
    switch (message.type) {
      case 'drawing':
        this.watchdogTimer = setTimeout(() => {
          callbacks.onFatalError({
            code: 'too-slow',
            message: `The first frame took over ${FRAME_TIMEOUT_MS} ms.`,
          })
        }, FRAME_TIMEOUT_MS)
        break
      case 'drawn':
        if (sentSceneConfig && message.revision === revision) callbacks.onDrawn(sentSceneConfig.effectId)
        break
      case 'stats':
        callbacks.onStats(message.stats)
        break
      case 'screenshot':
        this.screenshotRequests.shift()?.resolve(message.png)
        break
      case 'error':
        if (message.revision === undefined) callbacks.onFatalError(message.error)
        else if (message.revision === revision) callbacks.onSceneError(message.error)
    }
  }

  /** A paused backdrop shows a single frame, so its config is held back until its images have loaded. */
  private sendSceneConfig() {
    if (!this.state || this.state.sceneConfig === this.sentSceneConfig) return
    const { playback, sceneConfig } = this.state
    if (!playback.isAnimating && [...this.mediaFeeds.values()].some((feed) => feed.isLoadingImage)) return
    this.sentSceneConfig = sceneConfig
    this.postMessage({ type: 'scene', config: sceneConfig, revision: ++this.revision })
  }

  private updateMediaFeeds({ sceneConfig: { mediaNames, settings }, playback }: WorkerState) {
    for (const [setting, feed] of this.mediaFeeds) {
      if (feed.url === settings[setting]) continue
      feed.dispose()
      this.mediaFeeds.delete(setting)
      this.postMessage({ type: 'media', setting })
    }
    for (const setting of mediaNames) {
      const url = String(settings[setting])
      if (url && !this.mediaFeeds.has(setting))
        this.mediaFeeds.set(setting, this.createMediaFeed(setting, url))
      this.mediaFeeds.get(setting)?.setPlaying(playback.isAnimating)
    }
  }

  private createMediaFeed(setting: string, url: string) {
    const onSource = (source?: MediaSource) => {
      this.postMessage({ type: 'media', setting, source }, source && [source])
      this.sendSceneConfig()
    }
    return new MediaFeed(url, { onSource, onError: this.callbacks.onMediaError })
  }
}
