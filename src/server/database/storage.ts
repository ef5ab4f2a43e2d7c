import { createHmac } from 'node:crypto'
import { ConfigError } from '../../config/config-error.ts'
import { getDataDirectory, getSecretPath } from '../runtime/data-directory.ts'
import { decryptBytes } from '../runtime/encryption.ts'
import { createSecret, getSecretSource, readSecret } from '../runtime/secret.ts'
import { listTableNames } from './migrate.ts'
import { openDatabase, type Database } from './open.ts'
import type { Db } from './tables.ts'

const FINGERPRINT_KEY = 'secretFingerprint'

const RECOVERY_HINT =
  'Restore the original secret: every backup has it in the file "secret". If it is lost, run "foyer reset-secret", which signs everyone out and removes every authenticator app and recovery code.'

/** A portal's database, and the secret that its data belongs to. */
export interface Storage {
  dataDirectory: string
  database: Database
  secret: string
}

/**
 * Opens the database that `env` selects, and loads its secret. The first start generates a secret if none is
 * set, and stores the secret's fingerprint in the database.
 *
 * @throws {ConfigError} If the database cannot be opened, or if the secret is lost or has changed.
 */
export async function openStorage(env: NodeJS.ProcessEnv): Promise<Storage> {
  const dataDirectory = getDataDirectory(env)
  // Rejects an invalid secret before the database is created or migrated.
  readSecret(dataDirectory, env)
  const database = await openDatabase(dataDirectory, env.DATABASE_URL)
  try {
    return { dataDirectory, database, secret: await loadVerifiedSecret(database.db, dataDirectory, env) }
  } catch (error) {
    await database.close()
    throw error
  }
}

/**
 * Reads the secret of an existing portal, and changes nothing. `db` need not be migrated.
 *
 * @throws {ConfigError} If the secret is missing, or does not match the fingerprint in `db`.
 */
export async function readVerifiedSecret(db: Db, env: NodeJS.ProcessEnv): Promise<string> {
  const dataDirectory = getDataDirectory(env)
  const secret = readSecret(dataDirectory, env)
  if (!secret) throw createLostSecretError(dataDirectory)
  const fingerprint = (await listTableNames(db)).includes('metadata') ? await findFingerprint(db) : undefined
  if (fingerprint && fingerprint !== computeFingerprint(secret))
    throw createChangedSecretError(dataDirectory, env)
  return secret
}

/** Whether the data in `db` was written with `secret`, as far as can be determined. */
export async function isMatchingSecret(db: Db, secret: string): Promise<boolean> {
  const fingerprint = await findFingerprint(db)
  return fingerprint ? fingerprint === computeFingerprint(secret) : canDecryptTotpSecrets(db, secret)
}

/** Makes `secret` the one that every later start must have. */
export async function replaceFingerprint(db: Db, secret: string): Promise<void> {
  await db.deleteFrom('metadata').where('key', '=', FINGERPRINT_KEY).execute()
  await insertFingerprint(db, secret)
}

async function loadVerifiedSecret(db: Db, dataDirectory: string, env: NodeJS.ProcessEnv) {
  // The database is read before the file, because a concurrent first start writes them in the opposite order.
  let fingerprint = await findFingerprint(db)
  const isInUse = fingerprint ?? (await db.selectFrom('user').select('id').limit(1).executeTakeFirst())
  const existingSecret = readSecret(dataDirectory, env)
  if (!existingSecret && isInUse) throw createLostSecretError(dataDirectory)
  const secret = existingSecret ?? createSecret(dataDirectory)

  if (!fingerprint && (await canDecryptTotpSecrets(db, secret))) {
    await insertFingerprint(db, secret)
    // Another instance may have inserted its own first.
    fingerprint = await findFingerprint(db)
  }
  if (fingerprint !== computeFingerprint(secret)) throw createChangedSecretError(dataDirectory, env)
  return secret
}

const computeFingerprint = (secret: string) =>
  createHmac('sha256', secret).update('foyer:secret-fingerprint').digest('hex')

async function findFingerprint(db: Db) {
  const query = db.selectFrom('metadata').select('value').where('key', '=', FINGERPRINT_KEY)
  return (await query.executeTakeFirst())?.value
}

const insertFingerprint = (db: Db, secret: string) =>
  db
    .insertInto('metadata')
    .values({ key: FINGERPRINT_KEY, value: computeFingerprint(secret) })
    .onConflict((conflict) => conflict.column('key').doNothing())
    .execute()

/**
 * A database of Foyer 0.1 has no fingerprint, but its TOTP secrets decrypt only with the right secret. One is
 * enough, because that version allowed the secret to change. Returns true if there are none.
 */
async function canDecryptTotpSecrets(db: Db, secret: string) {
  const rows = await db.selectFrom('totp').select('encryptedSecret').execute()
  if (!rows.length) return true
  return rows.some((row) => {
    try {
      return Boolean(decryptBytes(secret, row.encryptedSecret))
    } catch {
      return false
    }
  })
}

const createLostSecretError = (dataDirectory: string) =>
  new ConfigError(
    `The database is in use, but its secret is missing: ${getSecretPath(dataDirectory)} does not exist, and FOYER_SECRET is not set. ${RECOVERY_HINT}`,
  )

const createChangedSecretError = (dataDirectory: string, env: NodeJS.ProcessEnv) =>
  new ConfigError(
    `${getSecretSource(dataDirectory, env)} is not the secret that this database was written with, so sessions and second factors cannot be read. ${RECOVERY_HINT}`,
  )
