/* eslint-disable @typescript-eslint/no-non-null-assertion -- every index is bounded by its loop */
// Software occlusion culling. Puffs are rasterized front to back into a coarse grid of transmittance, and each is
// clipped to the part that nearer puffs leave visible.
import { MathUtils, type Vector2, type Vector3 } from 'three'
import {
  COVERAGE_SIZE,
  fitUpperEnvelope,
  MAX_EROSION_RADIUS,
  STRIP_COUNTS,
  type Outline,
  type SpriteCoverage,
} from './coverage.ts'
import { getPuffDistance, getPuffOpacity, type Puff } from './field.ts'

/** 160×90 for a 16:9 viewport. */
const GRID_CELL_COUNT = 160 * 90
/** A puff is clipped where it would contribute less than this to a pixel. */
const MIN_CONTRIBUTION = 0.06
/** In grid cells. Narrower strips fit more closely, but their triangles cost more than they save. */
const MIN_STRIP_WIDTH = 4
/** In grid cells. */
const SKY_TILE_WIDTH = 4
const COLUMNS_PER_STRIP = 4
/** In grid cells: how far around a visible sample the puff is kept. */
const SAMPLE_MARGIN = 0.55

export interface Camera {
  position: Vector3
  tanHalfFov: Vector2
  /** The NDC y of the horizon. */
  horizonY: number
}

/** The visible part of a puff. */
export interface ClippedPuff {
  puff: Puff
  outline: Outline
  /** Bit n is set if strip n of `outline` is visible. */
  stripMask: number
}

/** In NDC. */
export interface Rectangle {
  left: number
  right: number
  bottom: number
  top: number
}

type Grid = ReturnType<typeof createGrid>

/** Returns the visible parts of `puffs`, which must be sorted nearest first, and of the sky behind them. */
export function cullOccludedParts(puffs: Puff[], coverages: SpriteCoverage[], camera: Camera) {
  const grid = createGrid(camera)
  const clippedPuffs = puffs.flatMap(
    (puff) => rasterizePuff(grid, puff, coverages[puff.spriteIndex]!, camera.position) ?? [],
  )
  return { clippedPuffs, skyRectangles: findSkyRectangles(grid, camera.tanHalfFov) }
}

/** Returns, for each column of tiles, the vertical runs in which any sample still transmits the sky. */
function findSkyRectangles({ width, spacing, transmittance }: Grid, tanHalfFov: Vector2) {
  const rectangles: Rectangle[] = []
  const toNdcX = (x: number) => (x * spacing) / tanHalfFov.x - 1
  const toNdcY = (y: number) => (y * spacing) / tanHalfFov.y - 1
  // One rectangle for the rows above all puffs, because narrow triangles are slower in software WebGL.
  const openRow = Math.floor(transmittance.findLastIndex((value) => value < MIN_CONTRIBUTION) / width) + 1
  rectangles.push({ left: -1, right: 1, bottom: toNdcY(openRow), top: 1 })
  for (let startX = 0; startX < width - 1; startX += SKY_TILE_WIDTH) {
    const endX = Math.min(startX + SKY_TILE_WIDTH, width - 1)
    let run: Rectangle | undefined
    for (let y = 0; y <= openRow; y++) {
      let isVisible = y === openRow
      for (let x = startX; x <= endX; x++) isVisible ||= transmittance[y * width + x]! >= MIN_CONTRIBUTION
      if (!isVisible) run = undefined
      else if (run) run.top = toNdcY(y + 1)
      else {
        run = { left: toNdcX(startX), right: toNdcX(endX), bottom: toNdcY(y - 1), top: toNdcY(y + 1) }
        rectangles.push(run)
      }
    }
  }
  return rectangles
}

/** Returns samples that span the viewport. Coordinates are ray slopes: x / z and y / z. */
function createGrid({ tanHalfFov, horizonY }: Camera) {
  const spacing = 2 * Math.sqrt((tanHalfFov.x * tanHalfFov.y) / GRID_CELL_COUNT)
  const width = Math.ceil((2 * tanHalfFov.x) / spacing) + 1
  const height = Math.ceil((2 * tanHalfFov.y) / spacing) + 1
  const transmittance = new Float32Array(width * height).fill(1)
  return {
    spacing,
    width,
    height,
    left: -tanHalfFov.x,
    bottom: (-1 - horizonY) * tanHalfFov.y,
    transmittance,
  }
}

