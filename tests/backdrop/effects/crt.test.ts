import { Texture } from 'three'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import {
  assignSlots,
  FIRST_DYNAMIC_SLOT,
  FIRST_TILE_SLOT,
  SLOTS_PER_ROW,
} from '../../../src/backdrop/effects/crt/atlas.ts'
import { computeGrid } from '../../../src/backdrop/effects/crt/grid.ts'
import { createTextFitters } from '../../../src/backdrop/effects/crt/logo-text.ts'
import { rasterizeLogo } from '../../../src/backdrop/effects/crt/logo.ts'
import { paginateText } from '../../../src/backdrop/effects/crt/text-layout.ts'
import { createCellPass } from '../../../src/backdrop/effects/crt/cell-pass.ts'
import { getSwirl, PAGE_SECONDS } from '../../../src/backdrop/effects/crt/timeline.ts'
import {
  computePsnr,
  createFrame,
  createSceneHarness,
  resolveSettings,
  SIX_WEEKS_SECONDS,
} from '../../support/scene-harness.ts'
import { computeReferenceSwirl } from './crt-reference.ts'

const HOUR_SECONDS = 3600
const MULTILINGUAL_TEXT = '欢迎回来，今天也是美好的一天\nwelcome back 星辰大海\nдобро пожаловать'
const NO_POSTPROCESSING = { logo: '', curvature: 0, scanlines: 0, glow: 0 }

let harness, cellPass
beforeAll(async () => {
  harness = await createSceneHarness('crt')
  cellPass = createCellPass(harness.renderer)
})
afterAll(() => {
  cellPass.dispose()
  harness.dispose()
})

/** Returns the output of the cell pass in row-major order. */
function readCells(time, { width = 1280, height = 720, ...overrides } = {}) {
  const settings = resolveSettings('crt', { settings: { logo: '', ...overrides } })
  cellPass.configure(settings, { width, height, pixelRatio: 1, pixelWidth: width, pixelHeight: height })
  cellPass.draw(createFrame('crt', settings, time))
  const { columnCount, rowCount } = computeGrid(width, height)
  const bytes = new Uint8Array(4 * columnCount * rowCount)
  harness.renderer.readRenderTargetPixels(
    harness.renderer.getRenderTarget(),
    0,
    0,
    columnCount,
    rowCount,
    bytes,
  )
  return Array.from({ length: columnCount * rowCount }, (_, cell) => {
    const [column, row, intensity] = bytes.subarray(4 * cell)
    return { slot: row * SLOTS_PER_ROW + column, intensity }
  })
}

const getRatio = (items, predicate) => items.filter(predicate).length / items.length
const getGreen = ({ data, width }, x, y) => data[4 * (y * width + x) + 1]

function computeCorrelation(a, b) {
  const subtractMean = (values) => {
    const mean = values.reduce((sum, value) => sum + value) / values.length
    return values.map((value) => value - mean)
  }
  const computeDot = (u, v) => u.reduce((sum, value, index) => sum + value * v[index], 0)
  const [u, v] = [subtractMean(a), subtractMean(b)]
  return computeDot(u, v) / Math.sqrt(computeDot(u, u) * computeDot(v, v))
}

