import { accessSync, constants, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { parseArgs } from 'node:util'
import { ConfigError } from '../../config/config-error.ts'
import {
  MAX_IMPORT_BYTES,
  MAX_IMPORT_ROW_COUNT,
  USER_SORTS,
  USER_STATES,
  type ImportPreview,
  type ImportProblem,
  type ImportProblemCode,
  type ManagedUser,
} from '../../shared/portal/admin.ts'
import { listStatusFlags } from '../admin/user-csv.ts'
import { createUserService } from '../admin/user-service.ts'
import type { PasswordLink } from '../auth/links/links.ts'
import { createServerContext, type ServerContext } from '../context.ts'
import { ApiError } from '../http/api-error.ts'
import { getDataDirectory, getSqlitePath } from '../runtime/data-directory.ts'
import { validateGroups } from '../users/identity.ts'
import { getManagedUser } from '../users/managed-user.ts'
import { findUser } from '../users/repository.ts'
import { iterateUserPages } from '../users/search.ts'
import { indexPendingUsers } from '../users/user-index.ts'

const LIST_PAGE_SIZE = 1000

const USAGE = `Usage:
  foyer user add EMAIL [--name NAME] [--username NAME] [--group GROUP]... [--admin]
  foyer user reset EMAIL_OR_USERNAME [--factors]
  foyer user edit EMAIL_OR_USERNAME [--name NAME] [--email EMAIL] [--username NAME]
                  [--add-group GROUP]... [--remove-group GROUP]...
  foyer user disable|enable|unlock EMAIL_OR_USERNAME
  foyer user import FILE [--dry-run] [--invite | --links OUTPUT_FILE] [--json]
  foyer user list [SEARCH] [--only STATE] [--group GROUP] [--sort=ORDER] [--json]

add and reset print a one-time link that sets the password.
--factors also removes the second factor and the passkeys.
import reads a UTF-8 CSV file with the columns name, email, username and groups, and applies all rows or none.
--invite mails each new user a link, and --links writes their links to a new CSV file.
STATE is one of ${USER_STATES.join(', ')}.
ORDER is one of ${USER_SORTS.join(', ')}.`

const MESSAGE_BY_CODE: Partial<Record<ApiError['code'], string>> = {
  'invalid-name': '--name needs 1 to 100 characters.',
  'invalid-email': 'EMAIL is not a valid email address.',
  'invalid-username': '--username takes letters, digits, dots, dashes and underscores only.',
  'invalid-groups': 'A --group has at most 100 characters and no comma. Repeat the option for each group.',
  'name-taken': 'Another user already has that email or username. "foyer user reset" issues them a new link.',
  'managed-elsewhere':
    'This user signs in through a directory or an SSO provider, so their name and groups are set, and their password is reset there.',
  'user-disabled': 'This user is disabled. Run "foyer user enable" first.',
  'last-admin': 'This is the last admin who can sign in. Create another one first.',
  'stale-version': 'The user was changed at the same time. Run the command again.',
  'import-conflict': 'A user in FILE was changed during the import, so nothing was imported. Run it again.',
}

const MESSAGE_BY_PROBLEM: Record<ImportProblemCode, string> = {
  'not-utf8': 'The file is not UTF-8 text. In the spreadsheet, choose Save As and the format "CSV UTF-8"',
  'too-large': `The file exceeds the limit of ${MAX_IMPORT_BYTES / 1024 ** 2} MB or ${MAX_IMPORT_ROW_COUNT} rows. Split it`,
  'no-header':
    'None of the first 20 rows is a header with an "email" column, separated by commas, semicolons or tabs',
  'duplicate-column': 'The header has this column twice',
  'malformed-csv': 'A quoted cell is not closed properly',
  'extra-cells': 'The row has more cells than the header. Quote a cell that contains the separator',
  'invalid-name': 'The name must have 1 to 100 characters, on one line',
  'invalid-email': 'The email is not a valid address',
  'invalid-username': 'A username has at most 64 letters, digits, dots, dashes and underscores',
  'invalid-groups': 'A user has at most 200 groups, of at most 100 characters each',
  'duplicate-email': 'An earlier row has the same email',
  'duplicate-username': 'An earlier row has the same username',
  'username-taken': 'Another user has this username',
  'managed-elsewhere': 'The row changes a field that a directory or an SSO provider sets',
}

const RESULTS_BY_ACTION = {
  disable: { changed: 'is now disabled, and signed out', unchanged: 'was already disabled' },
  enable: { changed: 'is now enabled', unchanged: 'was already enabled' },
  unlock: { changed: 'is now unlocked', unchanged: 'was not locked out' },
}

/** Returned by the parser of a subcommand's arguments, so that a usage error opens no database. */
type Subcommand = (context: ServerContext) => Promise<void>

const SUBCOMMAND_PARSERS = new Map<string, (args: string[]) => Subcommand>([
  ['add', parseAddCommand],
  ['reset', parseResetCommand],
  ['edit', parseEditCommand],
  ['disable', (args) => parseStateCommand('disable', args)],
  ['enable', (args) => parseStateCommand('enable', args)],
  ['unlock', (args) => parseStateCommand('unlock', args)],
  ['import', parseImportCommand],
  ['list', parseListCommand],
])

/** `foyer user SUBCOMMAND`. */
export async function runCommand([name = '', ...args]: string[]) {
  if (['help', '--help', '-h'].includes(name) || args.includes('--help') || args.includes('-h'))
    return console.log(USAGE)
  const runSubcommand = SUBCOMMAND_PARSERS.get(name)?.(args)
  if (!runSubcommand) throw new ConfigError(USAGE)
  assertPortalExists(process.env)
  const context = await createServerContext(process.env)
  try {
    await runSubcommand(context)
  } catch (error) {
    throw error instanceof ApiError ? new ConfigError(MESSAGE_BY_CODE[error.code] ?? error.code) : error
  } finally {
    await context.database.close()
  }
}

/** Without this, a command in the wrong directory would create an empty portal and appear to succeed. */
function assertPortalExists(env: NodeJS.ProcessEnv) {
  const path = getSqlitePath(getDataDirectory(env))
  if (!env.DATABASE_URL && !existsSync(path))
    throw new ConfigError(
      `${path} does not exist. Run the command in the portal's directory, or set FOYER_DATA or DATABASE_URL as for the server. A new portal creates its database when it first starts.`,
    )
}

async function getUser({ db }: ServerContext, name: string) {
  const user = (await findUser(db, name))?.user
  if (!user)
    throw new ConfigError(`There is no user "${name}". "foyer check" shows which database is in use.`)
  return user
}

function parseAddCommand(args: string[]): Subcommand {
  const { positionals, values } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      name: { type: 'string' },
      username: { type: 'string' },
      group: { type: 'string', multiple: true },
      admin: { type: 'boolean' },
    },
  })
  const email = requireOnePositional(positionals)
  const { name = email.replace(/(?<=.)@.*/, ''), username, group: groups, admin } = values
  return async (context) =>
    printLink(await createUserService(context).inviteUser({ name, email, username, groups, admin }))
}

