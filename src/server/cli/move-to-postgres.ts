import { parseArgs } from 'node:util'
import { ConfigError } from '../../config/config-error.ts'
import { copyTables } from '../database/copy-tables.ts'
import { runMigrations } from '../database/migrate.ts'
import { runWithPostgres } from '../database/postgres.ts'
import { openSqlite } from '../database/sqlite.ts'
import { readVerifiedSecret } from '../database/storage.ts'
import { getDataDirectory, getSecretPath, requireSqlitePath } from '../runtime/data-directory.ts'
import { readSecret } from '../runtime/secret.ts'

/** `foyer move-to-postgres`: copies the SQLite database of a stopped portal to the empty one at `DATABASE_URL`. */
export async function runCommand(args: string[]) {
  parseArgs({ args, options: {} })
  const { env } = process
  if (!env.DATABASE_URL)
    throw new ConfigError('Set DATABASE_URL to the empty PostgreSQL database to move to.')
  const dataDirectory = getDataDirectory(env)
  const path = requireSqlitePath(dataDirectory)
  const secret = readSecret(dataDirectory, env)
  // A database of Foyer 0.1 has no fingerprint, so the file is the only evidence of its secret.
  if (secret !== (readSecret(dataDirectory) ?? secret))
    throw new ConfigError(
      `FOYER_SECRET differs from ${getSecretPath(dataDirectory)}. Set it to that, or remove the file if the portal no longer uses it.`,
    )

  // Without the lock, what a running portal writes after the copy would be lost.
  const source = openSqlite(path, { exclusive: true })
  try {
    await readVerifiedSecret(source.db, env)
    await runMigrations(source.db)
    const rowCount = await runWithPostgres(env.DATABASE_URL, async (target) => {
      await runMigrations(target)
      return copyTables(source.db, target)
    })
    console.log(
      `Moved ${rowCount} rows. Start Foyer with this DATABASE_URL and FOYER_SECRET. ${path} is kept.`,
    )
  } finally {
    await source.close()
  }
}
