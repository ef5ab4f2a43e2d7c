import { PostgresIntrospector, sql, type Kysely } from 'kysely'
import { defaultFalse, notNull, referencesUser } from './columns.ts'

type Db = Kysely<unknown>

const EPOCH = new Date(0).toISOString()
const CHART_HISTORY_MS = 31 * 86_400_000

/** A count of the rows of `table` by `key`, among those that satisfy `condition`. `$` stands for the row. */
interface CounterDefinition {
  kind: string
  table: string
  key: string
  condition?: string
  /** The columns whose update can change `key` or `condition`. */
  columns?: string
}

const isPostgres = (db: Db) => db.introspection instanceof PostgresIntrospector

/** Adds the columns, indexes and counters that keep the cost of the admin pages independent of the table sizes. */
export async function up(db: Db) {
  const { schema } = db
  const binaryText = isPostgres(db) ? sql`text collate "C"` : sql`text`
  const defineIndex = (table: string, ...columns: string[]) =>
    schema
      .createIndex([table, ...columns].join('_'))
      .on(table)
      .columns(columns)

  const user = schema.alterTable('user')
  // The empty default marks a user whose search terms and group rows are yet to be built.
  await user.addColumn('sortName', binaryText, (column) => column.notNull().defaultTo('')).execute()
  await user.addColumn('invited', 'boolean', defaultFalse).execute()
  await user.addColumn('lastSignInAt', 'timestamptz', (column) => column.notNull().defaultTo(EPOCH)).execute()
  await sql`
    update "user" set
      invited = (source = 'local' and not exists (
        select 1 from credential where credential.source = 'local' and subject = "user".id
      )),
      "lastSignInAt" = coalesce(
        (select at from audit where subject = "user".email and event = 'sign-in' order by id desc limit 1),
        "lastSignInAt"
      )`.execute(db)
  for (const column of ['sortName', 'invited', 'lastSignInAt', 'source'])
    await defineIndex('user', column, 'email').execute()
  await schema
    .createIndex('user_left')
    .on('user')
    .column('email')
    .where(sql.ref('directoryState'), 'is not', null)
    .execute()
  await createTrigger(
    db,
    'credential_inserted',
    'insert on credential',
    `update "user" set invited = false where id = new."userId" and invited;`,
  )
  await createTrigger(
    db,
    'sign_in_recorded',
    'insert on audit',
    `update "user" set "lastSignInAt" = new.at where new.event = 'sign-in' and email = new.subject;`,
  )

  await schema.alterTable('throttle').addColumn('maxFailures', 'integer').execute()
  await schema.alterTable('throttle').addColumn('reported', 'boolean', defaultFalse).execute()
  await schema
    .createIndex('throttle_lockout')
    .on('throttle')
    .columns(['expiresAt', 'userId'])
    .where(sql<boolean>`failures >= "maxFailures" and "userId" is not null`)
    .execute()

  await schema
    .createTable('userGroup')
    .addColumn('key', binaryText, notNull)
    .addColumn('userId', 'text', referencesUser)
    .addColumn('name', 'text', notNull)
    .addColumn('source', 'text', notNull)
    .addPrimaryKeyConstraint('userGroup_key', ['key', 'userId'])
    .execute()
  await defineIndex('userGroup', 'userId').execute()

  await schema
    .createTable('counter')
    .addColumn('kind', 'text', notNull)
    .addColumn('key', binaryText, notNull)
    .addColumn('delta', 'integer', notNull)
    .execute()
  await defineIndex('counter', 'kind', 'key', 'delta').execute()
  await createCounters(db)
}

async function createCounters(db: Db) {
  const formatFlag = (condition: string, name: string) => `case when ${condition} then ' ${name}' else '' end`
  await createRowCounter(db, {
    kind: 'users',
    table: '"user"',
    key: [
      '$.source',
      ...['admin', 'disabled', 'invited'].map((column) => formatFlag(`$.${column}`, column)),
      formatFlag('$."directoryState" is not null', 'left'),
    ].join(' || '),
    columns: 'source, admin, disabled, invited, "directoryState"',
  })
  await createRowCounter(db, {
    kind: 'totp',
    table: 'totp',
    key: `''`,
    condition: '$.verified',
    columns: 'verified',
  })
  await createRowCounter(db, {
    kind: 'members',
    table: '"userGroup"',
    key: `$.key || '\n' || $.source || '\n' || $.name`,
  })

  const formatDate = (row: string) =>
    isPostgres(db) ? `to_char(${row}.at at time zone 'UTC', 'YYYY-MM-DD')` : `substr(${row}.at, 1, 10)`
  const isSignIn = `event in ('sign-in', 'sign-in-failed')`
  const minId = (Date.now() - CHART_HISTORY_MS).toString(16).padStart(12, '0')
  await sql`
    insert into counter (kind, key, delta)
    select event, ${sql.raw(formatDate('audit'))}, count(*) from audit
    where ${sql.raw(isSignIn)} and id >= ${minId} group by 1, 2`.execute(db)
  await createTrigger(
    db,
    'counter_audit_inserted',
    'insert on audit',
    `insert into counter (kind, key, delta) select new.event, ${formatDate('new')}, 1 where new.${isSignIn};`,
  )
}

/** Counts the existing rows, and creates the triggers that record each later change. */
async function createRowCounter(
  db: Db,
  { kind, table, key, condition = 'true', columns }: CounterDefinition,
) {
  const formatInsertion = (row: string, delta: string, from = '') =>
    `insert into counter (kind, key, delta) select '${kind}', ${key}, ${delta} ${from} where ${condition}`.replaceAll(
      '$',
      row,
    )
  await sql.raw(`${formatInsertion(table, 'count(*)', `from ${table}`)} group by 2`).execute(db)
  const [increment, decrement] = [`${formatInsertion('new', '1')};`, `${formatInsertion('old', '-1')};`]
  await createTrigger(db, `counter_${kind}_inserted`, `insert on ${table}`, increment)
  await createTrigger(db, `counter_${kind}_deleted`, `delete on ${table}`, decrement)
  if (columns)
    await createTrigger(
      db,
      `counter_${kind}_updated`,
      `update of ${columns} on ${table}`,
      decrement + increment,
    )
}

async function createTrigger(db: Db, name: string, event: string, body: string) {
  const trigger = `create trigger ${name} after ${event} for each row`
  const statements = isPostgres(db)
    ? [
        `create function ${name}() returns trigger language plpgsql as $$ begin ${body} return null; end $$`,
        `${trigger} execute function ${name}()`,
      ]
    : [`${trigger} begin ${body} end`]
  for (const statement of statements) await sql.raw(statement).execute(db)
}
