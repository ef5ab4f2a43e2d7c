import { LinearSRGBColorSpace, WebGLRenderer } from 'three'
import { createWebGlContext } from './context.ts'
import { parseShaderLog } from './scene.ts'

/** Creates the three.js renderer that scenes draw with. A draw call throws `SceneError` if a shader fails to compile. */
export function createRendererForContext(
  canvas: OffscreenCanvas,
  context: WebGL2RenderingContext,
): WebGLRenderer {
  const renderer = new WebGLRenderer({ canvas, context })
  renderer.autoClear = false
  renderer.sortObjects = false
  // Shaders convert their own output: see chunks/display.glsl.
  renderer.outputColorSpace = LinearSRGBColorSpace
  // By default three.js only logs the error, which would leave the canvas black instead of showing the fallback.
  renderer.debug.onShaderError = (gl, program, ...shaders) => {
    const logs = [...shaders.map((shader) => gl.getShaderInfoLog(shader)), gl.getProgramInfoLog(program)]
    throw parseShaderLog(logs.join('\n'))
  }
  return renderer
}

/**
 * Creates a context on `canvas` and its renderer, to draw a scene without a worker. The player must not call this:
 * its chunk would then import the worker's entry, which Safari evaluates a second time.
 */
export const createRenderer = (canvas: OffscreenCanvas) =>
  createRendererForContext(canvas, createWebGlContext(canvas))
