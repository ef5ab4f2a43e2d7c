import { PostgresIntrospector, sql, type Kysely } from 'kysely'
import { defaultFalse, notNull, primaryKey, referencesUser, uniqueNotNull } from './columns.ts'

/** Creates the tables of users, sessions, credentials and verification values. */
export async function up({ schema, introspection }: Kysely<unknown>) {
  // `without rowid` clusters a SQLite table by primary key, which halves the B-tree searches of a session lookup.
  const tableOptions = introspection instanceof PostgresIntrospector ? sql`` : sql`without rowid`
  const createTable = (name: string, idConstraint = primaryKey) =>
    schema
      .createTable(name)
      .addColumn('id', 'text', idConstraint)
      .addColumn('createdAt', 'timestamptz', notNull)
      .addColumn('updatedAt', 'timestamptz', notNull)

  await createTable('user')
    .addColumn('name', 'text', notNull)
    .addColumn('email', 'text', uniqueNotNull)
    .addColumn('emailVerified', 'boolean', defaultFalse)
    .addColumn('image', 'text')
    .addColumn('username', 'text', (column) => column.unique())
    .addColumn('groups', 'text', (column) => column.notNull().defaultTo('[]'))
    .addColumn('admin', 'boolean', defaultFalse)
    .addColumn('disabled', 'boolean', defaultFalse)
    .addColumn('source', 'text', notNull)
    .modifyEnd(tableOptions)
    .execute()

  await createTable('session', uniqueNotNull)
    .addColumn('userId', 'text', referencesUser)
    .addColumn('token', 'text', primaryKey)
    .addColumn('expiresAt', 'timestamptz', notNull)
    .addColumn('ipAddress', 'text')
    .addColumn('userAgent', 'text')
    .modifyEnd(tableOptions)
    .execute()

  await createTable('account')
    .addColumn('userId', 'text', referencesUser)
    .addColumn('providerId', 'text', notNull)
    .addColumn('accountId', 'text', notNull)
    .addColumn('password', 'text')
    .addColumn('accessToken', 'text')
    .addColumn('refreshToken', 'text')
    .addColumn('idToken', 'text')
    .addColumn('accessTokenExpiresAt', 'timestamptz')
    .addColumn('refreshTokenExpiresAt', 'timestamptz')
    .addColumn('scope', 'text')
    .addUniqueConstraint('account_identity', ['providerId', 'accountId'])
    .execute()

  await createTable('verification')
    .addColumn('identifier', 'text', notNull)
    .addColumn('value', 'text', notNull)
    .addColumn('expiresAt', 'timestamptz', notNull)
    .execute()

  await schema.createIndex('session_userId').on('session').column('userId').execute()
  await schema.createIndex('account_userId').on('account').column('userId').execute()
  await schema.createIndex('verification_identifier').on('verification').column('identifier').execute()
}
