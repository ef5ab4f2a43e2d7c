import { PostgresIntrospector, sql, type Kysely } from 'kysely'
import { notNull, primaryKey, referencesUser } from './columns.ts'

type Db = Kysely<unknown>

/** The columns that the gate's cache depends on. Recording a use changes none of them. */
const CACHED_COLUMNS_BY_TABLE = {
  user: ['id', 'name', 'email', 'username', 'groups', 'disabled', 'source', 'directoryState'],
  session: ['id', 'token', 'userId', 'method', 'secondFactor', 'createdAt', 'expiresAt'],
  accessToken: ['digest', 'userId', 'appUrl', 'secondFactor', 'createdAt', 'expiresAt'],
}

/** Creates personal access tokens, and the revision row with the triggers that raise it. */
export async function up(db: Db) {
  const { schema } = db
  await schema
    .createTable('accessToken')
    .addColumn('id', 'text', primaryKey)
    .addColumn('digest', 'text', (column) => column.notNull().unique())
    .addColumn('userId', 'text', referencesUser)
    .addColumn('name', 'text', notNull)
    .addColumn('appUrl', 'text', notNull)
    .addColumn('secondFactor', 'boolean', notNull)
    .addColumn('createdAt', 'timestamptz', notNull)
    .addColumn('lastUsedAt', 'timestamptz')
    .addColumn('expiresAt', 'timestamptz', notNull)
    .execute()
  for (const column of ['userId', 'expiresAt'])
    await schema.createIndex(`accessToken_${column}`).on('accessToken').column(column).execute()

  await schema
    .createTable('revision')
    .addColumn('id', 'text', primaryKey)
    .addColumn('value', 'bigint', notNull)
    .addColumn('transactionId', 'text')
    .execute()
  await sql`insert into revision (id, value) values ('access', 0)`.execute(db)

  const isPostgres = db.introspection instanceof PostgresIntrospector
  for (const statement of isPostgres ? listPostgresStatements() : listSqliteStatements())
    await sql.raw(statement).execute(db)
}

/** An insert needs no trigger, because the cache holds only rows that exist. */
const listTriggers = () =>
  Object.entries(CACHED_COLUMNS_BY_TABLE).flatMap(([table, columns]) => {
    const changes = columns.map((column) => `old."${column}" is distinct from new."${column}"`)
    if (table === 'session') changes.push('new."updatedAt" < old."updatedAt"')
    return [
      { event: `"revision_${table}_deleted" after delete on "${table}"`, condition: 'true' },
      { event: `"revision_${table}_updated" after update on "${table}"`, condition: changes.join(' or ') },
    ]
  })

const listSqliteStatements = () =>
  listTriggers().map(
    ({ event, condition }) =>
      `create trigger ${event} for each row when ${condition} begin update revision set value = value + 1; end`,
  )

/**
 * The triggers are deferred to the commit, so the revision row is the last lock that a transaction takes and cannot
 * cause a deadlock. `transactionId` limits a transaction to one write of the row.
 */
const listPostgresStatements = () => [
  `create function raise_revision() returns trigger language plpgsql as $$ begin
    update revision set value = value + 1, "transactionId" = txid_current() || ' ' || now()
    where "transactionId" is distinct from txid_current() || ' ' || now();
    return null;
  end $$`,
  ...listTriggers().map(
    ({ event, condition }) =>
      `create constraint trigger ${event} deferrable initially deferred
      for each row when (${condition}) execute function raise_revision()`,
  ),
  ...Object.keys(CACHED_COLUMNS_BY_TABLE).map(
    (table) =>
      `create trigger "revision_${table}_truncated" after truncate on "${table}" execute function raise_revision()`,
  ),
  // Later migrations share this transaction, and PostgreSQL cannot alter a table that has pending trigger events.
  'set constraints all immediate',
]
