import { FRAME_TIMEOUT_MS } from '../core/protocol.ts'

/** One poll counts for at most this long, so that a suspended worker does not reach the timeout. */
const MAX_POLL_MS = 250

/** The latency of an empty fence is sampled after every this many frames. */
const CALIBRATION_INTERVAL = 30

export class GpuTimeoutError extends Error {}

/**
 * Measures frames with fences. Timer queries would be more precise, but only desktop Chrome has them.
 * A fence also measures latency, so the lowest latency of an empty fence is subtracted.
 */
export class GpuTimer {
  /** The number of frames that the GPU has not finished. */
  pendingFrameCount = 0
  private finishedFrameCount = 0
  private lastFinishTime = 0
  private minLatencyMs?: number

  constructor(private readonly gl: WebGL2RenderingContext) {}

  /**
   * Resolves when the GPU has finished the frame whose drawing began at `startTime`, with its cost in milliseconds.
   * @throws GpuTimeoutError after `FRAME_TIMEOUT_MS`.
   */
  async measureFrame(startTime: number): Promise<number> {
    this.pendingFrameCount++
    await this.waitForFence()
    this.pendingFrameCount--
    const finishTime = performance.now()
    // Time spent queued behind the previous frame belongs to that frame.
    const elapsedMs = finishTime - Math.max(startTime, this.lastFinishTime)
    this.lastFinishTime = finishTime
    if (this.finishedFrameCount++ % CALIBRATION_INTERVAL === 0 && this.pendingFrameCount === 0)
      void this.calibrate()
    // The cap protects against a calibration that ran while other work occupied the GPU.
    return elapsedMs - Math.min(this.minLatencyMs ?? 0, 0.75 * elapsedMs, 8)
  }

  private async calibrate() {
    const startTime = performance.now()
    await this.waitForFence()
    this.minLatencyMs = Math.min(this.minLatencyMs ?? Infinity, performance.now() - startTime)
  }

  /** Polls, because a fence changes state only between tasks. */
  private async waitForFence() {
    const { gl } = this
    const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)
    gl.flush()
    let waitedMs = 0
    do {
      if (waitedMs > FRAME_TIMEOUT_MS)
        throw new GpuTimeoutError(`The GPU did not finish a frame within ${FRAME_TIMEOUT_MS} ms.`)
      const pollTime = performance.now()
      await new Promise((resolve) => setTimeout(resolve, 1))
      waitedMs += Math.min(performance.now() - pollTime, MAX_POLL_MS)
    } while (fence && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED)
    gl.deleteSync(fence)
  }
}
