import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openStorage } from '../../../src/server/database/storage.ts'
import { encryptBytes } from '../../../src/server/runtime/encryption.ts'
import { createAuthenticator } from '../support/authenticator.ts'
import { createTestDirectory, createTestPortal } from '../support/harness.ts'

const OTHER_SECRET = 'k3Jx9Qw1Zr7Lm5Tn8Vb2Hc6Yd4Fg0SaP'
const SQLITE_ENV = { FOYER_SECRET: '', DATABASE_URL: '' }

async function loadSecret(env) {
  const { database, secret } = await openStorage(env)
  await database.close()
  return secret
}

test('each portal generates its own secret, and keeps it', async () => {
  const env = { FOYER_DATA: createTestDirectory() }
  const secret = await loadSecret(env)
  expect(secret).toMatch(/^[\w-]{43}$/)
  expect(await loadSecret(env)).toBe(secret)
  expect(await loadSecret({ FOYER_DATA: createTestDirectory() })).not.toBe(secret)
})

test('FOYER_SECRET is used as given, unless it is short', async () => {
  const FOYER_DATA = createTestDirectory()
  await expect(loadSecret({ FOYER_DATA, FOYER_SECRET: 'short' })).rejects.toThrow(
    'FOYER_SECRET needs at least 32',
  )
  expect(await loadSecret({ FOYER_DATA, FOYER_SECRET: OTHER_SECRET })).toBe(OTHER_SECRET)
  expect(readdirSync(FOYER_DATA)).not.toContain('secret')
})

test('with DATABASE_URL, no instance generates a secret', async () => {
  const FOYER_DATA = createTestDirectory()
  await expect(loadSecret({ FOYER_DATA, DATABASE_URL: 'postgres://127.0.0.1/foyer' })).rejects.toThrow(
    'set FOYER_SECRET too',
  )
  expect(readdirSync(FOYER_DATA)).toEqual([])
})

test('only their owner can read the secret and the database', async () => {
  const { dataDirectory } = await createTestPortal({ env: SQLITE_ENV })
  const fileNames = readdirSync(dataDirectory)
  expect(fileNames).toContain('secret')
  for (const name of fileNames) expect(statSync(join(dataDirectory, name)).mode & 0o777, name).toBe(0o600)
})

test('a changed secret is rejected, and the original still works', async () => {
  const { env, secret } = await createTestPortal()
  await expect(loadSecret({ ...env, FOYER_SECRET: OTHER_SECRET })).rejects.toThrow(
    /^FOYER_SECRET is not the secret.*foyer reset-secret/,
  )
  expect(await loadSecret(env)).toBe(secret)
})

test.each([
  ['with', () => {}],
  ['without', (db) => db.deleteFrom('metadata').execute()],
])('a lost secret file is reported and not replaced, %s a stored fingerprint', async (_, prepareDatabase) => {
  const { env, db, dataDirectory, addUser } = await createTestPortal({ env: SQLITE_ENV })
  await addUser()
  await prepareDatabase(db)
  const path = join(dataDirectory, 'secret')
  rmSync(path)
  await expect(loadSecret(env)).rejects.toThrow(/secret is missing.*foyer reset-secret/)
  expect(existsSync(path)).toBe(false)
})

test('with no stored fingerprint, the secret must decrypt one of the TOTP secrets', async () => {
  const portal = await createTestPortal()
  const users = []
  for (const email of ['a@example.com', 'b@example.com']) {
    users.push(await portal.addUser({ email, username: '' }))
    const browser = portal.browser()
    await browser.signIn(email)
    const { uri } = await (await browser.post('api/account/second-factor/start')).json()
    await browser.post('api/account/second-factor/confirm', { code: await createAuthenticator(uri).next() })
  }
  // The first user enrolled under a secret that was replaced earlier.
  const encryptedSecret = encryptBytes('an earlier secret', Buffer.from('key'))
  await portal.db.updateTable('totp').set({ encryptedSecret }).where('userId', '=', users[0].id).execute()
  await portal.db.deleteFrom('metadata').execute()

  await expect(loadSecret({ ...portal.env, FOYER_SECRET: OTHER_SECRET })).rejects.toThrow('is not the secret')
  expect(await loadSecret(portal.env)).toBe(portal.secret)
  expect(await portal.db.selectFrom('metadata').selectAll().execute()).toHaveLength(1)
})
