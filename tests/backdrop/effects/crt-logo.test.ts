import * as fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { computeGrid } from '../../../src/backdrop/effects/crt/grid.ts'
import { createImageFitter } from '../../../src/backdrop/effects/crt/logo-image.ts'
import { createTextFitters } from '../../../src/backdrop/effects/crt/logo-text.ts'
import { rasterizeLogo } from '../../../src/backdrop/effects/crt/logo.ts'
import { BRAND, computePsnr, createSceneHarness, resolveSettings } from '../../support/scene-harness.ts'

const SCREENS = {
  'the smallest phone': { width: 320, height: 568, occludedRect: { x: 12, y: 170, width: 296, height: 386 } },
  'a phone': { width: 390, height: 844, occludedRect: { x: 12, y: 330, width: 366, height: 450 } },
  'a phone in landscape': {
    width: 844,
    height: 390,
    occludedRect: { x: 222, y: -40, width: 400, height: 480 },
  },
  'a laptop': { width: 1280, height: 720, occludedRect: { x: 440, y: 120, width: 400, height: 480 } },
  '32:9': { width: 1920, height: 540, occludedRect: { x: 810, y: 400, width: 300, height: 60 } },
}
const NAMES = ['Foyer', '星海科技', 'Müller & Söhne', 'Northwind Industrial Holdings']

let harness
beforeAll(async () => (harness = await createSceneHarness('crt')))
afterAll(() => harness.dispose())

function getBounds(points) {
  const bounds = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity }
  for (const [x, y] of points) {
    Object.assign(bounds, { left: Math.min(bounds.left, x), right: Math.max(bounds.right, x + 1) })
    Object.assign(bounds, { top: Math.min(bounds.top, y), bottom: Math.max(bounds.bottom, y + 1) })
  }
  return bounds
}

const hasOverlap = ({ left, right, top, bottom }, { x, y, width, height }) =>
  left < x + width && right > x && top < y + height && bottom > y

/** Returns the bounds of the pixels that `logo` makes much brighter: its strokes without their glow. */
function measureLogoBounds(logo, screen) {
  const [baseline, { data, width }] = ['', logo].map((name) =>
    harness.renderFrame({ ...screen, settings: { logo: name } }),
  )
  const lit = []
  for (let index = 0; index < data.length / 4; index++)
    if (data[4 * index] - baseline.data[4 * index] > 100) lit.push([index % width, Math.floor(index / width)])
  return getBounds(lit)
}

test.each(Object.keys(SCREENS))('renders a large, unclipped logo outside the card on %s', (name) => {
  const screen = SCREENS[name]
  for (const logo of NAMES) {
    const drawn = measureLogoBounds(logo, screen)
    expect(hasOverlap(drawn, screen.occludedRect), logo).toBe(false)
    expect(Math.min(drawn.left, screen.width - drawn.right, drawn.top), logo).toBeGreaterThan(16)
    expect(drawn.right - drawn.left, logo).toBeGreaterThan(90)
    expect(drawn.bottom - drawn.top, logo).toBeGreaterThan(20)
  }
})

const rasterizeText = (name, layout = { width: 1280, height: 720 }) =>
  rasterizeLogo(createTextFitters(name), computeGrid(layout.width, layout.height), layout)

test('rasterizes names that differ by one character differently, in any script', () => {
  const names = ['星海科技', '星海科学', 'Muller', 'Müller', 'Éclair', 'clair', 'Альфа', 'Альфы']
  expect(new Set(names.map((name) => rasterizeText(name).join())).size).toBe(names.length)
})

test.each(['', ' \n\t'])('rasterizes nothing for %j', (name) => {
  expect(rasterizeText(name).some(Boolean)).toBe(false)
})

