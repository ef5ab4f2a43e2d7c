/** The character cells that cover the viewport. `columnCount` is even, so that wide characters fit in pairs. */
export interface Grid {
  columnCount: number
  rowCount: number
}

/** Cell width divided by cell height. */
export const CELL_ASPECT = 0.56

const TARGET_ROW_COUNT = 62
const MIN_CELL_HEIGHT = 11
/** In portrait orientation the width determines the cell size, so a virtual keyboard does not resize the text. */
const MIN_WIDTH_IN_CELL_HEIGHTS = 40

/** Returns the cell height for a viewport. All values are in CSS pixels. */
export const getCellHeight = (width: number, height: number) =>
  Math.max(
    MIN_CELL_HEIGHT,
    Math.round(Math.min(height / TARGET_ROW_COUNT, width / MIN_WIDTH_IN_CELL_HEIGHTS)),
  )

/** Returns the grid for a viewport of `width` by `height` CSS pixels. */
export function computeGrid(width: number, height: number): Grid {
  const cellHeight = getCellHeight(width, height)
  return {
    columnCount: 2 * Math.max(4, Math.round(width / (2 * CELL_ASPECT * cellHeight))),
    rowCount: Math.max(4, Math.round(height / cellHeight)),
  }
}