function parseResetCommand(args: string[]): Subcommand {
  const { positionals, values } = parseArgs({
    args,
    allowPositionals: true,
    options: { factors: { type: 'boolean' } },
  })
  const name = requireOnePositional(positionals)
  return async (context) => {
    const user = await getUser(context, name)
    const userService = createUserService(context)
    // The link is issued first, so that its failure leaves the factors unchanged.
    if (user.source === 'local' || !values.factors) printLink(await userService.issueLink(user.id))
    if (!values.factors) return
    await userService.resetFactors(user.id)
    console.log(`Removed the second factor and passkeys of ${user.email}, and revoked their sessions.`)
  }
}

function parseEditCommand(args: string[]): Subcommand {
  const { positionals, values } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      name: { type: 'string' },
      email: { type: 'string' },
      username: { type: 'string' },
      'add-group': { type: 'string', multiple: true },
      'remove-group': { type: 'string', multiple: true },
    },
  })
  const name = requireOnePositional(positionals)
  if (!Object.keys(values).length) throw new ConfigError(USAGE)
  const { 'add-group': addedGroups = [], 'remove-group': removedGroups = [], ...identity } = values
  return async (context) => {
    const user = await getUser(context, name)
    const userService = createUserService(context)
    // Validated first, so that an invalid group leaves the identity unchanged.
    const groups = validateGroups(addedGroups)
    if (Object.keys(identity).length) await userService.setIdentity(user.id, { ...user, ...identity })
    for (const group of removedGroups)
      await userService.applyBulkAction([user.id], { action: 'remove-from-group', group })
    for (const group of groups)
      await userService.applyBulkAction([user.id], { action: 'add-to-group', group })
    console.log(formatUserRow(await getManagedUser(context.db, user.id)))
  }
}

function parseStateCommand(action: keyof typeof RESULTS_BY_ACTION, args: string[]): Subcommand {
  const name = requireOnePositional(parseArgs({ args, allowPositionals: true }).positionals)
  return async (context) => {
    const { id, email } = await getUser(context, name)
    const changedCount = await createUserService(context).applyBulkAction([id], { action })
    console.log(`${email} ${RESULTS_BY_ACTION[action][changedCount ? 'changed' : 'unchanged']}.`)
  }
}

