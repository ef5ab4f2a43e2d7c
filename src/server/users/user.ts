import type { Selectable } from 'kysely'
import type { User as PublicUser } from '../../shared/sign-in.ts'
import type { DirectoryState, Tables } from '../database/tables.ts'

export type { DirectoryState }

/** A user, with the fields that only the server sees. `Tables['user']` documents them. */
export interface User extends PublicUser {
  id: string
  email: string
  disabled: boolean
  source: string
  directoryState?: DirectoryState
}

/** The columns that `toUser` reads. */
export const USER_COLUMNS = [
  'user.id',
  'user.name',
  'user.email',
  'user.username',
  'user.groups',
  'user.admin',
  'user.disabled',
  'user.source',
  'user.directoryState',
] as const

export type UserRow = Pick<Selectable<Tables['user']>, keyof User>

/** Converts a row of either database to a `User`. */
export const toUser = (row: UserRow): User => ({
  id: row.id,
  name: row.name,
  email: row.email,
  username: row.username ?? undefined,
  groups: JSON.parse(row.groups),
  admin: Boolean(row.admin),
  disabled: Boolean(row.disabled),
  source: row.source,
  directoryState: row.directoryState ?? undefined,
})

/** Returns the fields of a user that their own browser may see. */
export const toPublicUser = ({ id, name, email, username, groups, admin }: User) =>
  ({ id, name, email, username, groups, admin }) satisfies PublicUser
