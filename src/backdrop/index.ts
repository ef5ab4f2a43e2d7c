// The entry `foyer-backdrop`. It imports neither Vue nor three.js, and touches no DOM until a function is called.
export * from './core/color.ts'
export { createBackdrop, type Backdrop } from './core/create-backdrop.ts'
export * from './core/descriptors.ts'
export * from './core/effect.ts'
export type { BackdropCallbacks, BackdropOptions, BackdropStatus } from './core/options.ts'
export { POSTER_SECONDS, preloadScene, probeWebGl } from './core/protocol.ts'
export type { BackdropError, BackdropErrorCode, Point, Rect, RenderStats, Signal } from './core/protocol.ts'
export * from './core/settings.ts'
