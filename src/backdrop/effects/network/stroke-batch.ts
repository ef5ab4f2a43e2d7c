import {
  BufferAttribute,
  BufferGeometry,
  DynamicDrawUsage,
  InterleavedBuffer,
  InterleavedBufferAttribute,
} from 'three'
import type { Point } from '../../core/protocol.ts'

/** Keeps every vertex index within 16 bits. */
const MAX_QUAD_COUNT = 8000
const FLOATS_PER_VERTEX = 8
const QUAD_INDEXES = [0, 1, 2, 2, 1, 3]

/** The cross section of a line or dot. Lengths are in CSS pixels. */
export interface StrokeStyle {
  radius: number
  /** Width of the soft edge. It is at least one device pixel, which antialiases the stroke. */
  blur: number
  opacity: number
  /** 0 for the line color, 1 for the highlight color. */
  highlight: number
}

/** Collects antialiased lines and dots as quads in one dynamic geometry. Strokes past its capacity are dropped. */
export class StrokeBatch {
  readonly geometry = new BufferGeometry()
  /** The size of a drawing buffer pixel, in CSS pixels. */
  pixelSize = 1
  private readonly buffer = new InterleavedBuffer(
    new Float32Array(4 * MAX_QUAD_COUNT * FLOATS_PER_VERTEX),
    FLOATS_PER_VERTEX,
  ).setUsage(DynamicDrawUsage)
  private vertexCount = 0

  constructor() {
    const indexes = Uint16Array.from(
      { length: 6 * MAX_QUAD_COUNT },
      (_, index) => 4 * Math.floor(index / 6) + (QUAD_INDEXES[index % 6] ?? 0),
    )
    this.geometry
      .setIndex(new BufferAttribute(indexes, 1))
      .setAttribute('position', new InterleavedBufferAttribute(this.buffer, 4, 0))
      .setAttribute('style', new InterleavedBufferAttribute(this.buffer, 4, 4))
  }

  /** Adds a line whose style is interpolated from `startStyle` to `endStyle`. */
  addLine(start: Point, end: Point, startStyle: StrokeStyle, endStyle = startStyle) {
    const length = Math.hypot(end.x - start.x, end.y - start.y) || 1
    const normalX = (start.y - end.y) / length
    const normalY = (end.x - start.x) / length
    for (const [{ x, y }, style] of [
      [start, startStyle],
      [end, endStyle],
    ] as const) {
      const extent = this.getExtent(style)
      for (const offset of [-extent, extent])
        this.addVertex(x + offset * normalX, y + offset * normalY, 0, offset, style)
    }
  }

  addDot({ x, y }: Point, style: StrokeStyle) {
    const extent = this.getExtent(style)
    for (const offsetX of [-extent, extent])
      for (const offsetY of [extent, -extent])
        this.addVertex(x + offsetX, y + offsetY, offsetX, offsetY, style)
  }

  /** Marks the strokes added since the last call for upload, and empties the batch. */
  flush() {
    this.geometry.setDrawRange(0, 1.5 * this.vertexCount)
    this.buffer.addUpdateRange(0, this.vertexCount * FLOATS_PER_VERTEX)
    this.buffer.needsUpdate = true
    this.vertexCount = 0
  }

  private getExtent({ radius, blur }: StrokeStyle) {
    return Math.max(radius, this.pixelSize / 2) + Math.max(blur, this.pixelSize) / 2
  }

  private addVertex(x: number, y: number, offsetX: number, offsetY: number, style: StrokeStyle) {
    if (this.vertexCount === 4 * MAX_QUAD_COUNT) return
    // A stroke thinner than a pixel is drawn one pixel wide and fainter, so it does not shimmer as it moves.
    const radius = Math.max(style.radius, this.pixelSize / 2)
    const opacity = (style.opacity * style.radius) / radius
    const vertex = [
      x,
      y,
      offsetX,
      offsetY,
      radius,
      Math.max(style.blur, this.pixelSize),
      opacity,
      style.highlight,
    ]
    this.buffer.set(vertex, FLOATS_PER_VERTEX * this.vertexCount++)
  }
}
