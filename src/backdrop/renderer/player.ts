import {
  POSTER_SECONDS,
  type Layout,
  type MediaSource,
  type PageMessage,
  type Playback,
  type SceneConfig,
  type WorkerMessage,
} from '../core/protocol.ts'
import { AdaptiveQualityController } from './adaptive-quality.ts'
import { Clock } from './clock.ts'
import { Compositor } from './compositor.ts'
import { createRendererForContext } from './create-renderer.ts'
import { startFrameLoop } from './frame-loop.ts'
import { GpuTimeoutError, GpuTimer } from './gpu-timer.ts'
import { MediaSlot } from './media-slot.ts'
import { SceneError, type Scene, type SceneLoader } from './scene.ts'

const STATS_INTERVAL_SECONDS = 1
const SCREENSHOT_PIXEL_RATIO = 2

/** Frames are skipped while the GPU is this far behind, because it also composites the page. */
const MAX_PENDING_FRAMES = 2

interface ActiveScene {
  scene: Scene
  config: SceneConfig
  revision: number
  quality: AdaptiveQualityController
  /** Whether `scene.refine` has returned true since the last `configure`. */
  isRefined: boolean
}

/** Applies the page's messages, and decides when to draw which scene. */
export class Player {
  private readonly renderer
  private readonly compositor
  private readonly gpuTimer
  private readonly clock = new Clock()
  private readonly mediaSlots = new Map<string, MediaSlot>()
  private layout: Layout = { width: 1, height: 1, pixelRatio: 1 }
  private playback: Playback = { isAnimating: false, isFullQuality: false }
  private active?: ActiveScene
  private requestedRevision?: number
  private drawnRevision?: number
  private stopFrameLoop?: () => void
  private redrawRequestId = 0
  private refineTimer?: ReturnType<typeof setTimeout>
  private statsWindow = { frameCount: 0, seconds: 0 }

  constructor(
    private readonly canvas: OffscreenCanvas,
    gl: WebGL2RenderingContext,
    private readonly loadScene: SceneLoader,
    private readonly postToPage: (message: WorkerMessage) => void,
  ) {
    this.renderer = createRendererForContext(canvas, gl)
    this.compositor = new Compositor(this.renderer)
    this.gpuTimer = new GpuTimer(gl)
  }

  async handleMessage(message: Exclude<PageMessage, { type: 'probe' | 'preload' | 'start' }>) {
    const { isAnimating } = this.playback
    switch (message.type) {
      case 'pointer':
        return isAnimating && this.clock.setPointer(message.point)
      case 'tap':
        return isAnimating && this.clock.addTap(message.point)
      case 'signal':
        return isAnimating && this.clock.startSignal(message.signal)
      case 'screenshot':
        this.drawFinalFrame({ ...this.layout, pixelRatio: SCREENSHOT_PIXEL_RATIO }, 1)
        void this.canvas.convertToBlob().then((png) => this.postToPage({ type: 'screenshot', png }))
        break
      case 'scene':
        await this.setScene(message.config, message.revision)
        break
      case 'layout':
        this.layout = message.layout
        break
      case 'playback':
        this.playback = message.playback
        break
      case 'media':
        this.setMedia(message.setting, message.source)
    }
    this.scheduleDrawing()
  }

  private async setScene(config: SceneConfig, revision: number) {
    this.requestedRevision = revision
    try {
      const createScene = await this.loadScene(config.effectId)
      if (revision !== this.requestedRevision) return
      const previousConfig = this.active?.config
      const isSameEffect = previousConfig?.effectId === config.effectId
      if (
        this.active &&
        this.playback.isAnimating &&
        !(isSameEffect && previousConfig.preset === config.preset)
      )
        this.startFade(this.active)

      const rates = config.rateNames.map((name) => [name, Number(config.settings[name])])
      this.clock.setRates(Object.fromEntries(rates))
      if (this.active && isSameEffect) {
        Object.assign(this.active, { config, revision })
        return
      }
      this.disposeScene()
      const scene = createScene(this.renderer)
      const quality = new AdaptiveQualityController(scene.resolution)
      this.active = { scene, config, revision, quality, isRefined: false }
      this.clock.seek(this.playback.isAnimating ? 0 : POSTER_SECONDS)
    } catch (error) {
      if (revision === this.requestedRevision) this.failScene(error, revision)
    }
  }

  private startFade(active: ActiveScene) {
    this.runSceneCode(() => {
      this.configureScene(active, this.layout, this.getScale(active))
      this.drawScene(active)
      this.compositor.startFade()
    })
  }

  private setMedia(setting: string, source?: MediaSource) {
    const slot = this.mediaSlots.get(setting) ?? new MediaSlot()
    this.mediaSlots.set(setting, slot)
    slot.setSource(source)
  }

  /** An animation picks up changes with its next frame. A paused scene is drawn once for each batch of changes. */
  private scheduleDrawing() {
    cancelAnimationFrame(this.redrawRequestId)
    if (this.active && this.playback.isAnimating) {
      this.stopFrameLoop ??= startFrameLoop(
        () => (this.playback.isFullQuality ? Infinity : (this.active?.quality.level.fps ?? 1)),
        (deltaSeconds, refreshRate) => this.drawAnimationFrame(deltaSeconds, refreshRate),
      )
      return
    }
    this.stopFrameLoop?.()
    this.stopFrameLoop = undefined
    this.compositor.advanceFade(Infinity)
    if (this.playback.fixedTimeSeconds !== undefined) this.clock.seek(this.playback.fixedTimeSeconds)
    this.redrawRequestId = requestAnimationFrame(() => void this.drawPausedFrame())
  }

