import { FramebufferTexture, LinearFilter, MathUtils, RGBFormat, type WebGLRenderer } from 'three'
import fragmentShader from './chunks/cross-fade.frag.glsl?raw'
import { Pass } from './pass.ts'

const FADE_SECONDS = 0.7

/** Fades out a copy of one scene's last frame over the next scene, so that two scenes are never drawn at once. */
export class CrossFade {
  private readonly pass
  private elapsedSeconds = 0

  /** Copies the canvas, so it must be called in the task that drew the frame. */
  constructor(renderer: WebGLRenderer) {
    const { width, height } = renderer.domElement
    const texture = new FramebufferTexture(width, height)
    // The canvas has no alpha channel, and a copy cannot add one.
    Object.assign(texture, {
      format: RGBFormat,
      internalFormat: 'RGB8',
      magFilter: LinearFilter,
      minFilter: LinearFilter,
    })
    renderer.copyFramebufferToTexture(texture)
    const uniforms = { uPreviousFrame: { value: texture }, uOpacity: { value: 1 } }
    this.pass = new Pass(renderer, { fragmentShader, uniforms, transparent: true })
  }

  get isFinished() {
    return this.elapsedSeconds >= FADE_SECONDS
  }

  advance(deltaSeconds: number) {
    this.elapsedSeconds += deltaSeconds
    this.pass.uniforms.uOpacity.value = 1 - MathUtils.smoothstep(this.elapsedSeconds, 0, FADE_SECONDS)
  }

  draw() {
    this.pass.draw()
  }

  dispose() {
    this.pass.uniforms.uPreviousFrame.value.dispose()
    this.pass.dispose()
  }
}
