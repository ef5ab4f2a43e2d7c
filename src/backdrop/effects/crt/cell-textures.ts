// Textures with one texel per character cell, top row first.
import { DataTexture, LinearFilter } from 'three'
import { createSeededRandom } from '../../renderer/random.ts'
import { SLOTS_PER_ROW } from './atlas.ts'
import { isWide } from './graphemes.ts'
import type { Grid } from './grid.ts'
import { LINE_SEPARATOR, type Page } from './text-layout.ts'

function createCellTexture(
  { columnCount, rowCount }: Grid,
  getTexel: (column: number, row: number) => number[],
) {
  const bytes = new Uint8ClampedArray(4 * columnCount * rowCount)
  for (let index = 0; index < columnCount * rowCount; index++)
    bytes.set(getTexel(index % columnCount, Math.floor(index / columnCount)), 4 * index)
  const texture = new DataTexture(new Uint8Array(bytes.buffer), columnCount, rowCount)
  return Object.assign(texture, { minFilter: LinearFilter, magFilter: LinearFilter, needsUpdate: true })
}

/** RG: atlas column and row. B: a random brightness per phrase. A: 255 for a wide grapheme. */
export function createPageTexture(page: Page, slots: Map<string, number>, grid: Grid) {
  const random = createSeededRandom(3)
  let brightness = 0
  return createCellTexture(grid, (column, row) => {
    const grapheme = page[row]?.[column] ?? ' '
    const slot = slots.get(grapheme) ?? 0
    const isAfterGap = column > 1 && page[row]?.[column - 1] === ' ' && page[row][column - 2] === ' '
    if (column === 0 || grapheme === LINE_SEPARATOR || isAfterGap) brightness = 255 * random()
    return [slot % SLOTS_PER_ROW, Math.floor(slot / SLOTS_PER_ROW), brightness, isWide(grapheme) ? 255 : 0]
  })
}

/** Separable Gaussian blur. `sigmaRows` is scaled for columns, because cells are not square. */
function applyGaussianBlur(values: Float32Array, { columnCount }: Grid, sigmaRows: number) {
  function applyKernel(source: Float32Array, stride: number, sigma: number) {
    const radius = Math.ceil(3 * sigma)
    const weights = Float32Array.from(
      { length: radius + 1 },
      (_, offset) => Math.exp(-0.5 * (offset / sigma) ** 2) / (2.5 * sigma),
    )
    const result = new Float32Array(source.length)
    source.forEach((value, index) => {
      for (let offset = -radius; value && offset <= radius; offset++) {
        const target = index + offset * stride
        if (stride === 1 && Math.floor(target / columnCount) !== Math.floor(index / columnCount)) continue
        result[target] = (result[target] ?? 0) + value * (weights[Math.abs(offset)] ?? 0)
      }
    })
    return result
  }
  return applyKernel(applyKernel(values, 1, 1.8 * sigmaRows), columnCount, sigmaRows)
}

/** R: the tile's dot mask. G: a narrow blur of the logo. B: the square root of a wide blur. */
export function createLogoTexture(tiles: Uint8Array, grid: Grid) {
  const coverage = Float32Array.from(tiles, Math.sign)
  const narrowBlur = applyGaussianBlur(coverage, grid, 1.3)
  const wideBlur = applyGaussianBlur(coverage, grid, 4.5)
  return createCellTexture(grid, (column, row) => {
    const index = row * grid.columnCount + column
    return [tiles[index] ?? 0, 255 * (narrowBlur[index] ?? 0), 255 * Math.sqrt(wideBlur[index] ?? 0), 0]
  })
}