function parseImportCommand(args: string[]): Subcommand {
  const { positionals, values } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      'dry-run': { type: 'boolean' },
      invite: { type: 'boolean' },
      links: { type: 'string' },
      json: { type: 'boolean' },
    },
  })
  const { 'dry-run': isDryRun, invite, links: linksPath, json } = values
  const path = requireOnePositional(positionals)
  if (invite && linksPath) throw new ConfigError('Use either --invite or --links.')
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats || stats.isDirectory()) throw new ConfigError(`${path} is not a file.`)
  if (stats.size > MAX_IMPORT_BYTES) throw new ConfigError(formatProblem({ code: 'too-large' }))
  if (linksPath && existsSync(linksPath)) throw new ConfigError(`${linksPath} exists already.`)
  if (linksPath) accessSync(dirname(linksPath), constants.W_OK)
  const bytes = readFileSync(path)
  // This process serves no requests, and finishing sooner releases SQLite's write lock sooner.
  const pace = async () => {}

  function reportPreview(preview: ImportPreview) {
    const { createCount, updateCount, unchangedCount, problemCount, problems, ignoredColumns } = preview
    if (json) console.log(JSON.stringify(preview, null, 2))
    else if (ignoredColumns.length)
      console.log(sanitizeOutput(`Ignored columns: ${ignoredColumns.join(', ')}`))
    if (problemCount)
      throw new ConfigError(
        [...problems.map(formatProblem), `Nothing was imported. Problems: ${problemCount}.`].join('\n'),
      )
    const prefix = isDryRun ? 'Dry run, nothing was written. ' : ''
    if (!json)
      console.log(`${prefix}Created: ${createCount}. Updated: ${updateCount}. Unchanged: ${unchangedCount}.`)
  }

  return async (context) => {
    if (invite && !context.config.mail)
      throw new ConfigError('--invite needs `mail` in foyer.yaml. Use --links instead.')
    const { planImport } = await import('../admin/import/plan.ts')
    if (isDryRun) return reportPreview((await planImport(context, bytes, pace)).preview)
    const { importUsers } = await import('../admin/import/apply.ts')
    const { event, mailDelivery } = await importUsers(context, bytes, {
      invitations: invite ? 'mail' : linksPath ? 'links' : 'none',
      pace,
      onProgress(doneCount, totalCount) {
        if (process.stderr.isTTY)
          process.stderr.write(`\r${doneCount} of ${totalCount}${doneCount === totalCount ? '\n' : ''}`)
      },
    })
    if (linksPath && event.type === 'done' && event.linksCsv)
      writeFileSync(linksPath, event.linksCsv, { flag: 'wx', mode: 0o600 })
    reportPreview(event.preview)
    const failureCount = await mailDelivery
    if (failureCount)
      throw new ConfigError(`Invitations that were not sent: ${failureCount}. The audit log lists them.`)
  }
}

function parseListCommand(args: string[]): Subcommand {
  const { positionals, values } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      only: { type: 'string' },
      group: { type: 'string' },
      sort: { type: 'string' },
      json: { type: 'boolean' },
    },
  })
  const only = USER_STATES.find((state) => state === values.only)
  const sort = USER_SORTS.find((order) => order === values.sort)
  if (only !== values.only || sort !== values.sort) throw new ConfigError(USAGE)
  return async ({ db }) => {
    await indexPendingUsers(db)
    const pages = iterateUserPages(
      db,
      { search: positionals.join(' '), only, group: values.group, sort },
      LIST_PAGE_SIZE,
    )
    if (values.json) return console.log(JSON.stringify((await Array.fromAsync(pages)).flat(), null, 2))
    console.log(['email', 'username', 'name', 'source', 'status', 'groups'].join('\t'))
    for await (const users of pages) console.log(users.map(formatUserRow).join('\n'))
  }
}

function requireOnePositional([first, ...others]: string[]): string {
  if (first === undefined || others.length) throw new ConfigError(USAGE)
  return first
}

function printLink({ user, link }: { user: ManagedUser; link: PasswordLink }) {
  console.log(
    `This link sets the password of ${user.email}. It works once, until ${link.expiresAt.toISOString()}:\n  ${link.url}`,
  )
}

/** Replaces control characters, so that a name from a directory or a file cannot inject terminal escape sequences. */
const sanitizeOutput = (text: string) => text.replace(/\p{Cc}/gu, ' ')

const formatProblem = ({ code, row, value }: ImportProblem) =>
  sanitizeOutput(`${row ? `Row ${row}: ` : ''}${MESSAGE_BY_PROBLEM[code]}${value ? `: "${value}"` : '.'}`)

const formatUserRow = (user: ManagedUser) =>
  [user.email, user.username ?? '', user.name, user.source, listStatusFlags(user).join(), user.groups.join()]
    .map(sanitizeOutput)
    .join('\t')
