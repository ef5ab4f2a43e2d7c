// The rows that are derived from a user for the admin's lists: search terms, group memberships and the sort key.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { insertRows, isPostgres } from '../database/insert-rows.ts'
import type { Db } from '../database/tables.ts'
import { BACKGROUND_BATCH_SIZE } from '../runtime/background.ts'
import { normalizeGroupName } from './groups.ts'
import { foldForSearch, getSearchTerms } from './search-terms.ts'
import { toUser, USER_COLUMNS, type User } from './user.ts'

/** Keeps an index entry within PostgreSQL's size limit. */
const MAX_INDEXED_GROUP_LENGTH = 400

/** A directory or a provider may send a group name of any length, and with control characters. */
const sanitizeGroupName = (name: string) =>
  name
    .replace(/\p{Cc}/gu, ' ')
    .slice(0, MAX_INDEXED_GROUP_LENGTH)
    .toWellFormed()

/** Returns the `userGroup.key` of a group. */
export const getGroupKey = (name: string) => normalizeGroupName(sanitizeGroupName(name))

/** Returns the value of `user.sortName`, which is never empty. */
export const getSortName = (name: string) => foldForSearch(name) || ' '

/** Inserts the search terms and memberships of `users`. */
export async function insertIndexRows(db: Db, users: User[]): Promise<void> {
  const terms = users.flatMap((user) =>
    getSearchTerms(user).map((term) => ({ term, email: user.email, userId: user.id })),
  )
  const memberships = users.flatMap(({ id: userId, source, groups }) =>
    groups.map((name) => ({ key: getGroupKey(name), userId, name: sanitizeGroupName(name), source })),
  )
  await insertRows(db, 'userTerm', terms, { ignoreConflicts: true })
  await insertRows(db, 'userGroup', memberships, { ignoreConflicts: true })
}

/** Replaces the search terms and memberships of `users`, which must not be empty. */
export async function replaceIndexRows(db: Db, users: User[]): Promise<void> {
  const ids = users.map(({ id }) => id)
  await db.deleteFrom('userTerm').where('userId', 'in', ids).execute()
  await db.deleteFrom('userGroup').where('userId', 'in', ids).execute()
  await insertIndexRows(db, users)
}

/** Indexes the users whose `sortName` is empty, such as those of an earlier release. Call it before reading a list. */
export async function indexPendingUsers(db: Db): Promise<void> {
  const selectPending = (db: Db) => db.selectFrom('user').select(USER_COLUMNS).where('sortName', '=', '')
  while (await selectPending(db).limit(1).executeTakeFirst()) {
    await db.transaction().execute(async (transaction) => {
      const batch = selectPending(transaction).orderBy('email').limit(BACKGROUND_BATCH_SIZE)
      const users = (await (isPostgres(db) ? batch.forUpdate() : batch).execute()).map(toUser)
      if (users.length) await replaceIndexRows(transaction, users)
      for (const { id, name } of users)
        await transaction
          .updateTable('user')
          .set({ sortName: getSortName(name) })
          .where('id', '=', id)
          .execute()
    })
    await yieldToEventLoop()
  }
}
