import type { Insertable } from 'kysely'
import type { Passkey } from '../../../shared/portal/account.ts'
import type { Db, Tables } from '../../database/tables.ts'

/** Returns a user's passkey rows, oldest first. */
export const findUserPasskeys = (db: Db, userId: string) =>
  db.selectFrom('passkey').selectAll().where('userId', '=', userId).orderBy('createdAt').execute()

/** Lists a user's passkeys as the pages show them, oldest first. */
export const listPasskeys = async (db: Db, userId: string): Promise<Passkey[]> =>
  (await findUserPasskeys(db, userId)).map(({ id, name, createdAt }) => ({
    id,
    name: name ?? '',
    createdAt: new Date(createdAt).toISOString(),
  }))

/** Finds a passkey by the id that its authenticator assigned. */
export const findPasskeyByCredentialId = (db: Db, credentialId: string) =>
  db.selectFrom('passkey').selectAll().where('credentialId', '=', credentialId).executeTakeFirst()

export async function insertPasskey(db: Db, passkey: Insertable<Tables['passkey']>): Promise<void> {
  await db.insertInto('passkey').values(passkey).execute()
}

/** Updates a passkey if it belongs to `userId`. Returns whether it did. */
export async function updatePasskey(
  db: Db,
  userId: string,
  id: string,
  changes: { name: string } | { counter: number },
): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('passkey')
    .set(changes)
    .where('id', '=', id)
    .where('userId', '=', userId)
    .executeTakeFirst()
  return numUpdatedRows > 0
}

/**
 * Deletes a user's passkeys: all of them, only `filter.id`, or all but the ids in `filter.except`.
 * @returns The names of the deleted passkeys.
 */
export async function deletePasskeys(
  db: Db,
  userId: string,
  { id, except = [] }: { id?: string; except?: string[] } = {},
): Promise<string[]> {
  let query = db.deleteFrom('passkey').where('userId', '=', userId).returning('name')
  if (id) query = query.where('id', '=', id)
  if (except.length) query = query.where('id', 'not in', except)
  return (await query.execute()).map(({ name }) => name ?? '')
}
