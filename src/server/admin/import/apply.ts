// Applies an import in one transaction.
import { randomUUID } from 'node:crypto'
import { sql } from 'kysely'
import type { ImportEvent, ImportInvitations } from '../../../shared/portal/admin.ts'
import { formatCsvHeader, formatCsvRows } from '../../audit/csv.ts'
import { recordAuditEvents, type AuditAuthor, type AuditEntry } from '../../audit/repository.ts'
import { listChangeEntries } from '../../audit/user-changes.ts'
import { issueLink, LINK_LIFETIME_HOURS, type PasswordLink } from '../../auth/links/links.ts'
import type { ServerContext } from '../../context.ts'
import type { Db } from '../../database/tables.ts'
import { compactCounters } from '../../database/counters.ts'
import { ApiError } from '../../http/api-error.ts'
import { sendPasswordLink } from '../../mail/password-link.ts'
import { log } from '../../runtime/log.ts'
import { insertUsers, isUniqueViolation, updateUser } from '../../users/repository.ts'
import type { User } from '../../users/user.ts'
import { iterateBatches, type Pacer } from './pacer.ts'
import { planImport, type ImportChange } from './plan.ts'

const BATCH_SIZE = 100
const SQLITE_DEFAULT_CACHE_KIB = 2000
const SQLITE_CACHE_KIB = 128 * 1024

export interface ImportOptions {
  invitations: ImportInvitations
  /** The language of the invitation mails. */
  locale?: string
  author?: AuditAuthor
  pace: Pacer
  onProgress?(doneCount: number, totalCount: number): void
}

interface Invitee {
  user: User
  link: PasswordLink
}

export interface ImportResult {
  event: Extract<ImportEvent, { type: 'done' | 'refused' }>
  /** Resolves, with the number of failures, when every invitation mail has been attempted. Never rejects. */
  mailDelivery?: Promise<number>
}

/** The databases on which this process is running an import. */
const busyDatabases = new WeakSet<Db>()

/**
 * Imports the CSV file in `bytes`: all of its rows, or none if any has a problem.
 * @throws ApiError `import-running`, or `import-conflict` if a concurrent change affects one of the file's users.
 */
export async function importUsers(
  context: ServerContext,
  bytes: Uint8Array,
  options: ImportOptions,
): Promise<ImportResult> {
  const { db } = context
  if (busyDatabases.has(db)) throw new ApiError('import-running')
  busyDatabases.add(db)
  try {
    const { changes, preview } = await planImport(context, bytes, options.pace)
    if (preview.problemCount) return { event: { type: 'refused', preview } }
    if (!changes.length) return { event: { type: 'done', preview } }

    const invitees = await runLargeTransaction(context, async (transaction) => {
      const invitees = await applyChanges({ ...context, db: transaction }, changes, options)
      const detail = `created=${preview.createCount} updated=${preview.updateCount}`
      await recordAuditEvents(transaction, [{ ...options.author, event: 'users-imported', detail }])
      return invitees
    })
    // The import is committed, so a failure here must not be reported as its failure.
    await compactCounters(db, async (compactKey) => {
      while (await compactKey()) await options.pace()
    }).catch((error) => log.error('sweep-failed', { error }))

    if (options.invitations === 'mail')
      return { event: { type: 'done', preview }, mailDelivery: sendInvitations(context, invitees, options) }
    const linksCsv = invitees.length ? await formatLinksCsv(invitees, options.pace) : undefined
    return { event: { type: 'done', preview, linksCsv } }
  } catch (error) {
    throw isUniqueViolation(error) ? new ApiError('import-conflict') : error
  } finally {
    busyDatabases.delete(db)
  }
}

/**
 * Runs `write` in a transaction. On SQLite it keeps the modified pages and the statement journals in memory meanwhile.
 * With the default cache of 2 MB, every batch would write most pages of each index to disk again.
 */
async function runLargeTransaction<Result>(
  { db, database }: ServerContext,
  write: (transaction: Db) => Promise<Result>,
): Promise<Result> {
  if (database.type !== 'sqlite') return db.transaction().execute(write)
  const setPragmas = async (...pragmas: string[]) => {
    for (const pragma of pragmas) await sql.raw(`pragma ${pragma}`).execute(db)
  }
  await setPragmas(`cache_size = -${SQLITE_CACHE_KIB}`, 'temp_store = memory')
  try {
    return await db.transaction().execute(write)
  } finally {
    await setPragmas(`cache_size = -${SQLITE_DEFAULT_CACHE_KIB}`, 'temp_store = default', 'shrink_memory')
  }
}

async function applyChanges(
  context: ServerContext,
  changes: ImportChange[],
  { invitations, author, pace, onProgress }: ImportOptions,
): Promise<Invitee[]> {
  const { db } = context
  const invitees: Invitee[] = []
  // In ascending order, so that consecutive batches write to the same pages of every index on the id.
  const ids = changes.map(() => randomUUID()).sort()
  let doneCount = 0

  for await (const batch of iterateBatches(changes, BATCH_SIZE, pace)) {
    const entries: AuditEntry[] = []
    const newUsers = batch.flatMap(({ before, after }, index) =>
      before ? [] : { ...after, id: ids[doneCount + index] },
    )
    for (const user of await insertUsers(db, newUsers)) {
      const subject = user.email
      entries.push({ event: 'user-created', subject, detail: 'import' })
      if (user.groups.length)
        entries.push({ event: 'groups-changed', subject, detail: user.groups.join(', ') })
      if (invitations === 'none') continue
      invitees.push({ user, link: await issueLink(context, user, LINK_LIFETIME_HOURS.invitation) })
      entries.push({ event: 'link-issued', subject })
    }
    for (const { before, after } of batch) {
      if (!before) continue
      const fields = { ...after, username: after.username ?? null }
      const updated = await updateUser(db, before.id, fields, before.version).catch((error) => {
        throw error instanceof ApiError ? new ApiError('import-conflict') : error
      })
      entries.push(...listChangeEntries(before, updated))
    }
    await recordAuditEvents(
      db,
      entries.map((entry) => ({ ...author, ...entry })),
    )
    doneCount += batch.length
    onProgress?.(doneCount, changes.length)
  }
  return invitees
}

/** Sends one mail at a time, to stay within a mail server's connection limit. Returns the number of failures. */
async function sendInvitations(context: ServerContext, invitees: Invitee[], { locale }: ImportOptions) {
  let failureCount = 0
  for (const { user, link } of invitees) {
    const recipient = { ...user, invited: true }
    if ((await sendPasswordLink(context, { ...link, recipient, locale })) === 'failed') failureCount++
  }
  return failureCount
}

async function formatLinksCsv(invitees: Invitee[], pace: Pacer): Promise<string> {
  let csv = formatCsvHeader(['name', 'email', 'link'])
  for await (const batch of iterateBatches(invitees, BATCH_SIZE, pace))
    csv += formatCsvRows(batch.map(({ user, link }) => [user.name, user.email, link.url]))
  return csv
}
