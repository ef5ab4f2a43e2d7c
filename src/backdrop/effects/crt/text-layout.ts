import { createSeededRandom } from '../../renderer/random.ts'
import { DEFAULT_TEXT } from './default-text.ts'
import { collapseWhitespace, isWide, splitGraphemes } from './graphemes.ts'
import type { Grid } from './grid.ts'

/** The grapheme of each cell, as rows from the top. A wide grapheme appears in both of its cells. */
export type Page = string[][]

export const LINE_SEPARATOR = '·'
/** A longer word is broken at the end of a row instead of being wrapped. */
const MAX_WRAPPED_WORD_LENGTH = 14
/** The fraction of cells that are not blank in sparse mode. */
const SPARSE_DENSITY = 0.035

/** Returns the graphemes of `text` with a separator after every line, so that the sequence can repeat. */
function joinLines(text: string) {
  const lines = text.split('\n').map(collapseWhitespace).filter(Boolean)
  return splitGraphemes(lines.map((line) => `${line} ${LINE_SEPARATOR} `).join(''))
}

/** Returns a random length for each row. The swirl stretches this ragged margin into its arms, for any text. */
function generateRowLengths({ columnCount, rowCount }: Grid) {
  const random = createSeededRandom(11)
  return Array.from({ length: rowCount }, () =>
    Math.max(2, Math.round(columnCount * (1 - 0.45 * random() ** 2.5))),
  )
}

/** Aligns wide graphemes to even columns, where the swirl keeps both halves together. */
function appendGrapheme(row: string[], grapheme: string) {
  if (!isWide(grapheme)) return row.push(grapheme)
  if (row.length % 2) row.push(' ')
  return row.push(grapheme, grapheme)
}

/** Wraps `text`, or the default text if it is blank, into pages. The text repeats to fill the last page. */
export function paginateText(text: string, grid: Grid): Page[] {
  const graphemes = joinLines(collapseWhitespace(text) ? text : DEFAULT_TEXT)
  const rowLengths = generateRowLengths(grid)
  let cursor = 0
  const getCurrentGrapheme = () => graphemes[cursor % graphemes.length] ?? ' '

  function fillRow(maxLength: number) {
    const row: string[] = []
    let lastBreak = { column: 0, cursor }
    while (row.length + (isWide(getCurrentGrapheme()) ? 2 + (row.length % 2) : 1) <= maxLength) {
      const grapheme = getCurrentGrapheme()
      appendGrapheme(row, grapheme)
      cursor++
      if (grapheme === ' ' || isWide(grapheme)) lastBreak = { column: row.length, cursor }
    }
    if (!lastBreak.column || row.length - lastBreak.column > MAX_WRAPPED_WORD_LENGTH) return row
    cursor = lastBreak.cursor
    return row.slice(0, lastBreak.column)
  }

  const pages: Page[] = []
  do pages.push(rowLengths.map(fillRow))
  while (cursor < graphemes.length)
  return pages
}

/** Returns a page with random graphemes of `page` in a few random cells. */
export function createSparsePage(page: Page, { columnCount }: Grid): Page {
  const random = createSeededRandom(5)
  const graphemes = page.flat().filter((grapheme) => grapheme !== ' ')
  return page.map(() => {
    const row: string[] = []
    while (row.length < columnCount - 2) {
      const grapheme = random() < SPARSE_DENSITY && graphemes[Math.floor(random() * graphemes.length)]
      appendGrapheme(row, grapheme || ' ')
    }
    return row
  })
}
