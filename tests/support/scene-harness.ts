import { effects } from '../../src/backdrop/effects/index.ts'
import { resolveBackdropConfig } from '../../src/backdrop/effects/resolve-config.ts'
import { createRenderer } from '../../src/backdrop/renderer/create-renderer.ts'
import { loadScene } from '../../src/backdrop/effects/load-scene.ts'

export const BRAND = { name: 'Foyer', accent: '#3b82f6' }

/** Long enough that a float32 time in seconds would step by 250 ms. */
export const SIX_WEEKS_SECONDS = 42 * 86_400

/** Returns the settings of `effectId` for `config` (`preset`, `settings`), with defaults applied. */
export const resolveSettings = (effectId, config = {}, brand = BRAND) =>
  resolveBackdropConfig({ effect: effectId, ...config }, brand).settings

/** Returns the `Frame` at `time` for constant `settings` and no input. */
export function createFrame(effectId, settings, time) {
  const rateNames = Object.keys(settings).filter((name) => effects[effectId].settings[name].rate)
  const phases = Object.fromEntries(rateNames.map((name) => [name, settings[name] * time]))
  return { time, phases, pointer: { x: 0, y: 0 }, taps: [], disturbance: 0 }
}

const createContext2d = (width, height) =>
  new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })

/** Returns the renderer's canvas as `ImageData`, top row first. */
export function readFramePixels(renderer) {
  const { width, height } = renderer.domElement
  const context = createContext2d(width, height)
  context.drawImage(renderer.domElement, 0, 0)
  return context.getImageData(0, 0, width, height)
}

/** Renders single frames of `effectId` without a worker or a clock. `createScene` replaces the effect's scene. */
export async function createSceneHarness(effectId, createScene) {
  const renderer = createRenderer(new OffscreenCanvas(1, 1))
  const scene = (createScene ?? (await loadScene(effectId)))(renderer)
  return {
    renderer,
    scene,
    /** Returns one frame as `ImageData`. If `refine` is false, the scene's deferred work is not run first. */
    renderFrame({
      width = 320,
      height = 180,
      pixelRatio = 1,
      scale = 1,
      occludedRect,
      time = 8,
      frame,
      brand,
      refine = true,
      ...config
    } = {}) {
      const settings = resolveSettings(effectId, config, brand)
      const [pixelWidth, pixelHeight] = [width, height].map((size) => Math.round(size * pixelRatio * scale))
      renderer.setSize(pixelWidth, pixelHeight, false)
      scene.configure(settings, { width, height, pixelRatio, pixelWidth, pixelHeight, occludedRect })
      while (refine && scene.refine?.() === false);
      scene.draw({ ...createFrame(effectId, settings, time), ...frame })
      return readFramePixels(renderer)
    },
    dispose() {
      scene.dispose()
      renderer.dispose()
      renderer.forceContextLoss()
    },
  }
}

/** Resamples `image` bilinearly, as CSS scales the canvas. */
export function resizeImage(image, width, height) {
  const source = createContext2d(image.width, image.height)
  source.putImageData(image, 0, 0)
  const context = createContext2d(width, height)
  context.drawImage(source.canvas, 0, 0, width, height)
  return context.getImageData(0, 0, width, height)
}

/** Returns the peak signal-to-noise ratio over RGB in dB, or Infinity for identical images. */
export function computePsnr(a, b) {
  if (a.width !== b.width || a.height !== b.height)
    throw new Error(`Image sizes differ: ${a.width}x${a.height} and ${b.width}x${b.height}`)
  let squaredError = 0
  for (let index = 0; index < a.data.length; index++)
    if (index % 4 < 3) squaredError += (a.data[index] - b.data[index]) ** 2
  return 10 * Math.log10(255 ** 2 / (squaredError / (0.75 * a.data.length)))
}