describe('swirl', () => {
  test.each([
    [1280, 720, ''],
    [390, 844, ''],
    [3840, 1080, ''],
    [1440, 900, MULTILINGUAL_TEXT],
  ])('matches the CPU reference in every cell at %i by %i', (width, height, text) => {
    const grid = computeGrid(width, height)
    const [page] = paginateText(text, grid)
    const slots = assignSlots(page.flat())
    for (const time of [0, 2, 8, 60, HOUR_SECONDS, SIX_WEEKS_SECONDS]) {
      const cells = readCells(time, { width, height, text })
      const mismatches = computeReferenceSwirl(page, grid, getSwirl(time)).filter(
        ({ grapheme, half }, cell) => cells[cell].slot !== slots.get(grapheme) + half,
      )
      expect(mismatches.length / cells.length).toBeLessThan(0.02)
      expect(mismatches.filter(({ boundaryDistance }) => boundaryDistance > 0.05)).toEqual([])
    }
  })

  test('starts at the classic rate of 0.1 rad/s', () => {
    expect(getSwirl(2).twist).toBeCloseTo(0.2, 2)
    expect(getSwirl(2).rotation).toBeCloseTo(0, 2)
  })

  test.each([HOUR_SECONDS, SIX_WEEKS_SECONDS])('keeps its spiral arms after %i s', (time) => {
    // Vertically adjacent intensities are correlated in a spiral, but not in noise.
    const { columnCount } = computeGrid(1280, 720)
    const getRowCorrelation = (frameTime) => {
      const intensities = readCells(frameTime, { text: 'x'.repeat(50) }).map(({ intensity }) => intensity)
      return computeCorrelation(intensities.slice(columnCount), intensities.slice(0, -columnCount))
    }
    expect(getRowCorrelation(time)).toBeGreaterThan(0.6)
    expect(getRowCorrelation(time)).toBeGreaterThan(0.85 * getRowCorrelation(20))
  })

  test('moves by small steps between frames after six weeks', () => {
    const frames = [0, 1, 2, 3].map((frame) => readCells(SIX_WEEKS_SECONDS + frame / 60))
    for (const index of [1, 2, 3]) {
      const changed = getRatio(frames[index], ({ slot }, cell) => slot !== frames[index - 1][cell].slot)
      expect(changed).toBeGreaterThan(0.005)
      expect(changed).toBeLessThan(0.15)
    }
  })

  test('shows few letters at a tenth of the speed in sparse mode', () => {
    const sparse = readCells(80, { sparse: true })
    expect(getRatio(sparse, ({ slot }) => slot)).toSatisfy((filled) => filled > 0.005 && filled < 0.05)
    const { columnCount, rowCount } = computeGrid(1280, 720)
    const initial = readCells(0, { sparse: true }).map(({ slot }) => String.fromCharCode(32 + slot))
    const page = Array.from({ length: rowCount }, (_, row) =>
      initial.slice(row * columnCount, (row + 1) * columnCount),
    )
    const expected = computeReferenceSwirl(page, { columnCount, rowCount }, getSwirl(8))
    const isAscii = (cell) => sparse[cell].slot < FIRST_TILE_SLOT && !expected[cell].grapheme.match(/[^ -~]/)
    const isMismatch = ({ slot }, cell) =>
      isAscii(cell) && slot !== expected[cell].grapheme.charCodeAt(0) - 32
    expect(getRatio(sparse, isMismatch)).toBeLessThan(0.002)
  })

  test('dissolves to the next page of a long text', () => {
    const text = 'a'.repeat(12_000) + 'b'.repeat(12_000)
    const getLetterRatio = (letter, time) =>
      getRatio(readCells(time, { text }), ({ slot }) => slot === letter.charCodeAt(0) - 32)
    expect(getLetterRatio('b', 8)).toBe(0)
    expect(getLetterRatio('a', PAGE_SECONDS)).toBe(0)
    expect(getLetterRatio('b', PAGE_SECONDS + 8)).toBeGreaterThan(0.3)
  })
})

test('animates the logo through other characters between 1 and 3 s, and clears adjacent cells', () => {
  const grid = computeGrid(1280, 720)
  const tiles = rasterizeLogo(createTextFitters('Acme'), grid, { width: 1280, height: 720 })
  const readLogoCells = (time) => readCells(time, { logo: 'Acme' }).filter((_, cell) => tiles[cell])
  const isTile = ({ slot }) => slot >= FIRST_TILE_SLOT && slot < FIRST_DYNAMIC_SLOT
  expect(readLogoCells(1)).toEqual(readCells(1).filter((_, cell) => tiles[cell]))
  expect(getRatio(readLogoCells(1.8), ({ slot }) => slot > 0 && slot < FIRST_TILE_SLOT)).toBeGreaterThan(0.9)
  expect(getRatio(readLogoCells(3), isTile)).toBe(1)
  const isAdjacent = (cell) =>
    !tiles[cell] && [-1, 1, -grid.columnCount, grid.columnCount].some((step) => tiles[cell + step])
  expect(
    readCells(3, { logo: 'Acme' }).filter(({ intensity }, cell) => intensity && isAdjacent(cell)),
  ).toEqual([])
})