  private async drawAnimationFrame(deltaSeconds: number, refreshRate: number) {
    const { active, statsWindow } = this
    if (!active) return
    this.clock.advance(deltaSeconds)
    this.compositor.advanceFade(deltaSeconds)
    statsWindow.seconds += deltaSeconds
    if (this.gpuTimer.pendingFrameCount >= MAX_PENDING_FRAMES) return

    const startTime = performance.now()
    const { level } = active.quality
    this.runSceneCode(() => {
      this.configureScene(active, this.layout, this.getScale(active))
      this.drawScene(active)
    })
    statsWindow.frameCount++
    if (statsWindow.seconds >= STATS_INTERVAL_SECONDS)
      this.postStats(statsWindow.frameCount / statsWindow.seconds)

    const costMs = await this.waitForFrame(startTime)
    if (costMs === undefined || active !== this.active) return
    if (!this.playback.isFullQuality && level === active.quality.level)
      active.quality.recordFrame(costMs, refreshRate)
    if (active.quality.isTooSlow) this.reportTooSlow(`A frame takes ${Math.round(costMs)} ms on this GPU.`)
    this.refineWhileIdle()
  }

  private async drawPausedFrame() {
    if (!this.active) return
    const startTime = performance.now()
    const { time } = this.clock.frame
    this.drawFinalFrame(this.layout, this.getScale(this.active))
    await this.waitForFrame(startTime)
    this.postStats(0, time)
  }

  /** Completes the scene's refinement, and then draws. */
  private drawFinalFrame(layout: Layout, scale: number) {
    this.runSceneCode((active) => {
      this.configureScene(active, layout, scale)
      while (!active.isRefined) active.isRefined = active.scene.refine?.() ?? true
      this.drawScene(active)
    })
  }

  /** Refines one step after each frame, and further steps only until the next, so that its timing stays accurate. */
  private refineWhileIdle() {
    clearTimeout(this.refineTimer)
    this.runSceneCode((active) => {
      active.isRefined ||= active.scene.refine?.() ?? true
      if (!active.isRefined)
        this.refineTimer = setTimeout(() => this.gpuTimer.pendingFrameCount === 0 && this.refineWhileIdle())
    })
  }

  private getScale({ scene, quality }: ActiveScene) {
    const { isAnimating, isFullQuality } = this.playback
    const { scale } = quality.level
    // One paused frame is affordable at full resolution, unless the GPU could not sustain the scene's minimum.
    return isFullQuality || (!isAnimating && scale >= scene.resolution.least) ? 1 : scale
  }

  private configureScene(active: ActiveScene, layout: Layout, scale: number) {
    if (this.compositor.configure(active.scene, active.config.settings, layout, scale))
      active.isRefined = false
  }

  private drawScene({ scene, config, revision }: ActiveScene) {
    if (revision !== this.drawnRevision) this.postToPage({ type: 'drawing', revision })
    const mediaEntries = config.mediaNames.map((name) => [name, this.mediaSlots.get(name)?.media] as const)
    const mediaBySetting = Object.fromEntries(mediaEntries)
    this.compositor.draw(scene, { ...this.clock.frame, media: mediaEntries[0]?.[1], mediaBySetting })
  }

  /** Waits for the frame just drawn, and reports it if it is the first of its revision. Returns its cost in ms. */
  private async waitForFrame(startTime: number): Promise<number | undefined> {
    const { active } = this
    if (!active) return
    const { revision } = active
    try {
      const costMs = await this.gpuTimer.measureFrame(startTime)
      if (revision !== this.drawnRevision && active === this.active)
        this.postToPage({ type: 'drawn', revision })
      this.drawnRevision = revision
      return costMs
    } catch (error) {
      if (!(error instanceof GpuTimeoutError)) throw error
      this.reportTooSlow(error.message)
    }
  }

  /** Runs `action` on the active scene, if there is one. An exception fails that scene, and not the worker. */
  private runSceneCode(action: (active: ActiveScene) => void) {
    const { active } = this
    if (!active) return
    try {
      action(active)
    } catch (error) {
      this.failScene(error, active.revision)
    }
  }

  private failScene(error: unknown, revision: number) {
    const message = error instanceof Error ? error.message : String(error)
    const line = error instanceof SceneError ? error.line : undefined
    this.postToPage({ type: 'error', error: { code: 'scene-failed', message, line }, revision })
    this.disposeScene()
    this.scheduleDrawing()
  }

  private disposeScene() {
    const scene = this.active?.scene
    this.active = undefined
    scene?.dispose()
  }

  private reportTooSlow(message: string) {
    this.postToPage({ type: 'error', error: { code: 'too-slow', message } })
  }

  private postStats(fps: number, time = this.clock.frame.time) {
    const { width, height } = this.canvas
    this.postToPage({ type: 'stats', stats: { fps, width, height, time } })
    this.statsWindow = { frameCount: 0, seconds: 0 }
  }
}
