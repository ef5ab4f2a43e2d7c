import { parseArgs } from 'node:util'
import { ConfigError } from '../../config/config-error.ts'
import { recordAuditEvent } from '../audit/repository.ts'
import { openDatabase } from '../database/open.ts'
import { isMatchingSecret, replaceFingerprint } from '../database/storage.ts'
import type { Db } from '../database/tables.ts'
import { dequeueMail } from '../mail/queue.ts'
import { getDataDirectory, requireSqlitePath } from '../runtime/data-directory.ts'
import { createSecret, readSecret } from '../runtime/secret.ts'

/** `foyer reset-secret --yes`: adopts a new secret after the original was lost, and deletes what depended on it. */
export async function runCommand(args: string[]) {
  const { values } = parseArgs({ args, options: { yes: { type: 'boolean' } } })
  const { env } = process
  const dataDirectory = getDataDirectory(env)
  if (!env.DATABASE_URL) requireSqlitePath(dataDirectory)
  const existingSecret = readSecret(dataDirectory, env)

  const { db, close } = await openDatabase(dataDirectory, env.DATABASE_URL)
  try {
    if (existingSecret && (await isMatchingSecret(db, existingSecret)))
      return console.log('The secret matches the database, so nothing was changed.')
    if (!values.yes)
      throw new ConfigError(
        `This signs everyone out, and removes the authenticator app and recovery codes of ${(await listTotpUsers(db)).length} user(s). Passwords and passkeys are kept. Stop every instance, then run "foyer reset-secret --yes".`,
      )
    const emails = await resetSecret(db, existingSecret ?? createSecret(dataDirectory))
    console.log('The database now uses the new secret, and everyone is signed out.')
    if (emails.length)
      console.log(`These users must enroll an authenticator app again:\n${emails.join('\n')}`)
  } finally {
    await close()
  }
}

async function listTotpUsers(db: Db) {
  const query = db.selectFrom('totp').innerJoin('user', 'user.id', 'totp.userId').select('email')
  return (await query.orderBy('email').execute()).map(({ email }) => email)
}

/** Returns the emails of the users who lost their second factor. */
function resetSecret(db: Db, secret: string): Promise<string[]> {
  return db.transaction().execute(async (transaction) => {
    const emails = await listTotpUsers(transaction)
    for (const table of [
      'session',
      'challenge',
      'throttle',
      'totp',
      'oidcKey',
      'oidcToken',
      'oidcGrant',
      'accessToken',
    ] as const)
      await transaction.deleteFrom(table).execute()
    await dequeueMail(transaction)
    for (const subject of emails)
      await recordAuditEvent(transaction, { event: 'factors-reset', subject, detail: 'foyer reset-secret' })
    await replaceFingerprint(transaction, secret)
    return emails
  })
}
