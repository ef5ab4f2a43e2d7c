import { PostgresIntrospector, sql, type Kysely } from 'kysely'
import { notNull, primaryKey, referencesUser } from './columns.ts'

type Db = Kysely<unknown>

/** Creates the tables of the OpenID Connect provider, and the triggers that report changes of access to it. */
export async function up(db: Db) {
  const { schema } = db
  await schema
    .createTable('oidcGrant')
    .addColumn('id', 'text', primaryKey)
    .addColumn('userId', 'text', referencesUser)
    .addColumn('clientId', 'text', notNull)
    .addColumn('sessionId', 'text', notNull)
    .addColumn('offline', 'boolean', notNull)
    .addColumn('secondFactor', 'boolean', notNull)
    .addColumn('createdAt', 'timestamptz', notNull)
    .addColumn('lastUsedAt', 'timestamptz')
    .addColumn('expiresAt', 'timestamptz', notNull)
    .execute()

  // `grantId` is no foreign key, so that revoking a grant deletes one row, and cannot fail a concurrent refresh.
  await schema
    .createTable('oidcToken')
    .addColumn('key', 'text', primaryKey)
    .addColumn('kind', 'text', notNull)
    .addColumn('grantId', 'text')
    .addColumn('userCode', 'text')
    .addColumn('payload', 'text', notNull)
    .addColumn('consumedAt', 'timestamptz')
    .addColumn('expiresAt', 'timestamptz', notNull)
    .execute()

  await schema
    .createTable('oidcSession')
    .addColumn('id', 'text', primaryKey)
    .addColumn('userId', 'text', notNull)
    .addColumn('clientId', 'text', notNull)
    .addColumn('sessionId', 'text')
    .addColumn('logoutAt', 'timestamptz')
    .addColumn('attemptCount', 'integer', (column) => column.notNull().defaultTo(0))
    .addColumn('expiresAt', 'timestamptz', notNull)
    .addUniqueConstraint('oidcSession_sessionId_clientId', ['sessionId', 'clientId'])
    .execute()

  await schema.createTable('oidcRecheck').addColumn('userId', 'text', notNull).execute()

  await schema
    .createTable('oidcKey')
    .addColumn('id', 'integer', primaryKey)
    .addColumn('encryptedKey', 'text', notNull)
    .addColumn('activatesAt', 'timestamptz', notNull)
    .addColumn('expiresAt', 'timestamptz')
    .execute()

  const defineIndex = (table: string, column: string) =>
    schema.createIndex(`${table}_${column}`).on(table).column(column)
  for (const table of ['oidcGrant', 'oidcToken', 'oidcSession'])
    await defineIndex(table, 'expiresAt').execute()
  for (const table of ['oidcGrant', 'oidcSession', 'oidcRecheck'])
    await defineIndex(table, 'userId').execute()
  await defineIndex('oidcToken', 'userCode').unique().where(sql.ref('userCode'), 'is not', null).execute()
  await defineIndex('oidcSession', 'logoutAt').where(sql.ref('logoutAt'), 'is not', null).execute()

  await createRecheckTrigger(db, 'oidc_session_deleted', 'delete on session', 'userId')
  await createRecheckTrigger(db, 'oidc_session_updated', 'update of "secondFactor" on session', 'userId')
  await createRecheckTrigger(
    db,
    'oidc_user_updated',
    'update of groups, disabled, source, "directoryState" on "user"',
    'id',
  )
}

/** Queues a user who has signed in to an app. The trigger only inserts, so it takes no lock that could deadlock. */
async function createRecheckTrigger(db: Db, name: string, event: string, userIdColumn: string) {
  const userId = `old."${userIdColumn}"`
  const insertion = `
    insert into "oidcRecheck" ("userId") select ${userId}
    where exists (select 1 from "oidcSession" where "userId" = ${userId})
      or exists (select 1 from "oidcGrant" where "userId" = ${userId});`
  const trigger = `create trigger ${name} after ${event} for each row`
  const statements =
    db.introspection instanceof PostgresIntrospector
      ? [
          `create function ${name}() returns trigger language plpgsql as $$ begin ${insertion} return null; end $$`,
          `${trigger} execute function ${name}()`,
        ]
      : [`${trigger} begin ${insertion} end`]
  for (const statement of statements) await sql.raw(statement).execute(db)
}