test('keeps any name inside the margins and outside the card, on any screen', async () => {
  const ratios = fc.integer({ min: 0, max: 100 }).map((percent) => percent / 100)
  const names = fc.oneof(fc.string({ maxLength: 80 }), fc.string({ unit: 'grapheme', maxLength: 20 }))
  const sizes = fc.tuple(fc.integer({ min: 320, max: 3840 }), fc.integer({ min: 320, max: 1600 }))
  await fc.assert(
    fc.property(
      names,
      sizes,
      fc.tuple(ratios, ratios, ratios, ratios),
      (name, [width, height], [x, y, widthRatio, heightRatio]) => {
        const { columnCount, rowCount } = computeGrid(width, height)
        const occludedRect = {
          x: x * width,
          y: y * height,
          width: widthRatio * width,
          height: heightRatio * height,
        }
        const cells = [...rasterizeText(name, { width, height, occludedRect }).entries()].filter(
          ([, tile]) => tile,
        )
        const bounds = getBounds(cells.map(([cell]) => [cell % columnCount, Math.floor(cell / columnCount)]))
        expect(
          hasOverlap(bounds, {
            x: x * columnCount,
            y: y * rowCount,
            width: widthRatio * columnCount,
            height: heightRatio * rowCount,
          }),
        ).toBe(false)
        expect(
          Math.min(bounds.left, bounds.top, columnCount - bounds.right, rowCount - bounds.bottom),
        ).toBeGreaterThan(1)
      },
    ),
    { seed: 1, numRuns: 60 },
  )
})

describe('image logo', () => {
  const viewport = { width: 1280, height: 720 }
  const grid = computeGrid(viewport.width, viewport.height)

  /** Returns a padded square of `color` with a centered square of `innerColor`. */
  function createLogoImage({ background = 'transparent', color, innerColor }) {
    const context = new OffscreenCanvas(300, 200).getContext('2d')
    Object.assign(context, { fillStyle: background }).fillRect(0, 0, 300, 200)
    Object.assign(context, { fillStyle: color }).fillRect(20, 20, 120, 120)
    context.clearRect(60, 60, 40, 40)
    Object.assign(context, { fillStyle: innerColor }).fillRect(60, 60, 40, 40)
    return context.canvas.transferToImageBitmap()
  }

  test.each([
    { color: '#000', innerColor: 'transparent' },
    { color: '#fff', innerColor: 'transparent' },
    { color: '#2563eb', innerColor: '#fff' },
    { background: '#fff', color: '#fc0', innerColor: '#fff' },
    { background: '#123', color: '#fff', innerColor: '#123' },
  ])('extracts a centered, undistorted shape from %j', (colors) => {
    const tiles = rasterizeLogo([createImageFitter(createLogoImage(colors))], grid, viewport)
    const { columnCount, rowCount } = grid
    const indices = [...tiles.keys()].filter((index) => tiles[index])
    const { left, right, top, bottom } = getBounds(
      indices.map((index) => [index % columnCount, Math.floor(index / columnCount)]),
    )
    const aspect =
      ((right - left) * (viewport.width / columnCount)) / ((bottom - top) * (viewport.height / rowCount))
    expect(aspect).toBeCloseTo(1, 1)
    expect(Math.abs(left + right - columnCount)).toBeLessThan(2)
    expect(tiles[(top + 1) * columnCount + left + 1]).toBe(255)
    expect(tiles[Math.floor(rowCount / 2) * columnCount + columnCount / 2]).toBe(0)
  })

  test('is used only if logoSource is "image" and the image has a foreground', () => {
    const renderLogo = (logoSource, source) =>
      harness.renderFrame({ settings: { logoSource }, frame: { mediaBySetting: { logoImage: { source } } } })
    const image = createLogoImage({ color: '#000', innerColor: '#fff' })
    const uniformImage = createLogoImage({ background: '#fff', color: '#fff', innerColor: '#fff' })
    const textFrame = harness.renderFrame()
    expect(computePsnr(renderLogo('image', image), textFrame)).toBeLessThan(30)
    expect(computePsnr(renderLogo('text', image), textFrame)).toBe(Infinity)
    expect(computePsnr(renderLogo('image', uniformImage), textFrame)).toBe(Infinity)
  })

  test('defaults to brand.logo', () => {
    expect(resolveSettings('crt', {}, { ...BRAND, logo: '/logo.svg' }).logoImage).toBe('/logo.svg')
    expect(resolveSettings('crt').logoImage).toBe('')
  })
})
