import { execFile } from 'node:child_process'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { open } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { parseArgs, promisify } from 'node:util'
import { ConfigError } from '../../config/config-error.ts'
import { parsePostgresUrl } from '../database/postgres-url.ts'
import { REVOCABLE_TABLES } from '../database/revocable-tables.ts'
import {
  getDataDirectory,
  getSecretPath,
  getSqlitePath,
  requireSqlitePath,
} from '../runtime/data-directory.ts'
import { getErrorCode } from '../runtime/errors.ts'

/** `NAME.unfinished-PID-RANDOM`. Foyer 0.1 wrote no process id. */
const TEMPORARY_DIRECTORY_NAME = /\.unfinished-(?:(\d+)-)?[A-Za-z\d]{6}$/
const BACKUP_FILE_NAME = /^(foyer\.db(-journal)?|foyer\.dump|secret|ca\.pem)$/
/** After this long, a live process with the same id is assumed to be another program. */
const MAX_BACKUP_DURATION_MS = 86_400_000

/**
 * `foyer backup DIRECTORY`: writes the database and the secret to a new directory, while the portal may be
 * running. It does not migrate, so a newer Foyer can back up an older database.
 */
export async function runCommand(args: string[]) {
  const [directoryName, ...extraArgs] = parseArgs({ args, allowPositionals: true }).positionals
  if (!directoryName || extraArgs.length) throw new ConfigError('Usage: foyer backup DIRECTORY')
  const outputDirectory = resolve(directoryName)
  if (existsSync(outputDirectory))
    throw new ConfigError(`${outputDirectory} exists already. Name a new directory.`)

  mkdirSync(dirname(outputDirectory), { recursive: true })
  removeAbandonedBackups(dirname(outputDirectory))
  const interruption = new AbortController()
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () =>
      interruption.abort(new ConfigError(`The backup was interrupted by ${signal}.`)),
    )

  // The directory gets its name last, so a backup that exists is complete.
  const temporaryDirectory = mkdtempSync(`${outputDirectory}.unfinished-${process.pid}-`)
  try {
    await writeBackup(temporaryDirectory, process.env, interruption.signal)
    interruption.signal.throwIfAborted()
    renameSync(temporaryDirectory, outputDirectory)
  } finally {
    rmSync(temporaryDirectory, { recursive: true, force: true })
  }
  console.log(`Backed up the database and the secret to ${outputDirectory}. Keep it private.`)
}

/** Removes the temporary directories of backups that were killed before they could clean up. */
function removeAbandonedBackups(parentDirectory: string) {
  for (const name of readdirSync(parentDirectory)) {
    const match = TEMPORARY_DIRECTORY_NAME.exec(name)
    if (!match) continue
    const path = join(parentDirectory, name)
    try {
      const isRecent = Date.now() - statSync(path).mtimeMs < MAX_BACKUP_DURATION_MS
      if (isRecent && match[1] && isOtherProcessRunning(Number(match[1]))) continue
      if (!readdirSync(path).every((fileName) => BACKUP_FILE_NAME.test(fileName))) continue
      rmSync(path, { recursive: true, force: true })
      console.log(`Removed ${path}, which an interrupted backup left.`)
    } catch (error) {
      // A directory of another user, or one that a concurrent backup just renamed, must not stop this backup.
      console.error(`Cannot remove ${path}: ${getErrorCode(error)}`)
    }
  }
}

function isOtherProcessRunning(pid: number) {
  try {
    return pid !== process.pid && process.kill(pid, 0)
  } catch (error) {
    return getErrorCode(error) === 'EPERM'
  }
}

async function writeBackup(directory: string, env: NodeJS.ProcessEnv, signal: AbortSignal) {
  const url = env.DATABASE_URL
  const path = url ? join(directory, 'foyer.dump') : getSqlitePath(directory)
  await using file = await open(path, 'wx', 0o600)
  const secret = await (url ? backUpPostgres(url, path, env, signal) : backUpSqlite(path, env))
  await file.sync()
  writeFileSync(getSecretPath(directory), secret, { mode: 0o600, flush: true })
}

/** Returns the secret. It is verified, because a backup with another secret could not be restored. */
async function backUpSqlite(outputPath: string, env: NodeJS.ProcessEnv): Promise<string> {
  const { openSqlite, writeSqliteBackup } = await import('../database/sqlite.ts')
  const { readVerifiedSecret } = await import('../database/storage.ts')
  const path = requireSqlitePath(getDataDirectory(env))
  const { db, close } = openSqlite(path)
  const secret = await readVerifiedSecret(db, env).finally(close)
  writeSqliteBackup(path, outputPath)
  return secret
}

/** Returns the secret, which it verifies while `pg_dump` runs. */
async function backUpPostgres(url: string, outputPath: string, env: NodeJS.ProcessEnv, signal: AbortSignal) {
  async function verifySecret() {
    const { runWithPostgres } = await import('../database/postgres.ts')
    const { readVerifiedSecret } = await import('../database/storage.ts')
    return runWithPostgres(url, (db) => readVerifiedSecret(db, env))
  }
  const [dump, secret] = await Promise.allSettled([runPgDump(url, outputPath, env, signal), verifySecret()])
  if (dump.status === 'rejected') throw dump.reason
  if (secret.status === 'rejected') throw secret.reason
  return secret.value
}

async function runPgDump(
  databaseUrl: string,
  outputPath: string,
  env: NodeJS.ProcessEnv,
  signal: AbortSignal,
) {
  const { url, sslMode, ca, certificatePath, keyPath, keyPassword } = parsePostgresUrl(databaseUrl, env)
  // pg_dump gets the CAs that the server trusts as a file: libpq before version 16 cannot use the public ones.
  const caPath = join(dirname(outputPath), 'ca.pem')
  if (ca) writeFileSync(caPath, ca)
  // Every user of the machine can read a command line, so the password is passed in the environment.
  const password = url.searchParams.get('password') ?? decodeURIComponent(url.password)
  url.password = ''
  url.search = url.search.replace(/(?<=[?&])password=[^&]*&?/, '')
  // libpq has no variable for this one.
  if (keyPassword) url.search += `${url.search && '&'}sslpassword=${encodeURIComponent(keyPassword)}`
  const childEnv = {
    ...env,
    PGPASSWORD: password || env.PGPASSWORD,
    PGSSLMODE: sslMode,
    PGSSLROOTCERT: ca && caPath,
    PGSSLCERT: certificatePath,
    PGSSLKEY: keyPath,
  }
  const args = [
    '--format=custom',
    '--no-password',
    ...REVOCABLE_TABLES.map((table) => `--exclude-table-data="${table}"`),
    `--file=${outputPath}`,
    `--dbname=${url}`,
  ]
  try {
    await promisify(execFile)('pg_dump', args, { env: childEnv, signal })
  } catch (error) {
    signal.throwIfAborted()
    if (getErrorCode(error) === 'ENOENT')
      throw new ConfigError("pg_dump is not on PATH. Install PostgreSQL's client package.")
    throw new ConfigError((error as { stderr: string }).stderr.trim() || 'pg_dump was terminated.')
  } finally {
    rmSync(caPath, { force: true })
  }
}