describe('tube', () => {
  test('draws the glyph of each cell at that cell’s position', () => {
    const [width, height, text] = [640, 360, MULTILINGUAL_TEXT]
    const { columnCount, rowCount } = computeGrid(width, height)
    const image = harness.renderFrame({
      width,
      height,
      settings: { ...NO_POSTPROCESSING, text, screen: '#000000' },
    })
    const cells = readCells(8, { width, height, text })
    const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })
    const slotSize = cellPass.outputUniforms.uSlotSize.value.toArray()
    const size = [width / columnCount, height / rowCount]
    context.fillRect(0, 0, width, height)
    cells.forEach(({ slot, intensity }, cell) => {
      context.globalAlpha = intensity / 255
      const source = [(slot % SLOTS_PER_ROW) * slotSize[0], Math.floor(slot / SLOTS_PER_ROW) * slotSize[1]]
      const target = [(cell % columnCount) * size[0], Math.floor(cell / columnCount) * size[1]]
      context.drawImage(
        cellPass.outputUniforms.uAtlas.value.image,
        ...source,
        ...slotSize,
        ...target,
        ...size,
      )
    })
    const getGreenChannel = ({ data }) => [...data.filter((_, index) => index % 4 === 1)]
    expect(
      computeCorrelation(getGreenChannel(image), getGreenChannel(context.getImageData(0, 0, width, height))),
    ).toBeGreaterThan(0.9)
  })

  /** Returns the attenuation by scanlines for each pixel row of a uniform screen. */
  function measureScanlines(options) {
    const settings = {
      ...NO_POSTPROCESSING,
      screen: '#c0c0c0',
      phosphor: '#000000',
      text: '\u00ad',
      sparse: true,
    }
    const [withScanlines, baseline] = [1, 0].map((scanlines) =>
      harness.renderFrame({ width: 200, height: 301, ...options, settings: { ...settings, scanlines } }),
    )
    return Array.from(
      { length: withScanlines.height },
      (_, y) => getGreen(withScanlines, 50, y) / getGreen(baseline, 50, y),
    )
  }

  test.each([0.67, 1, 1.1, 1.25, 1.5, 1.75, 2.625])(
    'has scanlines without moiré at pixel ratio %d',
    (pixelRatio) => {
      const profile = measureScanlines({ pixelRatio })
      const period = Math.max(3, Math.round(3 * pixelRatio))
      expect(Math.max(...profile) - Math.min(...profile)).toBeGreaterThan(0.08)
      for (const [y, value] of profile.entries())
        expect(Math.abs(value - profile[y % period])).toBeLessThan(0.025)
    },
  )

  test('has no scanlines on an upscaled canvas', () => {
    expect(new Set(measureScanlines({ scale: 0.75 }))).toEqual(new Set([1]))
  })

  test('has chromatic aberration only during start-up', () => {
    const countFringePixels = (time) => {
      const { data } = harness.renderFrame({
        time,
        width: 640,
        settings: { phosphor: '#ffffff', screen: '#000000' },
      })
      return data.filter((red, index) => index % 4 === 0 && Math.abs(red - data[index + 2]) > 20).length
    }
    expect(countFringePixels(0.5)).toBeGreaterThan(1000)
    expect(countFringePixels(3)).toBe(0)
  })

  test('covers the screen with an image, upright and cropped, instead of the text', () => {
    const context = new OffscreenCanvas(400, 100).getContext('2d')
    Object.assign(context, { fillStyle: '#00f' }).fillRect(0, 0, 400, 100)
    Object.assign(context, { fillStyle: '#f00' }).fillRect(145, 0, 110, 50)
    Object.assign(context, { fillStyle: '#0f0' }).fillRect(145, 50, 110, 50)
    const texture = Object.assign(new Texture(context.canvas), { flipY: false, needsUpdate: true })
    const renderMedia = (text) =>
      harness.renderFrame({
        width: 200,
        height: 200,
        settings: { ...NO_POSTPROCESSING, text },
        frame: { media: { texture, aspect: 4 } },
      })
    const { data } = renderMedia('')
    const getLitChannels = (x, y) => [0, 1, 2].map((channel) => data[4 * (200 * y + x) + channel] > 100)
    expect([getLitChannels(2, 50), getLitChannels(197, 150)]).toEqual([
      [true, false, false],
      [false, true, false],
    ])
    expect(computePsnr(renderMedia(''), renderMedia('other text'))).toBe(Infinity)
    texture.dispose()
  })
})