/** Returns the part of `puff` that is visible through `grid`, if any, and attenuates `grid` by the puff. */
function rasterizePuff(
  grid: Grid,
  puff: Puff,
  { minOpacities, columnTops, outlines }: SpriteCoverage,
  cameraPosition: Vector3,
): ClippedPuff | undefined {
  const { transmittance } = grid
  const distance = getPuffDistance(puff, cameraPosition)
  const opacity = getPuffOpacity(puff, distance)
  // The puff's center and size in grid cells.
  const centerX = ((puff.x - cameraPosition.x) / distance - grid.left) / grid.spacing
  const centerY = ((puff.y - cameraPosition.y) / distance - grid.bottom) / grid.spacing
  const width = puff.width / distance / grid.spacing
  const height = puff.height / distance / grid.spacing
  const cos = Math.cos(puff.rotation)
  const sin = Math.sin(puff.rotation)
  const extentX = (Math.abs(width * cos) + Math.abs(height * sin)) / 2 + 1
  const extentY = (Math.abs(width * sin) + Math.abs(height * cos)) / 2 + 1
  const marginU = SAMPLE_MARGIN / Math.abs(width)
  const marginV = SAMPLE_MARGIN / height

  // A sample stands for its whole grid cell. Erosion keeps it from missing a gap that is smaller than that.
  const erosionRadius = Math.min(MAX_EROSION_RADIUS, Math.floor(marginU * COVERAGE_SIZE.x))
  const minOpacity = minOpacities[erosionRadius]!

  const level = STRIP_COUNTS.findLastIndex((count) => count * MIN_STRIP_WIDTH <= Math.abs(width))
  const outline = outlines[Math.max(level, 0)]!
  const { left, stripWidth, top } = outline
  const stripCount = top.length - 1
  const columnWidth = stripWidth / COLUMNS_PER_STRIP
  // For each column of the outline, the distance from v = 1 down to its lowest visible sample.
  const visibleExtents = Array<number>(stripCount * COLUMNS_PER_STRIP).fill(0)
  let stripMask = 0

  const startX = Math.max(0, Math.ceil(centerX - extentX))
  const endX = Math.min(grid.width, centerX + extentX)
  const endY = Math.min(grid.height, centerY + extentY)
  for (let y = Math.max(0, Math.ceil(centerY - extentY)); y < endY; y++)
    for (let x = startX, index = y * grid.width + startX; x < endX; x++, index++) {
      if (transmittance[index]! * opacity < MIN_CONTRIBUTION) continue
      const u = 0.5 + ((x - centerX) * cos + (y - centerY) * sin) / width
      const v = 0.5 + ((y - centerY) * cos - (x - centerX) * sin) / height
      const minV = v - marginV
      const endColumn = Math.min(visibleExtents.length - 1, (u + marginU - left) / columnWidth)
      for (
        let column = Math.max(0, Math.floor((u - marginU - left) / columnWidth));
        column <= endColumn;
        column++
      ) {
        if (1 - minV <= visibleExtents[column]!) continue
        // Samples above the silhouette show nothing of this puff.
        const centerU = left + (column + 0.5) * columnWidth
        if (minV >= columnTops[Math.floor(centerU * COVERAGE_SIZE.x)]!) continue
        stripMask |= 1 << Math.floor(column / COLUMNS_PER_STRIP)
        visibleExtents[column] = 1 - minV
      }
      if (u < 0 || u >= 1 || v < 0 || v >= 1) continue
      const cell = Math.floor(v * COVERAGE_SIZE.y) * COVERAGE_SIZE.x + Math.floor(u * COVERAGE_SIZE.x)
      transmittance[index]! *= 1 - opacity * minOpacity[cell]!
    }
  if (!stripMask) return
  const bottom = fitUpperEnvelope(visibleExtents, stripCount).map((extent, edge) =>
    MathUtils.clamp(1 - extent, outline.bottom[edge]!, top[edge]!),
  )
  return { puff, outline: { left, stripWidth, top, bottom }, stripMask }
}
