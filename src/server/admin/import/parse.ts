// Reads a CSV file of users as spreadsheets save it.
import { pipeline } from 'node:stream/promises'
import { CsvError, parse, type Options } from 'csv-parse'
import { parse as parseSync } from 'csv-parse/sync'
import {
  MAX_IMPORT_BYTES,
  MAX_IMPORT_ROW_COUNT,
  type ImportFields,
  type ImportProblem,
} from '../../../shared/portal/admin.ts'
import type { Pacer } from './pacer.ts'

type Column = keyof ImportFields

export interface ImportRow {
  /** The row number that a spreadsheet shows, from 1. */
  row: number
  /** A column that the file lacks is undefined. */
  cells: Partial<ImportFields>
  /** The first nonempty cell to the right of the last header. */
  extraCell?: string
}

export interface ImportFile {
  rows: ImportRow[]
  ignoredColumns: string[]
  /** Set if the file cannot be read, in which case it has no rows. */
  problem?: ImportProblem
}

const DELIMITERS = [',', ';', '\t']
const MAX_HEADER_ROW = 20
const HEADER_SEARCH_LENGTH = 16 * 1024
const CHUNK_BYTES = 16 * 1024
/** Matches once in each line that has any content. */
const NONEMPTY_LINE = /[^\s,;"].*/g

/** Keyed by the letters of a header, in lower case. */
const COLUMN_BY_HEADER = new Map<string, Column>([
  ['name', 'name'],
  ['fullname', 'name'],
  ['displayname', 'name'],
  ['email', 'email'],
  ['emailaddress', 'email'],
  ['username', 'username'],
  ['groups', 'groups'],
  ['group', 'groups'],
])

const CSV_OPTIONS = {
  record_delimiter: ['\r\n', '\n', '\r'],
  relax_column_count: true,
  relax_quotes: true,
  skip_empty_lines: true,
  trim: true,
} satisfies Options

const findColumn = (header: string) => COLUMN_BY_HEADER.get(header.toLowerCase().replace(/[\s_-]/g, ''))

const rejectFile = (problem: ImportProblem): ImportFile => ({ rows: [], ignoredColumns: [], problem })

/** Parses `bytes`, and calls `pace` between chunks. It validates the file's structure, but not its values. */
export async function parseImportFile(bytes: Uint8Array, pace: Pacer): Promise<ImportFile> {
  if (bytes.length > MAX_IMPORT_BYTES) return rejectFile({ code: 'too-large' })
  let text: string
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch {
    return rejectFile({ code: 'not-utf8' })
  }
  const header = findHeader(text)
  if (!header) return rejectFile({ code: 'no-header' })
  // Counting lines is much faster than parsing them.
  const excessLines = text.matchAll(NONEMPTY_LINE).drop(MAX_IMPORT_ROW_COUNT + header.recordCount)
  if (!excessLines.next().done) return rejectFile({ code: 'too-large' })

  const columns = header.cells.map(findColumn)
  const duplicateIndex = columns.findIndex((column, index) => column && columns.indexOf(column) < index)
  if (duplicateIndex >= 0)
    return rejectFile({ code: 'duplicate-column', value: header.cells[duplicateIndex] })

  const rows: ImportRow[] = []
  const parser = parse({
    ...CSV_OPTIONS,
    delimiter: header.delimiter,
    on_record(record: string[], { records, empty_lines }) {
      const values = record.map((value) => value.trim())
      if (records <= header.recordCount || !values.some(Boolean)) return null
      const cells: ImportRow['cells'] = {}
      columns.forEach((column, index) => column && (cells[column] = values[index] ?? ''))
      rows.push({ row: records + empty_lines, cells, extraCell: values.slice(columns.length).find(Boolean) })
      return null
    },
  })
  try {
    await pipeline(generateChunks(Buffer.from(text), pace), parser.resume())
  } catch (error) {
    if (!(error instanceof CsvError)) throw error
    return rejectFile({ code: 'malformed-csv', row: parser.info.records + parser.info.empty_lines + 1 })
  }
  return { rows, ignoredColumns: header.cells.filter((cell, index) => cell && !columns[index]) }
}

async function* generateChunks(bytes: Buffer, pace: Pacer) {
  for (let offset = 0; offset < bytes.length; offset += CHUNK_BYTES) {
    yield bytes.subarray(offset, offset + CHUNK_BYTES)
    await pace()
  }
}

/** Finds the delimiter and the record that give the most known headers, which must include `email`. */
function findHeader(text: string) {
  const candidates = DELIMITERS.flatMap((delimiter) => {
    const records: string[][] = parseSync(text.slice(0, HEADER_SEARCH_LENGTH), {
      ...CSV_OPTIONS,
      delimiter,
      to: MAX_HEADER_ROW,
      skip_records_with_error: true,
    })
    return records.map((record, index) => {
      // Empty cells at the end of the header are not columns.
      const cells = record.slice(0, record.findLastIndex(Boolean) + 1).map((cell) => cell.trim())
      return {
        delimiter,
        recordCount: index + 1,
        cells,
        columns: cells.flatMap((cell) => findColumn(cell) ?? []),
      }
    })
  })
  return candidates
    .filter(({ columns }) => columns.includes('email'))
    .sort(
      (first, second) =>
        second.columns.length - first.columns.length || second.cells.length - first.cells.length,
    )[0]
}
