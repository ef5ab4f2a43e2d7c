import { MathUtils } from 'three'
import type { Viewport } from '../../renderer/scene.ts'
import { TILE_DOTS } from './atlas.ts'
import { createContext2D, type Context2D } from './canvas.ts'
import type { Grid } from './grid.ts'

/** In dots, which are nearly square. */
export interface Size {
  width: number
  height: number
}

export interface LogoLayout extends Size {
  /** The line height, reduced by legibility penalties. The layout with the highest score is used. */
  score: number
  /** Draws the logo's coverage as alpha, from the origin of `context`. */
  draw(context: Context2D): void
}

/** Returns the largest layout within `maxSize`, or undefined if none fits. */
export type LogoFitter = (maxSize: Size) => LogoLayout | undefined

type LogoViewport = Pick<Viewport, 'width' | 'height' | 'occludedRect'>

/** In cells. `right` and `bottom` are exclusive. */
interface Region {
  left: number
  top: number
  right: number
  bottom: number
  /** Multiplies the score of a layout in this region. */
  weight: number
}

/** In cells. Covers the bezel and the displacement by barrel distortion. */
const MARGIN = { x: 4, y: 2 }
/** The logo's maximum size as a fraction of the grid, which keeps the swirl visible. */
const MAX_SIZE_RATIO = { x: 0.65, y: 0.36 }
/** On a narrow grid, the logo may exceed `MAX_SIZE_RATIO.x` up to this width. */
const NARROW_GRID_MAX_COLUMNS = 100

/** Returns the regions around `occludedRect`. The one above it is preferred. */
function findFreeRegions(
  { columnCount, rowCount }: Grid,
  { width, height, occludedRect }: LogoViewport,
): Region[] {
  const bounds = {
    left: MARGIN.x,
    top: 1.5 * MARGIN.y,
    right: columnCount - MARGIN.x,
    bottom: rowCount - 1.5 * MARGIN.y,
    weight: 1,
  }
  if (!occludedRect) return [bounds]
  const toColumn = (x: number) => MathUtils.clamp(Math.round((x / width) * columnCount), 0, columnCount)
  const toRow = (y: number) => MathUtils.clamp(Math.round((y / height) * rowCount), 0, rowCount)
  const sideMargin = 2 * MARGIN.x
  return [
    { ...bounds, bottom: toRow(occludedRect.y) - MARGIN.y },
    { ...bounds, left: sideMargin, right: toColumn(occludedRect.x) - sideMargin, weight: 0.55 },
    {
      ...bounds,
      left: toColumn(occludedRect.x + occludedRect.width) + sideMargin,
      right: columnCount - sideMargin,
      weight: 0.54,
    },
    { ...bounds, top: toRow(occludedRect.y + occludedRect.height) + MARGIN.y, weight: 0.5 },
  ]
}

/** Returns the start of a span of `length` that is closest to centered in `total` within [`min`, `max`]. */
const getCenteredStart = (length: number, total: number, min: number, max: number) =>
  Math.floor(MathUtils.clamp((total - length) / 2, min, max - length))

/**
 * Rasterizes the best layout of `fitters` outside `viewport.occludedRect`.
 * @returns Each cell's dot mask in row-major order from the top; all zero if no layout fits.
 */
export function rasterizeLogo(fitters: LogoFitter[], grid: Grid, viewport: LogoViewport): Uint8Array {
  const { columnCount, rowCount } = grid
  const tiles = new Uint8Array(columnCount * rowCount)
  const maxColumns = Math.max(NARROW_GRID_MAX_COLUMNS, Math.floor(MAX_SIZE_RATIO.x * columnCount))
  const maxRows = Math.ceil(MAX_SIZE_RATIO.y * rowCount)
  const candidates = findFreeRegions(grid, viewport).flatMap((region) => {
    const maxSize = {
      width: TILE_DOTS.x * Math.min(region.right - region.left, maxColumns),
      height: TILE_DOTS.y * Math.min(region.bottom - region.top, maxRows),
    }
    return fitters.flatMap((fit) => fit(maxSize) ?? []).map((layout) => ({ region, layout }))
  })
  const [best] = candidates.sort(
    (a, b) => b.region.weight * b.layout.score - a.region.weight * a.layout.score,
  )
  if (!best) return tiles

  const { region, layout } = best
  const logoColumns = Math.ceil(layout.width / TILE_DOTS.x)
  const logoRows = Math.ceil(layout.height / TILE_DOTS.y)
  const left = getCenteredStart(logoColumns, columnCount, region.left, region.right)
  const top = getCenteredStart(logoRows, rowCount, region.top, region.bottom)
  const context = createContext2D(logoColumns * TILE_DOTS.x, logoRows * TILE_DOTS.y)
  layout.draw(context)
  const { data, width, height } = context.getImageData(0, 0, context.canvas.width, context.canvas.height)
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) {
      if ((data[4 * (y * width + x) + 3] ?? 0) < 128) continue
      const index = (top + Math.floor(y / TILE_DOTS.y)) * columnCount + left + Math.floor(x / TILE_DOTS.x)
      tiles[index] = (tiles[index] ?? 0) | (1 << ((y % TILE_DOTS.y) * TILE_DOTS.x + (x % TILE_DOTS.x)))
    }
  return tiles
}
