// The entry `foyer-backdrop/scene`, for the scene of a custom effect. It imports three.js.
export * from './pass.ts'
export { defineScene, markUserSource, SceneError } from './scene.ts'
export type { Frame, Media, Scene, SceneFactory, Tap, Viewport } from './scene.ts'
