export type Context2D = OffscreenCanvasRenderingContext2D

/**
 * Creates a software-backed 2D canvas, which is faster for small text and for readback.
 * @throws If the browser provides no 2D context.
 */
export function createContext2D(width: number, height: number): Context2D {
  const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })
  if (!context) throw new Error(`OffscreenCanvas ${width}x${height} has no 2D context.`)
  return context
}
