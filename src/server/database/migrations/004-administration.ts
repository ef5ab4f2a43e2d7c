import { PostgresIntrospector, sql, type Kysely } from 'kysely'
import { notNull, primaryKey, referencesUser } from './columns.ts'

/** Creates the tables of the audit log, user search, password links and published backdrops. */
export async function up({ schema, introspection }: Kysely<unknown>) {
  // Range scans need bytewise ordering. PostgreSQL's default collation depends on the locale.
  const binaryText = introspection instanceof PostgresIntrospector ? sql`text collate "C"` : sql`text`
  const createIndex = (table: string, ...columns: string[]) =>
    schema
      .createIndex([table, ...columns].join('_'))
      .on(table)
      .columns(columns)

  // Entries reference users by email, without a foreign key, so that they survive the deletion of a user.
  await schema
    .createTable('audit')
    .addColumn('id', binaryText, primaryKey)
    .addColumn('at', 'timestamptz', notNull)
    .addColumn('event', 'text', notNull)
    .addColumn('subject', 'text')
    .addColumn('actor', 'text')
    .addColumn('address', 'text')
    .addColumn('detail', 'text')
    .execute()
  await createIndex('audit', 'event', 'id').execute()
  for (const column of ['subject', 'actor', 'address'])
    for (const trailingColumns of [['id'], ['event', 'id']])
      await createIndex('audit', column, ...trailingColumns)
        .where(sql.ref(column), 'is not', null)
        .execute()

  await schema
    .createTable('userTerm')
    .addColumn('term', binaryText, notNull)
    .addColumn('email', binaryText, notNull)
    .addColumn('userId', 'text', referencesUser)
    // `userId` makes this a covering index for search.
    .addPrimaryKeyConstraint('userTerm_key', ['term', 'email', 'userId'])
    .execute()
  await createIndex('userTerm', 'userId', 'term').execute()

  await schema
    .createTable('link')
    .addColumn('digest', 'text', primaryKey)
    .addColumn('userId', 'text', referencesUser)
    .addColumn('expiresAt', 'timestamptz', notNull)
    .execute()
  await createIndex('link', 'userId').execute()

  await schema
    .createTable('publishedLook')
    .addColumn('id', 'text', primaryKey)
    .addColumn('version', 'text', notNull)
    .addColumn('looks', 'text', notNull)
    .execute()

  await createIndex('user', 'admin', 'email').execute()
  await createIndex('user', 'disabled', 'email').execute()
}
