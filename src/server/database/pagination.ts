import type { Page } from '../../shared/portal/admin.ts'

export const PAGE_SIZE = 25

/**
 * Builds one page of a keyset pagination.
 *
 * @param rows The result of a query limited to `pageSize + 1` rows. The extra row shows that a next page exists.
 */
export function createPage<Row>(rows: Row[], pageSize: number, getCursor: (row: Row) => string): Page<Row> {
  const items = rows.slice(0, pageSize)
  const lastItem = rows.length > pageSize ? items.at(-1) : undefined
  return { items, next: lastItem && getCursor(lastItem) }
}
