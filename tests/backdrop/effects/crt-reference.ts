// Reference implementation of the swirl: on the CPU, per cell, in double precision.
import { isWide } from '../../../src/backdrop/effects/crt/graphemes.ts'

/** Returns the page position, in columns and rows, that the cell at `column` and `row` shows. */
function getSourcePosition(column, row, { columnCount, rowCount }, { twist, rotation }) {
  const [x, y] = [(2 * (column + 0.5)) / columnCount - 1, 1 - (2 * (row + 0.5)) / rowCount]
  const angle = rotation + twist / Math.max(0.1, Math.hypot(x, y))
  const [sin, cos] = [Math.sin(angle), Math.cos(angle)]
  return [((x * cos + y * sin + 1) / 2) * columnCount, ((x * sin - y * cos + 1) / 2) * rowCount]
}

/**
 * Returns, for each cell in row-major order: its `grapheme`, which `half` of a wide grapheme it shows, and the
 * `boundaryDistance` from its source position to the nearest cell boundary of `page`.
 */
export function computeReferenceSwirl(page, grid, swirl) {
  const getGrapheme = ([column, row]) => page[Math.floor(row)]?.[Math.floor(column)] ?? ' '
  return Array.from({ length: grid.columnCount * grid.rowCount }, (_, index) => {
    const [column, row] = [index % grid.columnCount, Math.floor(index / grid.columnCount)]
    const source = getSourcePosition(column, row, grid, swirl)
    const evenSource = getSourcePosition(column - (column % 2), row, grid, swirl)
    const boundaryDistance = Math.min(
      ...[...source, ...evenSource].map((value) => Math.abs(value - Math.round(value))),
    )
    if (isWide(getGrapheme(evenSource)))
      return { grapheme: getGrapheme(evenSource), half: column % 2, boundaryDistance }
    return { grapheme: isWide(getGrapheme(source)) ? ' ' : getGrapheme(source), half: 0, boundaryDistance }
  })
}
