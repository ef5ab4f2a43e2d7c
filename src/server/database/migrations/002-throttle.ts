import type { Kysely } from 'kysely'

/** Creates the table of rate limit counters. */
export async function up({ schema }: Kysely<unknown>) {
  await schema
    .createTable('throttle')
    .addColumn('key', 'text', (column) => column.primaryKey().notNull())
    .addColumn('failures', 'integer', (column) => column.notNull())
    .addColumn('expiresAt', 'timestamptz', (column) => column.notNull())
    .execute()
}
