/**
 * Runs in a page or a worker. Keeps `globalThis.frameStats` and `globalThis.lastContext` current.
 * A frame is a task with at least one draw call.
 */
function countDrawCalls() {
  const stats = (globalThis.frameStats = { frames: 0, size: '' })
  let isInFrame = false
  for (const { prototype } of [WebGLRenderingContext, WebGL2RenderingContext]) {
    for (const name of Object.keys(prototype).filter((key) =>
      /^draw(Arrays|Elements|RangeElements)/.test(key),
    )) {
      const originalDraw = prototype[name]
      prototype[name] = function (...args) {
        if (!isInFrame) {
          isInFrame = true
          stats.frames++
          stats.size = `${this.drawingBufferWidth}x${this.drawingBufferHeight}`
          globalThis.lastContext = this
          queueMicrotask(() => (isInFrame = false))
        }
        return originalDraw.apply(this, args)
      }
    }
  }
}

/**
 * Counts the frames of `page` and its workers. Call it before `goto`.
 * @returns a function that resolves with the number of `frames` so far, and the `size` of the last one.
 */
export async function watchFrames(page) {
  // A worker can terminate at any time.
  page.on('worker', (worker) => worker.evaluate(countDrawCalls).catch(() => {}))
  await page.addInitScript(countDrawCalls)
  return async () => {
    const allStats = await Promise.all(
      [page, ...page.workers()].map((scope) =>
        scope.evaluate(() => globalThis.frameStats).catch(() => undefined),
      ),
    )
    return {
      frames: allStats.reduce((sum, stats) => sum + (stats?.frames ?? 0), 0),
      size: allStats.findLast((stats) => stats?.size)?.size,
    }
  }
}
