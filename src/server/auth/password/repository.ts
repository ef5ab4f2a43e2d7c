import type { Database } from '../../database/open.ts'
import type { Db } from '../../database/tables.ts'
import { ApiError } from '../../http/api-error.ts'
import { revokeUserSessions } from '../../sessions/sessions.ts'
import { revokeLinks } from '../links/links.ts'

/** Sets a user's password, and revokes their sessions and links, since an attacker may have known the old one. */
export async function storePassword(db: Db, userId: string, passwordHash: string): Promise<void> {
  const fields = { passwordHash, updatedAt: new Date() }
  await db
    .insertInto('credential')
    .values({ userId, source: 'local', subject: userId, ...fields })
    .onConflict((conflict) => conflict.columns(['source', 'subject']).doUpdateSet(fields))
    .execute()
  await revokeUserSessions(db, userId)
  await revokeLinks(db, userId)
}

/**
 * Call this before acting on a verified password, because a reset may have happened during hashing. A later reset
 * waits for `transaction`: on PostgreSQL because of the row lock, on SQLite because it has a single writer.
 * @throws ApiError `wrong-credentials` if the stored hash is no longer `verifiedHash`.
 */
export async function assertPasswordUnchanged(
  transaction: Db,
  databaseType: Database['type'],
  userId: string,
  verifiedHash: string,
): Promise<void> {
  const query = transaction
    .selectFrom('credential')
    .select('passwordHash')
    .where('source', '=', 'local')
    .where('subject', '=', userId)
  const row = await (databaseType === 'postgres' ? query.forUpdate() : query).executeTakeFirst()
  if (row?.passwordHash !== verifiedHash)
    throw new ApiError('wrong-credentials', { reason: 'password-changed-concurrently' })
}
