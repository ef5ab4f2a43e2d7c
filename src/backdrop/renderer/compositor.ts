import type { WebGLRenderer } from 'three'
import type { Layout } from '../core/protocol.ts'
import type { SettingValues } from '../core/settings.ts'
import { CrossFade } from './cross-fade.ts'
import type { Frame, Scene } from './scene.ts'

/** The drawing buffer never exceeds a 5K screen. */
const MAX_PIXEL_COUNT = 5120 * 2880

/** Sizes the drawing buffer, and draws a scene with the cross-fade over it. */
export class Compositor {
  private crossFade?: CrossFade
  private lastInputs: unknown[] = []

  constructor(private readonly renderer: WebGLRenderer) {}

  /**
   * Resizes the buffer to `scale` and configures `scene`, if any argument has changed. Returns whether one had.
   * A resize clears the canvas, so call `draw` in the same task.
   */
  configure(scene: Scene, settings: SettingValues, layout: Layout, scale: number): boolean {
    const inputs = [scene, settings, layout, scale]
    if (inputs.every((input, index) => input === this.lastInputs[index])) return false
    scene.configure(settings, { ...layout, ...this.resize(layout, scale) })
    this.lastInputs = inputs
    return true
  }

  draw(scene: Scene, frame: Frame) {
    scene.draw(frame)
    this.crossFade?.draw()
  }

  /** Starts a cross-fade from the frame that the current task drew. */
  startFade() {
    const crossFade = new CrossFade(this.renderer)
    this.crossFade?.dispose()
    this.crossFade = crossFade
  }

  advanceFade(deltaSeconds: number) {
    this.crossFade?.advance(deltaSeconds)
    if (!this.crossFade?.isFinished) return
    this.crossFade.dispose()
    this.crossFade = undefined
  }

  private resize({ width, height, pixelRatio }: Layout, scale: number) {
    const ratio = scale * Math.min(pixelRatio, Math.sqrt(MAX_PIXEL_COUNT / (width * height)))
    const pixelWidth = Math.max(1, Math.round(width * ratio))
    const pixelHeight = Math.max(1, Math.round(height * ratio))
    const canvas = this.renderer.domElement
    if (canvas.width !== pixelWidth || canvas.height !== pixelHeight)
      this.renderer.setSize(pixelWidth, pixelHeight, false)
    return { pixelWidth, pixelHeight }
  }
}
