import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import type { ImportFields, ManagedUser, UserFilter } from '../../shared/portal/admin.ts'
import { formatCsvHeader, formatCsvRows, formatSpreadsheetTime } from '../audit/csv.ts'
import type { Db } from '../database/tables.ts'
import { iterateUserPages } from '../users/search.ts'
import type { User } from '../users/user.ts'

const ROWS_PER_CHUNK = 500
const HEADERS = ['name', 'email', 'username', 'groups', 'source', 'status', 'last sign-in (UTC)']

/** Returns the cells that an export writes and an import reads. */
export const toImportFields = (user: Pick<User, keyof ImportFields>): ImportFields => ({
  name: user.name,
  email: user.email,
  username: user.username ?? '',
  groups: user.groups.join('; '),
})

/** Returns the words that describe the state of `user` in an export and in `foyer user list`. */
export const listStatusFlags = (user: ManagedUser): string[] => [
  ...(['admin', 'disabled', 'invited'] as const).filter((flag) => user[flag]),
  ...(user.lockedUntil ? ['locked'] : []),
  ...(user.directoryState ? [`directory-${user.directoryState}`] : []),
]

function toCsvRow(user: ManagedUser) {
  const { name, email, username, groups } = toImportFields(user)
  const lastSignIn = user.lastSignInAt ? formatSpreadsheetTime(user.lastSignInAt) : null
  return [name, email, username, groups, user.source, listStatusFlags(user).join(' '), lastSignIn]
}

async function* generateCsvChunks(db: Db, filter: UserFilter) {
  yield Buffer.from(formatCsvHeader(HEADERS))
  for await (const users of iterateUserPages(db, filter, ROWS_PER_CHUNK)) {
    yield Buffer.from(formatCsvRows(users.map(toCsvRow)))
    await yieldToEventLoop()
  }
}

/** Streams the users who match `filter` as a CSV file that the import reads. A database error aborts the stream. */
export const createUserCsvStream = (db: Db, filter: UserFilter): ReadableStream<Uint8Array> =>
  ReadableStream.from(generateCsvChunks(db, filter))
