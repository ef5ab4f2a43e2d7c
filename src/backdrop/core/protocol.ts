// The messages between a page and its render worker.
import type { SettingValues } from './settings.ts'

/** In normalized device coordinates: −1 to 1 across the backdrop, with y up. */
export interface Point {
  x: number
  y: number
}

/** In CSS pixels from the backdrop's top left corner. */
export interface Rect {
  x: number
  y: number
  width: number
  height: number
}

export interface Layout {
  /** In CSS pixels. */
  width: number
  height: number
  pixelRatio: number
  /** The area that page content covers. An effect keeps its focal point, such as a logo, outside it. */
  occludedRect?: Rect
}

export interface Playback {
  /** If false, a frame is drawn only when an input changes. */
  isAnimating: boolean
  /** Draws the frame at this time. */
  fixedTimeSeconds?: number
  /** Disables adaptive quality: the screen's resolution on every refresh. */
  isFullQuality: boolean
}

/** What the worker draws. */
export interface SceneConfig {
  effectId: string
  preset: string
  settings: SettingValues
  /** The names of the `rate` settings. */
  rateNames: string[]
  /** The names of the `media` settings, in order of definition. */
  mediaNames: string[]
}

/** The outcome of a sign-in attempt, to which the effect responds briefly. */
export type Signal = 'failure' | 'success'

export type MediaSource = ImageBitmap | VideoFrame

export type PageMessage =
  | { type: 'probe' }
  | { type: 'preload'; effectId: string }
  | { type: 'start'; canvas: OffscreenCanvas }
  /** Reports about the scene repeat `revision`, so that the page can ignore those of an earlier config. */
  | { type: 'scene'; config: SceneConfig; revision: number }
  | { type: 'layout'; layout: Layout }
  | { type: 'playback'; playback: Playback }
  | { type: 'pointer' | 'tap'; point: Point }
  | { type: 'signal'; signal: Signal }
  | { type: 'media'; setting: string; source?: MediaSource }
  | { type: 'screenshot' }

export interface RenderStats {
  fps: number
  /** The size of the drawing buffer, in pixels. */
  width: number
  height: number
  /** The scene's time, in seconds. */
  time: number
}

export type BackdropErrorCode =
  | 'webgl-unavailable'
  | 'worker-failed'
  | 'context-lost'
  | 'scene-failed'
  | 'too-slow'
  | 'media-unreadable'
  | 'media-blocked'

export interface BackdropError {
  code: BackdropErrorCode
  message: string
  /** For a compile error in a `shader` setting: the line of its source, from 1. */
  line?: number
  /** For a media error: the URL of the image or video. */
  url?: string
}

export type WorkerMessage =
  /** The worker is about to draw the first frame of this revision. */
  | { type: 'drawing'; revision: number }
  /** The first frame of this revision is on the canvas. */
  | { type: 'drawn'; revision: number }
  | { type: 'stats'; stats: RenderStats }
  | { type: 'screenshot'; png: Blob }
  /** With `revision`, only that config failed, and the worker can still draw another. */
  | { type: 'error'; error: BackdropError; revision?: number }

/** A scene that takes longer than this for one frame is too slow for the GPU. */
export const FRAME_TIMEOUT_MS = 15_000

/** The time of a scene that starts paused. Every intro animation has ended by then. */
export const POSTER_SECONDS = 8

/** Makes `worker` test for WebGL 2 now, so that a later `preloadScene` starts its downloads without that delay. */
export const probeWebGl = (worker: Worker) => worker.postMessage({ type: 'probe' } satisfies PageMessage)

/**
 * Makes `worker` download three.js and the scene of `effectId` before it has a canvas, if WebGL 2 is available.
 * Return that worker from the effect's `createWorker` afterwards.
 */
export const preloadScene = (worker: Worker, effectId: string) =>
  worker.postMessage({ type: 'preload', effectId } satisfies PageMessage)
