/** A backdrop is opaque and drawn back to front, so it needs only a color buffer. */
const CONTEXT_ATTRIBUTES: WebGLContextAttributes = {
  alpha: false,
  antialias: false,
  depth: false,
  stencil: false,
  powerPreference: 'low-power',
}

export class WebGlUnavailableError extends Error {}

/**
 * Creates the context of `canvas`. Call it once per canvas: in a worker, Firefox throws on a second call.
 * @throws WebGlUnavailableError if the browser has no WebGL 2 on an OffscreenCanvas.
 */
export function createWebGlContext(canvas: OffscreenCanvas): WebGL2RenderingContext {
  const context = canvas.getContext('webgl2', CONTEXT_ATTRIBUTES)
  if (!context) throw new WebGlUnavailableError('WebGL 2 is not available on an OffscreenCanvas.')
  return context
}

/** Tests for WebGL 2 with a temporary context. */
export function isWebGlAvailable(): boolean {
  try {
    createWebGlContext(new OffscreenCanvas(1, 1)).getExtension('WEBGL_lose_context')?.loseContext()
    return true
  } catch {
    return false
  }
}
