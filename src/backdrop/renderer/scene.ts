import type { Texture, WebGLRenderer } from 'three'
import type { EffectDefinition } from '../core/effect.ts'
import type { Layout, MediaSource, Point } from '../core/protocol.ts'
import type { Phases, SettingDescriptors, SettingValues } from '../core/settings.ts'

export interface Viewport extends Layout {
  /** The size of the drawing buffer, which CSS stretches to `width` by `height`. */
  pixelWidth: number
  pixelHeight: number
}

export interface Tap extends Point {
  /** Seconds since the click or touch. */
  age: number
}

/** A decoded image, or the current frame of a video. */
export interface Media {
  /** sRGB bytes, with the top row at v = 0. The renderer owns it. */
  texture: Texture
  /** Width divided by height. */
  aspect: number
  /** The same pixels for `drawImage`. Its identity changes when the content does. */
  source: MediaSource
}

/** The inputs of one frame. With the viewport and the settings, they determine every pixel. */
export interface Frame<D extends SettingDescriptors = SettingDescriptors> {
  /** Seconds since the scene started. Reduce this double before passing it to a shader. */
  time: number
  phases: Phases<D>
  /** The smoothed pointer position. */
  pointer: Point
  /** The most recent clicks or touches, oldest first. */
  taps: Tap[]
  /** Rises from 0 to 1 and decays after the `failure` signal. */
  disturbance: number
  /** The content of the effect's first `media` setting, once it has loaded. */
  media?: Media
  /** The content of each `media` setting that has loaded. */
  mediaBySetting?: { [Name in keyof D]?: Media }
}

export interface Scene<D extends SettingDescriptors = SettingDescriptors> {
  /**
   * Drawing buffer widths as ratios of the screen's. Rendering starts at `best`, and rises to 1 where the GPU has
   * capacity. Under load it falls to `least` before the frame rate drops below 20 fps.
   */
  resolution: { best: number; least: number }
  /** Called before the first draw and whenever either argument changes, which can be many times a second. */
  configure(settings: SettingValues<D>, viewport: Viewport): void
  /** Covers the whole canvas with opaque pixels. Nothing is cleared first, and there is no depth buffer. */
  draw(frame: Frame<D>): void
  /**
   * Does a few milliseconds of deferred work, such as replacing a coarse texture, and returns true if none remains.
   * It is called between frames after each `configure`, until it returns true. A paused frame or a screenshot is
   * drawn only after that.
   */
  refine?(): boolean
  dispose(): void
}

export type SceneFactory<D extends SettingDescriptors = SettingDescriptors> = (
  renderer: WebGLRenderer,
) => Scene<D>

/** Loads the scene of `effectId`, usually with a dynamic import. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each scene has settings of its own
export type SceneLoader = (effectId: string) => Promise<SceneFactory<any>>

/** Returns `createScene` unchanged, typed by the settings of `_definition`. It is the default export of a scene.ts. */
export const defineScene = <D extends SettingDescriptors>(
  _definition: EffectDefinition<D>,
  createScene: SceneFactory<D>,
) => createScene

/** Thrown by a scene that cannot draw its settings. The fallback shows until they change. */
export class SceneError extends Error {
  override name = 'SceneError'
  /** The line of the user's shader source, from 1. */
  readonly line?: number

  constructor(message: string, line?: number) {
    super(message)
    this.line = line
  }
}

/**
 * Returns the value of a `shader` setting with a `#line` directive, so that a compile error in it becomes a
 * `SceneError` with the user's line number. Append the result to the end of the shader.
 */
export const markUserSource = (source: string) => `\n#line 1 1\n${source}\n`

/** Converts a shader info log to a `SceneError`. Source string 1 is the one that `markUserSource` started. */
export function parseShaderLog(log: string): SceneError {
  const [, line, message] = /^ERROR: 1:(\d+): (.*)/m.exec(log) ?? []
  return message ? new SceneError(message, Number(line)) : new SceneError(log.replaceAll('\0', '').trim())
}
