// Undelivered emails. Each is stored, encrypted, in the row of the link that it contains, so a link that is revoked,
// used, expired or omitted from a backup is never sent.
import type { ServerContext } from '../context.ts'
import type { Db } from '../database/tables.ts'
import { MINUTE_MS } from '../runtime/clock.ts'
import { decryptBytes, encryptBytes } from '../runtime/encryption.ts'

/** How long an attempt owns its email. If the process dies during the attempt, any instance retries after this. */
const LEASE_MS = 2 * MINUTE_MS
const FIRST_RETRY_DELAY_MS = 10_000
const MAX_RETRY_DELAY_MS = 15 * MINUTE_MS

type QueueContext = Pick<ServerContext, 'db' | 'secret'>

/** The claim of one delivery attempt. `digest` is the link's primary key, and `attemptCount` includes this attempt. */
export interface MailAttempt {
  digest: string
  attemptCount: number
}

const getLeaseExpiry = () => new Date(Date.now() + LEASE_MS)

/** Stores `payload` with the link `digest`, and claims its first attempt. */
export async function enqueueMail({ db, secret }: QueueContext, digest: string, payload: string) {
  const mail = encryptBytes(secret, Buffer.from(payload))
  await db
    .updateTable('link')
    .set({ mail, mailAttemptCount: 1, mailDueAt: getLeaseExpiry() })
    .where('digest', '=', digest)
    .execute()
}

/** Claims the email that has been due longest, if any. Of concurrent callers, only one gets each attempt. */
export async function claimDueMail({ db, secret }: QueueContext) {
  const now = new Date()
  const dueLink = db
    .selectFrom('link')
    .select('digest')
    .where('mailDueAt', '<=', now)
    .where('expiresAt', '>', now)
    .orderBy('mailDueAt')
    .limit(1)
  // The select comes first, so that an idle poll takes no write lock.
  for (let link; (link = await dueLink.executeTakeFirst());) {
    const row = await db
      .updateTable('link')
      .set((eb) => ({ mailAttemptCount: eb('mailAttemptCount', '+', 1), mailDueAt: getLeaseExpiry() }))
      .where('digest', '=', link.digest)
      .where('mailDueAt', '<=', now)
      .returning(['userId', 'mail', 'mailAttemptCount'])
      .executeTakeFirst()
    if (!row?.mail) continue
    const attempt: MailAttempt = { digest: link.digest, attemptCount: Number(row.mailAttemptCount) }
    return { attempt, userId: row.userId, payload: decryptBytes(secret, row.mail).toString() }
  }
}

/**
 * Schedules the attempt after `attempt`, with exponential backoff.
 *
 * @returns False if the link is gone, or would have expired by then.
 */
export async function scheduleRetry(db: Db, { digest, attemptCount }: MailAttempt): Promise<boolean> {
  const delayMs = Math.min(FIRST_RETRY_DELAY_MS * 2 ** (attemptCount - 1), MAX_RETRY_DELAY_MS)
  const mailDueAt = new Date(Date.now() + delayMs)
  const { numUpdatedRows } = await db
    .updateTable('link')
    .set({ mailDueAt })
    .where('digest', '=', digest)
    .where('mail', 'is not', null)
    .where('expiresAt', '>', mailDueAt)
    .executeTakeFirst()
  return numUpdatedRows > 0
}

/** Deletes the stored email of the link `digest`, or of every link. The links stay valid. */
export async function dequeueMail(db: Db, digest?: string): Promise<void> {
  const update = db.updateTable('link').set({ mail: null, mailAttemptCount: null, mailDueAt: null })
  await (digest === undefined ? update : update.where('digest', '=', digest)).execute()
}

/** Returns the number of undelivered emails whose link is valid. */
export async function countQueuedMail(db: Db): Promise<number> {
  const { count } = await db
    .selectFrom('link')
    .select(({ fn }) => fn.countAll().as('count'))
    .where('mailDueAt', 'is not', null)
    .where('expiresAt', '>', new Date())
    .executeTakeFirstOrThrow()
  return Number(count)
}
