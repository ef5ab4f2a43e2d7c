import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { stringify } from 'csv-stringify/sync'
import type { AuditFilter } from '../../shared/portal/audit.ts'
import type { Db } from '../database/tables.ts'
import { findAuditEvents } from './repository.ts'

const COLUMNS = ['at', 'event', 'subject', 'actor', 'address', 'detail'] as const
const ROWS_PER_CHUNK = 500
/** Without a byte order mark, Excel decodes the file with the system's legacy code page. */
const BYTE_ORDER_MARK = '\ufeff'

/**
 * Positions at which a spreadsheet would parse a formula. In many European locales, Excel starts a new cell at each
 * semicolon, which csv-stringify's `escape_formulas` does not cover.
 */
const FORMULA_START = /(?<=^|;)(?=[\s"]*[=+\-@＝＋－＠])/g
/** Text that a spreadsheet would convert to a number or date, such as `007` or `1-2`. IPv4 addresses are exempt. */
const NUMERIC_START = /^(?=[\d.]+(?:(?:[-/:]|e\+?)\d+)*%?$)(?!(?:\d+\.){3}\d+$)/i

/** Inserts the apostrophe that makes a spreadsheet treat what follows as text. */
export const escapeForSpreadsheet = (value: string) =>
  value.replace(FORMULA_START, "'").replace(NUMERIC_START, "'")

/** Reverses `escapeForSpreadsheet`. A value that it cannot have produced is returned unchanged. */
export function unescapeFromSpreadsheet(cell: string): string {
  const value = cell.replace(/(?<=^|;)'/g, '')
  return value !== cell && escapeForSpreadsheet(value) === cell ? value : cell
}

/** Converts an ISO 8601 time in UTC to `YYYY-MM-DD HH:MM:SS`, which spreadsheets parse as a date. */
export const formatSpreadsheetTime = (isoTime: string) => isoTime.slice(0, 19).replace('T', ' ')

/** Returns the first line of a CSV file. */
export const formatCsvHeader = (headers: string[]) =>
  BYTE_ORDER_MARK + stringify([headers], { record_delimiter: 'windows' })

/** Formats `rows` as RFC 4180 records. Strings are quoted and guarded against CSV injection; null is an empty field. */
export const formatCsvRows = (rows: (string | null)[][]): string =>
  stringify(rows, {
    record_delimiter: 'windows',
    quoted_string: true,
    cast: { string: escapeForSpreadsheet },
  })

async function* generateCsvChunks(db: Db, filter: AuditFilter) {
  yield Buffer.from(formatCsvHeader([...COLUMNS, 'time (UTC)']))
  let cursor: string | undefined
  do {
    const { items, next } = await findAuditEvents(db, { ...filter, after: cursor }, ROWS_PER_CHUNK)
    yield Buffer.from(
      formatCsvRows(
        items.map((record) => [...COLUMNS.map((column) => record[column]), formatSpreadsheetTime(record.at)]),
      ),
    )
    cursor = next
    await yieldToEventLoop()
  } while (cursor)
}

/**
 * Streams the events that match `filter` as CSV, with backpressure. A database error aborts the stream, so a truncated
 * export cannot be mistaken for a complete one.
 */
export const createAuditCsvStream = (db: Db, filter: AuditFilter): ReadableStream<Uint8Array> =>
  ReadableStream.from(generateCsvChunks(db, filter))
