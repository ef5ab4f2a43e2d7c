// The entry of one worker for all built-in effects, which lets a page cross-fade between them on one canvas.
import { startRenderer } from '../renderer/start-renderer.ts'
import { loadScene } from './load-scene.ts'

startRenderer(loadScene)
