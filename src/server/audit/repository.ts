import { randomInt } from 'node:crypto'
import { isIP } from 'node:net'
import type { Page } from '../../shared/portal/admin.ts'
import type { AuditEvent, AuditFilter, AuditRecord } from '../../shared/portal/audit.ts'
import type { Config } from '../config/schema.ts'
import { insertRows } from '../database/insert-rows.ts'
import { PAGE_SIZE, createPage } from '../database/pagination.ts'
import type { Db } from '../database/tables.ts'
import { reportAuditEvent } from '../metrics/events.ts'
import { BACKGROUND_BATCH_SIZE, runInBatches } from '../runtime/background.ts'
import { normalizeName } from '../users/identity.ts'
import { findUser } from '../users/repository.ts'
import { findUsers } from '../users/search.ts'

const MAX_FIELD_LENGTH = 500
const DAY_MS = 86_400_000

/** The input of {@link recordAuditEvent}. */
export interface AuditEntry {
  event: AuditEvent
  /** The email of the affected user. For `sign-in-failed`, the submitted email or username. */
  subject?: string
  /** True if `subject` comes from a directory or a provider, so it is stored even if it matches no user. */
  isSubjectTrusted?: boolean
  /** Who performed the action, if not `subject`. */
  actor?: string
  /** The client's IP address. Omitted for CLI commands and background jobs. */
  ipAddress?: string
  /** Free text, which must not contain a secret. */
  detail?: string
}

/** The admin who makes a change. Empty for a CLI command. */
export type AuditAuthor = Pick<AuditEntry, 'actor' | 'ipAddress'>

const formatHex = (value: number, digitCount: number) => value.toString(16).padStart(digitCount, '0')

/**
 * Returns the lower bound of the ids created at `time`. Ids start with their timestamp, so the primary key serves
 * ordering, date ranges and pagination.
 */
export const getMinAuditId = (time: Date) => formatHex(Math.max(0, time.getTime()), 12)

let sequenceNumber = 0

/**
 * Returns a unique id for an event at `time`. A sequence number orders the events of one millisecond, and a random
 * suffix prevents collisions between instances.
 */
export const createAuditId = (time: Date) =>
  getMinAuditId(time) + formatHex(sequenceNumber++ % 0x10000, 4) + formatHex(randomInt(2 ** 32), 8)

/** Truncates `value` and replaces control characters: PostgreSQL rejects NUL, and the others allow log forging. */
const sanitizeField = (value: string | undefined) =>
  value
    ?.slice(0, MAX_FIELD_LENGTH)
    .toWellFormed()
    .replace(/\p{Cc}/gu, ' ') || null

/**
 * Appends `entry` to the audit log.
 *
 * @param db The database, or the transaction that makes the audited change.
 */
export async function recordAuditEvent(db: Db, entry: AuditEntry): Promise<void> {
  let { subject } = entry
  // Users sometimes type a password into the username field, so a name that matches no user is not stored.
  if (entry.event === 'sign-in-failed' && subject && !entry.isSubjectTrusted)
    subject = (await findUser(db, subject))?.user.email
  await recordAuditEvents(db, [{ ...entry, subject }])
}

/** Appends `entries` in one statement. Unlike `recordAuditEvent`, it trusts every subject. */
export async function recordAuditEvents(db: Db, entries: AuditEntry[]): Promise<void> {
  const at = new Date()
  const rows = entries.map(({ event, subject, actor, ipAddress, detail }) => ({
    id: createAuditId(at),
    at,
    event,
    subject: sanitizeField(subject),
    actor: sanitizeField(actor),
    address: sanitizeField(ipAddress),
    detail: sanitizeField(detail),
  }))
  await insertRows(db, 'audit', rows)
  for (const row of rows) reportAuditEvent(row)
}

/**
 * Returns one page of matching events, newest first. Each combination of filters has an index that ends in `id`, so
 * the cost of a page is independent of the table's size.
 *
 * @param filter `after` is the `next` cursor of the previous page.
 */
export async function findAuditEvents(
  db: Db,
  filter: AuditFilter & { after?: string },
  pageSize = PAGE_SIZE,
): Promise<Page<AuditRecord>> {
  const { search = '', event, from, before, after } = filter
  // Given two upper bounds, SQLite might seek to the looser one.
  const [upperBound] = [after, before && getMinAuditId(new Date(before))].filter(Boolean).sort()
  let query = db
    .selectFrom('audit')
    .selectAll()
    .orderBy('id', 'desc')
    .limit(pageSize + 1)
  if (upperBound) query = query.where('id', '<', upperBound)
  if (from) query = query.where('id', '>=', getMinAuditId(new Date(from)))
  if (event) query = query.where('event', '=', event)

  // One query per column: with OR, the database would fetch and sort all of a user's events to return the newest.
  const searchTerm = normalizeName(search)
  const queries = searchTerm
    ? (await resolveSearchTerm(db, searchTerm)).map(({ column, value }) => query.where(column, '=', value))
    : [query]
  const rows = (await Promise.all(queries.map((columnQuery) => columnQuery.execute()))).flat()
  const records = [...new Map(rows.map((row) => [row.id, row])).values()]
    .sort((a, b) => (a.id < b.id ? 1 : -1))
    .slice(0, pageSize + 1)
    .map((row) => ({ ...row, at: new Date(row.at).toISOString() }))
  return createPage(records, pageSize, ({ id }) => id)
}

interface ColumnMatch {
  column: 'address' | 'subject' | 'actor'
  value: string
}

/** Finds the user with the username `searchTerm`, or else the only one whom its words match. */
async function findSearchedUser(db: Db, searchTerm: string) {
  const account = await findUser(db, searchTerm)
  if (account) return account.user
  const { items, next } = await findUsers(db, { search: searchTerm }, 1)
  return next ? undefined : items[0]
}

/** Maps an IP address, an email or a user's name to the columns that can contain it. An unknown name matches none. */
async function resolveSearchTerm(db: Db, searchTerm: string): Promise<ColumnMatch[]> {
  if (isIP(searchTerm)) return [{ column: 'address', value: searchTerm }]
  const email = searchTerm.includes('@') ? searchTerm : (await findSearchedUser(db, searchTerm))?.email
  return email ? (['subject', 'actor'] as const).map((column) => ({ column, value: email })) : []
}

/** Deletes the events older than `keepDays`, in throttled batches that yield to requests. */
export async function deleteOldAuditEvents(db: Db, { keepDays }: Config['audit']): Promise<void> {
  const minRetainedId = getMinAuditId(new Date(Date.now() - keepDays * DAY_MS))
  const expiredIds = db
    .selectFrom('audit')
    .select('id')
    .where('id', '<', minRetainedId)
    .orderBy('id')
    .limit(BACKGROUND_BATCH_SIZE)
  await runInBatches(async () => {
    const { numDeletedRows } = await db.deleteFrom('audit').where('id', 'in', expiredIds).executeTakeFirst()
    return Number(numDeletedRows) === BACKGROUND_BATCH_SIZE
  })
}
