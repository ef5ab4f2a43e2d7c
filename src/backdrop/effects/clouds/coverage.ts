/* eslint-disable @typescript-eslint/no-non-null-assertion -- every index is bounded by its loop */

/** The resolution of `SpriteCoverage.minOpacities`. It divides every sprite size. */
export const COVERAGE_SIZE = { x: 80, y: 40 }
/** The levels of detail of an outline. Vertices cost more than they save on a small puff. */
export const STRIP_COUNTS = [2, 4, 7, 12, 20]
export const MAX_EROSION_RADIUS = 3
const MIN_VISIBLE_ALPHA = 8

/** A polygon around the visible texels of a sprite, as vertical strips of equal width. Coordinates are UV. */
export interface Outline {
  left: number
  stripWidth: number
  /** For each edge of a strip, so there is one more than there are strips. */
  top: number[]
  bottom: number[]
}

/** Where a sprite is opaque and where it is empty. */
export interface SpriteCoverage {
  /** At index n: the minimum alpha within n cells of each cell, from 0 to 1, bottom row first. */
  minOpacities: Float32Array[]
  /** The highest visible v of each column of cells and its neighbors. */
  columnTops: number[]
  /** One for each of `STRIP_COUNTS`. */
  outlines: Outline[]
}

/** Returns a polyline of `stripCount` segments that is nowhere below the step function `heights`. */
export function fitUpperEnvelope(heights: number[], stripCount: number) {
  const stripWidth = heights.length / stripCount
  const getHeight = (x: number) => Math.max(heights[Math.ceil(x) - 1] ?? -1, heights[Math.floor(x)] ?? -1)
  const envelope = Array.from({ length: stripCount + 1 }, (_, edge) => getHeight(edge * stripWidth))
  for (let strip = 0; strip < stripCount; strip++) {
    for (let x = Math.ceil(strip * stripWidth); x < (strip + 1) * stripWidth; x++) {
      const weight = x / stripWidth - strip
      const excess = getHeight(x) - (1 - weight) * envelope[strip]! - weight * envelope[strip + 1]!
      if (excess <= 0) continue
      // The least-squares correction, which raises the nearer end more.
      const correction = excess / (weight ** 2 + (1 - weight) ** 2)
      envelope[strip]! += (1 - weight) * correction
      envelope[strip + 1]! += weight * correction
    }
  }
  return envelope.map((height) => Math.min(height, 1))
}

/** Returns the minimum of each cell and its four neighbors. The borders are transparent, so rows may wrap. */
function applyErosion(cells: Float32Array) {
  const stride = COVERAGE_SIZE.x
  const result = new Float32Array(cells.length)
  for (let index = stride; index < cells.length - stride; index++)
    result[index] = Math.min(
      cells[index]!,
      cells[index - 1]!,
      cells[index + 1]!,
      cells[index - stride]!,
      cells[index + stride]!,
    )
  return result
}

/** Analyzes the alpha of RGBA `texels`, a sprite of `width` by `height`. */
export function computeCoverage(texels: Uint8ClampedArray, width: number, height: number): SpriteCoverage {
  const cellSize = width / COVERAGE_SIZE.x
  const minOpacity = new Float32Array(COVERAGE_SIZE.x * COVERAGE_SIZE.y).fill(1)
  // The extent of each column of cells, measured from the bottom and from the top. Padded for texture filtering.
  const extentUp = Array<number>(COVERAGE_SIZE.x).fill(0)
  const extentDown = Array<number>(COVERAGE_SIZE.x).fill(0)
  for (let y = 0; y < height; y++)
    for (let column = 0; column < COVERAGE_SIZE.x; column++) {
      let minAlpha = 255
      let maxAlpha = 0
      for (let x = column * cellSize; x < (column + 1) * cellSize; x++) {
        const alpha = texels[4 * (y * width + x) + 3]!
        if (alpha < minAlpha) minAlpha = alpha
        if (alpha > maxAlpha) maxAlpha = alpha
      }
      const cell = Math.floor(y / cellSize) * COVERAGE_SIZE.x + column
      minOpacity[cell] = Math.min(minOpacity[cell]!, minAlpha / 255)
      if (maxAlpha < MIN_VISIBLE_ALPHA) continue
      extentUp[column] = (y + 1) / height + 0.005
      extentDown[column] ||= 1 - y / height
    }
  const start = extentUp.findIndex(Boolean)
  const end = extentUp.findLastIndex(Boolean) + 1
  const outlines = STRIP_COUNTS.map((stripCount) => ({
    left: start / COVERAGE_SIZE.x,
    stripWidth: (end - start) / COVERAGE_SIZE.x / stripCount,
    top: fitUpperEnvelope(extentUp.slice(start, end), stripCount),
    bottom: fitUpperEnvelope(extentDown.slice(start, end), stripCount).map((extent) => 1 - extent),
  }))
  const columnTops = extentUp.map((top, column) =>
    Math.max(top, extentUp[column - 1] ?? 0, extentUp[column + 1] ?? 0),
  )
  const minOpacities = [minOpacity]
  while (minOpacities.length <= MAX_EROSION_RADIUS) minOpacities.push(applyErosion(minOpacities.at(-1)!))
  return { minOpacities, columnTops, outlines }
}
