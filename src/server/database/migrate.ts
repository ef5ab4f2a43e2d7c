import { PostgresIntrospector, sql } from 'kysely'
import { DEFAULT_MIGRATION_TABLE, Migrator, type Migration } from 'kysely/migration'
import { ConfigError } from '../../config/config-error.ts'
import { migrations as allMigrations } from './migrations/index.ts'
import type { Db } from './tables.ts'

/**
 * Applies the pending `migrations` in one transaction. Instances that start together are serialized by Kysely's
 * migration lock, so each migration runs once.
 *
 * @throws {ConfigError} If the database has a migration that is not in `migrations`.
 */
export async function runMigrations(
  db: Db,
  migrations: Record<string, Migration> = allMigrations,
): Promise<void> {
  const appliedNames = await listAppliedMigrations(db)
  const unknownName = appliedNames.find((name) => !(name in migrations))
  if (unknownName)
    throw new ConfigError(
      `The database comes from a newer Foyer (it has the migration ${unknownName}), so it was not modified. Upgrade Foyer, or restore a backup.`,
    )
  if (appliedNames.length === Object.keys(migrations).length) return

  const migrator = new Migrator({ db, provider: { getMigrations: async () => migrations } })
  const { error } = await migrator.migrateToLatest()
  if (error) throw error
}

/** Lists the table names of the current schema. Kysely's introspection is slower: it also reads the columns. */
export async function listTableNames(db: Db): Promise<string[]> {
  const query =
    db.introspection instanceof PostgresIntrospector
      ? sql<{
          name: string
        }>`select tablename as name from pg_tables where schemaname = any(current_schemas(false))`
      : sql<{ name: string }>`select name from sqlite_schema where type = 'table'`
  const { rows } = await query.execute(db)
  return rows.map(({ name }) => name)
}

async function listAppliedMigrations(db: Db): Promise<string[]> {
  if (!(await listTableNames(db)).includes(DEFAULT_MIGRATION_TABLE)) return []
  const query = sql<{ name: string }>`select name from ${sql.table(DEFAULT_MIGRATION_TABLE)}`
  const { rows } = await query.execute(db)
  return rows.map(({ name }) => name)
}
