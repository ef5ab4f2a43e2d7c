import type { Kysely } from 'kysely'

/** Creates the tables of TOTP credentials and passkeys. */
export async function up({ schema }: Kysely<unknown>) {
  const createUserOwnedTable = (name: string) =>
    schema
      .createTable(name)
      .addColumn('id', 'text', (column) => column.primaryKey().notNull())
      .addColumn('userId', 'text', (column) => column.notNull().references('user.id').onDelete('cascade'))

  await schema
    .alterTable('user')
    .addColumn('twoFactorEnabled', 'boolean', (column) => column.notNull().defaultTo(false))
    .execute()

  await createUserOwnedTable('twoFactor')
    .addColumn('secret', 'text', (column) => column.notNull())
    .addColumn('backupCodes', 'text', (column) => column.notNull())
    .addColumn('verified', 'boolean', (column) => column.notNull())
    .addColumn('failedVerificationCount', 'integer')
    .addColumn('lockedUntil', 'timestamptz')
    .addUniqueConstraint('twoFactor_userId', ['userId'])
    .execute()

  await createUserOwnedTable('passkey')
    .addColumn('name', 'text')
    .addColumn('publicKey', 'text', (column) => column.notNull())
    .addColumn('credentialID', 'text', (column) => column.notNull().unique())
    // The signature counter is an unsigned 32-bit value, which can overflow `integer`.
    .addColumn('counter', 'double precision', (column) => column.notNull())
    .addColumn('deviceType', 'text', (column) => column.notNull())
    .addColumn('backedUp', 'boolean', (column) => column.notNull())
    .addColumn('transports', 'text')
    .addColumn('aaguid', 'text')
    .addColumn('createdAt', 'timestamptz', (column) => column.notNull())
    .execute()

  await schema.createIndex('passkey_userId').on('passkey').column('userId').execute()
}
