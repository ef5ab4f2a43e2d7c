// Compares the rows of an import with the stored users.
import type {
  ImportFields,
  ImportPreview,
  ImportProblem,
  ImportProblemCode,
} from '../../../shared/portal/admin.ts'
import { escapeForSpreadsheet, unescapeFromSpreadsheet } from '../../audit/csv.ts'
import type { ServerContext } from '../../context.ts'
import { ApiError } from '../../http/api-error.ts'
import { BACKGROUND_BATCH_SIZE } from '../../runtime/background.ts'
import { normalizeGroupName } from '../../users/groups.ts'
import {
  listInvalidFields,
  normalizeIdentity,
  normalizeName,
  validateGroups,
  type Identity,
} from '../../users/identity.ts'
import { findUsersByIdentity } from '../../users/repository.ts'
import type { User } from '../../users/user.ts'
import { getEditableFields } from '../permissions.ts'
import { toImportFields } from '../user-csv.ts'
import { iterateBatches, type Pacer } from './pacer.ts'
import { parseImportFile, type ImportRow } from './parse.ts'

const MAX_LISTED_PROBLEMS = 1000
const MAX_LISTED_CHANGES = 100
const MAX_VALUE_LENGTH = 200

export type ImportedUser = Identity & Pick<User, 'groups'>

type StoredUser = User & { version: number }

/** `before` is undefined for a user who is created. */
export interface ImportChange {
  row: number
  before?: StoredUser
  after: ImportedUser
}

export interface ImportPlan {
  changes: ImportChange[]
  preview: ImportPreview
}

type ReportProblem = (code: ImportProblemCode, value?: string) => void

/** Returns the changes that the CSV file in `bytes` asks for, and its problems. It writes nothing. */
export async function planImport(
  context: ServerContext,
  bytes: Uint8Array,
  pace: Pacer,
): Promise<ImportPlan> {
  const { rows, ignoredColumns, problem } = await parseImportFile(bytes, pace)
  const problems: ImportProblem[] = problem ? [problem] : []
  const changes: ImportChange[] = []
  const seen = { email: new Set<string>(), username: new Set<string>() }
  let unchangedCount = 0

  for await (const batch of iterateBatches(rows, BACKGROUND_BATCH_SIZE, pace)) {
    const readKey = (cell = '') => normalizeName(unescapeFromSpreadsheet(cell))
    const storedUsers = await findUsersByIdentity(context.db, {
      emails: batch.map(({ cells }) => readKey(cells.email)),
      usernames: batch.map(({ cells }) => readKey(cells.username)),
    })
    const userByEmail = new Map(storedUsers.map((user) => [user.email, user]))
    const userByUsername = new Map(storedUsers.map((user) => [user.username, user]))

    for (const { row, cells, extraCell } of batch) {
      const previousProblemCount = problems.length
      const reportProblem: ReportProblem = (code, value) =>
        problems.push({ code, row, value: value?.slice(0, MAX_VALUE_LENGTH) })
      if (extraCell) reportProblem('extra-cells', extraCell)
      const before = userByEmail.get(readKey(cells.email))
      const after = readUser(cells, before, reportProblem)

      for (const field of ['email', 'username'] as const) {
        const value = after[field]
        if (value && seen[field].has(value)) reportProblem(`duplicate-${field}`, value)
        else if (value) seen[field].add(value)
      }
      const usernameOwner = after.username && userByUsername.get(after.username)
      if (usernameOwner && usernameOwner.id !== before?.id) reportProblem('username-taken', after.username)

      const isIdentityChanged = after.name !== before?.name || after.username !== before.username
      const areGroupsChanged = after.groups !== before?.groups
      if (before) {
        const editable = getEditableFields(context.config, before)
        if ((isIdentityChanged && !editable.identity) || (areGroupsChanged && !editable.groups))
          reportProblem('managed-elsewhere', after.email)
      }
      if (problems.length > previousProblemCount) continue
      if (isIdentityChanged || areGroupsChanged) changes.push({ row, before, after })
      else unchangedCount++
    }
  }

  const updateCount = changes.filter(({ before }) => before).length
  const preview = {
    createCount: changes.length - updateCount,
    updateCount,
    unchangedCount,
    problemCount: problems.length,
    problems: problems.slice(0, MAX_LISTED_PROBLEMS),
    changes: changes.slice(0, MAX_LISTED_CHANGES).map(({ row, before, after }) => ({
      row,
      before: before && toImportFields(before),
      after: toImportFields(after),
    })),
    ignoredColumns,
    canSendMail: Boolean(context.config.mail),
  }
  return { changes, preview }
}

/** Returns the user that a row describes. Its `groups` is the array of `before` if the set of groups is the same. */
function readUser(
  cells: ImportRow['cells'],
  before: User | undefined,
  reportProblem: ReportProblem,
): ImportedUser {
  const stored = before && toImportFields(before)
  /** Returns undefined if the column is absent, or if the cell is what an export of the stored user has. */
  function readChangedCell(column: keyof ImportFields) {
    const cell = cells[column]
    if (cell === undefined || (stored && cell === escapeForSpreadsheet(stored[column]))) return undefined
    return unescapeFromSpreadsheet(cell)
  }

  const input = {
    // Text that was pasted into a spreadsheet often has tabs and no-break spaces.
    name: readChangedCell('name')?.replace(/[\t\u00a0]/g, ' ') ?? before?.name ?? '',
    email: readChangedCell('email') ?? before?.email ?? '',
    username: readChangedCell('username') ?? before?.username,
  }
  const identity = normalizeIdentity(input)
  for (const field of listInvalidFields(identity)) reportProblem(`invalid-${field}`, input[field])
  // A spreadsheet may compose or decompose accented letters, which is no change.
  if (identity.name.normalize() === before?.name.normalize()) identity.name = before.name

  const groupsCell = readChangedCell('groups')
  let groups = before?.groups ?? []
  try {
    const parsedGroups = groupsCell === undefined ? groups : validateGroups(groupsCell.split(/[,\r\n]/))
    if (!isSameGroupSet(parsedGroups, groups)) groups = parsedGroups
  } catch (error) {
    if (!(error instanceof ApiError)) throw error
    reportProblem('invalid-groups', groupsCell)
  }
  return { ...identity, groups }
}

const isSameGroupSet = (first: string[], second: string[]) =>
  !new Set(first.map(normalizeGroupName)).symmetricDifference(new Set(second.map(normalizeGroupName))).size
