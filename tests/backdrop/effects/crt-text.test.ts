import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { assignSlots, createGlyphAtlas } from '../../../src/backdrop/effects/crt/atlas.ts'
import { splitGraphemes, isWide } from '../../../src/backdrop/effects/crt/graphemes.ts'
import { computeGrid } from '../../../src/backdrop/effects/crt/grid.ts'
import { paginateText } from '../../../src/backdrop/effects/crt/text-layout.ts'

/** Returns the text of `row`, with each wide grapheme once. */
const readRow = (row) => row.filter((grapheme, column) => !(isWide(grapheme) && column % 2)).join('')
const stripSeparators = (text) => text.replace(/[\s·]/g, '')

test('keeps combining marks and emoji sequences in one cluster, and classifies East Asian characters as wide', () => {
  expect(splitGraphemes('e\u0301👩‍🚀🇸🇪a')).toEqual(['e\u0301', '👩‍🚀', '🇸🇪', 'a'])
  expect(['星', '，', 'カ', '한', '🙂'].map(isWide)).not.toContain(false)
  expect(['a', 'é', 'ж', '·', 'ｶ'].map(isWide)).not.toContain(true)
})

test('paginates all text in order, within the grid, without splitting wide characters', async () => {
  const pieces = fc.constantFrom(
    'a',
    'word ',
    'antidisestablishmentarianism',
    '星',
    '海。',
    '🙂',
    '\r\n',
    '\t',
  )
  const texts = fc.array(pieces, { maxLength: 400, size: 'max' }).map((list) => `x${list.join('')}`)
  await fc.assert(
    fc.property(
      texts,
      fc.integer({ min: 1, max: 900 }),
      fc.integer({ min: 1, max: 300 }),
      (text, width, height) => {
        const grid = computeGrid(width, height)
        const rows = paginateText(text, grid).flat()
        expect(stripSeparators(rows.map(readRow).join('')).startsWith(stripSeparators(text))).toBe(true)
        expect(rows.filter((row) => row.length > grid.columnCount)).toEqual([])
        const isSplit = (grapheme, column, row) => isWide(grapheme) && row[column ^ 1] !== grapheme
        expect(rows.filter((row) => row.some(isSplit))).toEqual([])
      },
    ),
    { seed: 1, numRuns: 60 },
  )
})

test('uses the default text for a blank text', () => {
  const grid = computeGrid(1280, 720)
  expect(paginateText(' \r\n\t', grid)).toEqual(paginateText('', grid))
  expect(paginateText('', grid)).toHaveLength(1)
  expect(readRow(paginateText('', grid)[0][0])).toMatch(/^the lights come on/)
})

test('limits the atlas to one page for 2,000 lines of Chinese', () => {
  const createLine = (lineIndex) =>
    String.fromCharCode(
      ...Array.from({ length: 99 }, (_, column) => 0x4e00 + ((99 * lineIndex + column) % 20_000)),
    )
  const pages = paginateText(
    Array.from({ length: 2000 }, (_, lineIndex) => createLine(lineIndex)).join('\n'),
    computeGrid(390, 844),
  )
  const slots = assignSlots(pages[0].flat())
  const { width, height } = createGlyphAtlas(slots, 33).texture.image
  expect(pages.length).toBeGreaterThan(50)
  expect(slots.size).toBeLessThan(2500)
  expect(Math.max(width, height)).toBeLessThanOrEqual(4096)
})
