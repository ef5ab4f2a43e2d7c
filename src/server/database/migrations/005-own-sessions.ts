import { PostgresIntrospector, sql, type Kysely, type RawBuilder } from 'kysely'
import { notNull, primaryKey, referencesUser, defaultFalse } from './columns.ts'

type Db = Kysely<unknown>

/** Replaces Better Auth's tables and columns with Foyer's own, and records how each session was authenticated. */
export async function up(db: Db) {
  await migrateCredentials(db)
  await migrateSecondFactors(db)
  await migrateSessions(db)
  await migrateChallenges(db)

  const { schema } = db
  await dropColumns(db, 'user', ['emailVerified', 'image', 'twoFactorEnabled'])
  await schema.alterTable('user').addColumn('directoryState', 'text').execute()
  await schema
    .alterTable('user')
    .addColumn('version', 'integer', (column) => column.notNull().defaultTo(1))
    .execute()

  await schema.alterTable('link').addColumn('createdAt', 'timestamptz').execute()
  await schema.alterTable('throttle').addColumn('userId', 'text').execute()
  await createPartialIndex(db, 'throttle', 'userId')
  for (const table of ['session', 'challenge', 'throttle', 'link'])
    await schema.createIndex(`${table}_expiresAt`).on(table).column('expiresAt').execute()

  await schema.alterTable('publishedLook').renameTo('publishedBackdrop').execute()
  await schema.alterTable('publishedBackdrop').renameColumn('looks', 'backdrops').execute()

  await schema
    .createTable('metadata')
    .addColumn('key', 'text', primaryKey)
    .addColumn('value', 'text', notNull)
    .execute()
}

async function migrateCredentials(db: Db) {
  await db.schema
    .createTable('credential')
    .addColumn('source', 'text', notNull)
    .addColumn('subject', 'text', notNull)
    .addColumn('userId', 'text', referencesUser)
    .addColumn('passwordHash', 'text')
    .addColumn('passwordStamp', 'text')
    .addColumn('updatedAt', 'timestamptz', notNull)
    .addPrimaryKeyConstraint('credential_key', ['source', 'subject'])
    .execute()
  await sql`
    insert into credential (source, subject, "userId", "passwordHash", "updatedAt")
    select case "providerId" when 'credential' then 'local' else "providerId" end,
      "accountId", "userId", password, "updatedAt"
    from account`.execute(db)
  await db.schema.createIndex('credential_userId').on('credential').column('userId').execute()
  await db.schema.dropTable('account').execute()
}

async function migrateSecondFactors(db: Db) {
  await db.schema
    .createTable('totp')
    .addColumn('userId', 'text', (column) => referencesUser(column).primaryKey())
    .addColumn('encryptedSecret', 'text', notNull)
    .addColumn('encryptedRecoveryCodes', 'text', notNull)
    .addColumn('verified', 'boolean', notNull)
    .addColumn('enrollmentId', 'text')
    .addColumn('replacesKey', 'boolean', defaultFalse)
    .addColumn('recoveryCodesUnsaved', 'boolean', defaultFalse)
    .execute()
  await sql`
    insert into totp ("userId", "encryptedSecret", "encryptedRecoveryCodes", verified)
    select "userId", secret, "backupCodes", verified from "twoFactor"`.execute(db)
  await db.schema.dropTable('twoFactor').execute()

  await dropColumns(db, 'passkey', ['deviceType', 'backedUp', 'aaguid'])
  await db.schema.alterTable('passkey').renameColumn('credentialID', 'credentialId').execute()
}

async function migrateSessions(db: Db) {
  const table = db.schema.alterTable('session')
  await table.addColumn('method', 'text', (column) => column.notNull().defaultTo('unknown')).execute()
  await table.addColumn('secondFactor', 'boolean', defaultFalse).execute()
  await table.addColumn('remember', 'boolean', defaultFalse).execute()
  await table.addColumn('authenticatedAt', 'timestamptz').execute()
  await table.addColumn('providerSessionId', 'text').execute()

  // Without "Keep me signed in", a session lasted 24 hours.
  const isRemembered: RawBuilder<boolean> =
    db.introspection instanceof PostgresIntrospector
      ? sql`"expiresAt" - "createdAt" > interval '1441 minutes'`
      : sql`unixepoch("expiresAt") - unixepoch("createdAt") > 1441 * 60`
  // Enrollment ended all other sessions, so every session of an enrolled user has passed a second factor.
  // A provider may have authenticated its user long before the session was created.
  await sql`
    update session set
      remember = ${isRemembered},
      "secondFactor" = exists (select 1 from totp where totp."userId" = session."userId" and verified),
      "authenticatedAt" = (
        select session."createdAt" from "user"
        where "user".id = session."userId" and source in ('local', 'directory')
      )`.execute(db)
  await createPartialIndex(db, 'session', 'providerSessionId')
}

/** Keeps setup links and used TOTP codes. A sign-in that is in progress during the upgrade must be restarted. */
async function migrateChallenges(db: Db) {
  await db.schema
    .createTable('challenge')
    .addColumn('key', 'text', primaryKey)
    .addColumn('kind', 'text', notNull)
    .addColumn('userId', 'text', (column) => column.references('user.id').onDelete('cascade'))
    .addColumn('data', 'text')
    .addColumn('createdAt', 'timestamptz', notNull)
    .addColumn('expiresAt', 'timestamptz', notNull)
    .execute()
  await sql`
    insert into challenge (key, kind, "createdAt", "expiresAt")
    select case identifier when 'setup' then value else id end, identifier, "createdAt", "expiresAt"
    from verification where identifier in ('setup', 'used-code')`.execute(db)
  await createPartialIndex(db, 'challenge', 'userId')
  await db.schema.dropTable('verification').execute()
}

/** One statement per column, because SQLite accepts only one change per `alter table`. */
async function dropColumns(db: Db, table: string, columns: string[]) {
  for (const column of columns) await db.schema.alterTable(table).dropColumn(column).execute()
}

/** Indexes the rows in which `column` is not null. */
const createPartialIndex = (db: Db, table: string, column: string) =>
  db.schema
    .createIndex(`${table}_${column}`)
    .on(table)
    .column(column)
    .where(sql.ref(column), 'is not', null)
    .execute()
