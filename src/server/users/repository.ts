// Every function takes the database or a transaction as `db`.
import { randomUUID } from 'node:crypto'
import { insertRows } from '../database/insert-rows.ts'
import type { Db } from '../database/tables.ts'
import { ApiError } from '../http/api-error.ts'
import { getErrorCode } from '../runtime/errors.ts'
import { normalizeName, type Identity } from './identity.ts'
import { getSortName, insertIndexRows, replaceIndexRows } from './user-index.ts'
import { toUser, USER_COLUMNS, type DirectoryState, type User } from './user.ts'

export type NewUser = Identity & Partial<Pick<User, 'id' | 'groups' | 'admin' | 'source'>>

/** A field that is undefined keeps its value. */
export type UserChanges = Partial<Omit<User, 'id' | 'source' | 'username' | 'directoryState'>> & {
  username?: string | null
  directoryState?: DirectoryState | null
}

export interface UserWithPassword {
  user: User
  passwordHash?: string
  /** When the local password was set, in epoch milliseconds; 0 if there is none. */
  passwordSetAt: number
}

const POSTGRES_UNIQUE_VIOLATION = '23505'

/** Whether `error` reports a violated unique index, such as that of the email or the username. */
export const isUniqueViolation = (error: unknown) =>
  getErrorCode(error) === POSTGRES_UNIQUE_VIOLATION || /UNIQUE constraint failed/.test(String(error))

/** Creates users. Each identity must be a result of `validateIdentity`. */
export async function insertUsers(db: Db, newUsers: NewUser[]): Promise<User[]> {
  const now = new Date()
  const users = newUsers.map(
    ({ id = randomUUID(), name, email, username, groups = [], admin = false, source = 'local' }) =>
      ({ id, name, email, username, groups, admin, disabled: false, source }) satisfies User,
  )
  const rows = users.map((user) => ({
    ...user,
    groups: JSON.stringify(user.groups),
    sortName: getSortName(user.name),
    invited: user.source === 'local',
    createdAt: now,
    updatedAt: now,
  }))
  await insertRows(db, 'user', rows)
  await insertIndexRows(db, users)
  return users
}

/** Creates one user. See `insertUsers`. */
export const insertUser = async (db: Db, newUser: NewUser) => (await insertUsers(db, [newUser]))[0] as User

/**
 * Applies `changes` and returns the result. All updates must use it: it maintains `version` and the search index.
 * @throws ApiError `no-such-user`, or `stale-version` if `expectedVersion` is given and is not the stored one.
 */
export async function updateUser(
  db: Db,
  id: string,
  { groups, ...changes }: UserChanges,
  expectedVersion?: number,
): Promise<User> {
  const query = db
    .updateTable('user')
    .set((user) => ({
      ...changes,
      groups: groups && JSON.stringify(groups),
      version: user('version', '+', 1),
      updatedAt: new Date(),
    }))
    .$if(changes.name !== undefined, (update) => update.set('sortName', getSortName(changes.name ?? '')))
    .where('id', '=', id)
    .returningAll()
  const row = await (
    expectedVersion === undefined ? query : query.where('version', '=', expectedVersion)
  ).executeTakeFirst()
  if (!row) throw new ApiError(expectedVersion === undefined ? 'no-such-user' : 'stale-version')
  const user = toUser(row)
  if ([groups, changes.name, changes.email, changes.username].some((value) => value !== undefined))
    await replaceIndexRows(db, [user])
  return user
}

/** Finds the users who have any of the normalized `emails` or `usernames`. Neither list may be empty. */
export async function findUsersByIdentity(db: Db, names: { emails: string[]; usernames: string[] }) {
  // No stored name contains NUL, and PostgreSQL rejects it in a parameter.
  const sanitizeNames = (values: string[]) => values.map((value) => (value.includes('\0') ? '' : value))
  const rows = await db
    .selectFrom('user')
    .select([...USER_COLUMNS, 'user.version'])
    .where((user) =>
      user.or([
        user('email', 'in', sanitizeNames(names.emails)),
        user('username', 'in', sanitizeNames(names.usernames)),
      ]),
    )
    .execute()
  return rows.map((row) => ({ ...toUser(row), version: row.version }))
}

/** Deletes a user and, by cascade, their credentials and sessions. */
export async function deleteUser(db: Db, id: string): Promise<void> {
  await db.deleteFrom('user').where('id', '=', id).execute()
}

/** Finds a user by email or username. `name` need not be normalized. */
export async function findUser(db: Db, name: string): Promise<UserWithPassword | undefined> {
  const normalizedName = normalizeName(name)
  // No stored name contains NUL, and PostgreSQL rejects it in a parameter.
  if (normalizedName.includes('\0')) return
  const row = await db
    .selectFrom('user')
    .leftJoin('credential', (join) =>
      join.onRef('credential.subject', '=', 'user.id').on('credential.source', '=', 'local'),
    )
    .select([...USER_COLUMNS, 'credential.passwordHash', 'credential.updatedAt'])
    .where(normalizedName.includes('@') ? 'user.email' : 'user.username', '=', normalizedName)
    .executeTakeFirst()
  if (!row) return
  const passwordSetAt = new Date(row.updatedAt ?? 0).getTime()
  return { user: toUser(row), passwordHash: row.passwordHash ?? undefined, passwordSetAt }
}

export async function findUserById(db: Db, id: string): Promise<User | undefined> {
  const row = await db.selectFrom('user').select(USER_COLUMNS).where('id', '=', id).executeTakeFirst()
  return row && toUser(row)
}

/** Finds the user whom `source` knows by the stable id `subject`. */
export async function findUserByCredential(
  db: Db,
  source: string,
  subject: string,
): Promise<User | undefined> {
  const row = await db
    .selectFrom('credential')
    .innerJoin('user', 'user.id', 'credential.userId')
    .select(USER_COLUMNS)
    .where('credential.source', '=', source)
    .where('credential.subject', '=', subject)
    .executeTakeFirst()
  return row && toUser(row)
}

/** Records a user's identity in the directory or at a provider. */
export async function insertCredential(
  db: Db,
  credential: { userId: string; source: string; subject: string; passwordStamp?: string },
): Promise<void> {
  await db
    .insertInto('credential')
    .values({ ...credential, updatedAt: new Date() })
    .execute()
}

export const hasUsers = async (db: Db) =>
  Boolean(await db.selectFrom('user').select('id').limit(1).executeTakeFirst())

/** Whether any user is an admin, including one who is disabled or only invited. */
export const hasAdmin = async (db: Db) =>
  Boolean(await db.selectFrom('user').select('id').where('admin', '=', true).limit(1).executeTakeFirst())

/** Whether a user other than `exceptUserId` has the given email or username. */
export const isIdentityTaken = async (db: Db, { email, username = '' }: Identity, exceptUserId = '') =>
  Boolean(
    await db
      .selectFrom('user')
      .select('id')
      .where((user) => user.or([user('email', '=', email), user('username', '=', username)]))
      .where('id', '!=', exceptUserId)
      .executeTakeFirst(),
  )

/** Builds a query for the ids of the admins who can sign in. */
export const selectActiveAdmins = (db: Db) =>
  db
    .selectFrom('user')
    .select('user.id')
    .where('admin', '=', true)
    .where('directoryState', 'is', null)
    // With `disabled = false`, SQLite's planner would scan the index on `disabled`, which covers nearly all users.
    .where(({ not, or, ref }) =>
      not(or([ref('disabled').$castTo<boolean>(), ref('invited').$castTo<boolean>()])),
    )
