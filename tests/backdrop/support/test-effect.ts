import { defineColor, defineRange } from '../../../src/backdrop/index.ts'

/** An effect that fills the canvas with `color`, once its scene has been refined. See test-effect.worker.ts. */
export const testEffect = {
  id: 'test',
  label: 'Test',
  settings: {
    color: defineColor('Color', '#ff0000'),
    speed: { ...defineRange('Speed', 1, 0, 4), rate: true },
    source: {
      kind: 'shader',
      label: 'Source',
      default: 'vec3 getColor() { return uColor; }',
      maxLength: 200,
    },
  },
  presets: { red: { label: 'Red', settings: {} }, blue: { label: 'Blue', settings: { color: '#0000ff' } } },
  themed: (accent) => ({ color: accent }),
  background: ({ color }) => color,
  getPosterUrl: (preset, size) => `data:,${preset}-${size}`,
  createWorker: () => new Worker(new URL('./test-effect.worker.ts', import.meta.url), { type: 'module' }),
}

/** Returns the RGB bytes of the first pixel of a screenshot of `backdrop`. */
export async function readColor(backdrop) {
  const context = new OffscreenCanvas(1, 1).getContext('2d')
  context.drawImage(await createImageBitmap(await backdrop.captureScreenshot()), 0, 0)
  return [...context.getImageData(0, 0, 1, 1).data.slice(0, 3)]
}
