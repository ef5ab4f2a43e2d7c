// Migration 005, on rows in the format that Better Auth wrote.
import { createHash, createHmac } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { Secret } from 'otpauth'
import { expect, test } from 'vitest'
import { hashPassword } from '../../../src/server/auth/password/hash.ts'
import { runMigrations } from '../../../src/server/database/migrate.ts'
import { migrations } from '../../../src/server/database/migrations/index.ts'
import { openPostgres } from '../../../src/server/database/postgres.ts'
import { openSqlite } from '../../../src/server/database/sqlite.ts'
import { getSqlitePath } from '../../../src/server/runtime/data-directory.ts'
import { createAuthenticator } from '../support/authenticator.ts'
import {
  ANN,
  createTestDirectory,
  createTestPortal,
  getDatabaseEnv,
  getOutcome,
  PASSWORD,
  readJson,
} from '../support/harness.ts'
import { createPasskeyAuthenticator } from '../support/passkey-authenticator.ts'
import { createPortalEnv } from '../support/portal.ts'

const SECRET = 'a secret of at least 32 characters, for tests'
const PORTAL_URL = 'http://localhost:3000'
const TOTP_KEY = 'Ab3dEf6hIj9lMn2pQr5t'
const RECOVERY_CODE = 'abcde-fghjk'
/** `TOTP_KEY` and `[RECOVERY_CODE]`, encrypted with `SECRET` by Better Auth's `symmetricEncrypt`. */
const CIPHERTEXTS = {
  secret:
    '17d51e4d98f32563b6bebd0811fa2f0ad2f61248a998f3c5f29185a75667d8d43c0711685f1ecf5e7fc034c9fe19d4d3f4f0de009b71ca365286decf',
  backupCodes:
    '614723fc6f736f9af7b046d525ff72bd1861985fc9f7c2e7fd167c6879fe59dcdd870b72a85b403b36e66a5fc911a1399b67ba6b419390',
}

const addHours = (hours) => new Date(Date.now() + hours * 3_600_000)
const hashToken = (token) => createHash('sha256').update(token).digest('hex')
const createSignedCookie = (name, value) =>
  `foyer.${name}=${encodeURIComponent(`${value}.${createHmac('sha256', SECRET).update(value).digest('base64')}`)}`

/** Creates a database at migration 004 with Ann, who has TOTP and a passkey, and Bob, and starts a portal on it. */
async function createMigratedPortal(config = '') {
  const baseDirectory = createTestDirectory({
    'app/index.html': await readFile(new URL('../../../index.html', import.meta.url)),
    'foyer.yaml': `url: ${PORTAL_URL}\npasskeys: true\n${config}`,
  })
  const { DATABASE_URL } = await getDatabaseEnv(baseDirectory)
  const { db, close } = DATABASE_URL
    ? openPostgres(DATABASE_URL)
    : openSqlite(getSqlitePath(createPortalEnv(baseDirectory).FOYER_DATA))
  await runMigrations(db, Object.fromEntries(Object.entries(migrations).slice(0, 4)))

  const insertRow = (table, row) => db.insertInto(table).values(row).execute()
  const timestamps = { createdAt: new Date(), updatedAt: new Date() }
  const password = await hashPassword(PASSWORD)
  for (const [id, lifetimeHours] of [
    ['ann', 720],
    ['bob', 24],
  ]) {
    await insertRow('user', { ...timestamps, id, name: id, email: `${id}@example.com`, source: 'local' })
    await insertRow('account', {
      ...timestamps,
      id,
      userId: id,
      providerId: 'credential',
      accountId: id,
      password,
    })
    await insertRow('session', {
      ...timestamps,
      id,
      userId: id,
      token: `${id}-token`,
      expiresAt: addHours(lifetimeHours),
    })
  }
  await insertRow('twoFactor', { id: 'ann', userId: 'ann', ...CIPHERTEXTS, verified: true })
  const passkey = createPasskeyAuthenticator(PORTAL_URL)
  await insertRow('passkey', {
    id: 'ann',
    userId: 'ann',
    credentialID: passkey.credentialId,
    publicKey: Buffer.from(passkey.coseKey).toString('base64'),
    counter: 0,
    deviceType: 'singleDevice',
    backedUp: false,
    transports: '',
    createdAt: new Date(),
  })
  await insertRow('link', { digest: hashToken('link-token'), userId: 'bob', expiresAt: addHours(1) })
  const setupLink = { identifier: 'setup', value: hashToken('setup-token'), expiresAt: addHours(1) }
  await insertRow('verification', { ...timestamps, id: 'setup', ...setupLink })
  await close()
  return { passkey, portal: await createTestPortal({ baseDirectory, env: { FOYER_SECRET: SECRET } }) }
}

test('passwords, TOTP keys, recovery codes, passkeys and links keep working', async () => {
  const { portal, passkey } = await createMigratedPortal()
  for (const code of [await createAuthenticator(Secret.fromUTF8(TOTP_KEY).base32).next(), RECOVERY_CODE]) {
    const browser = portal.browser()
    expect(await getOutcome(browser.signIn())).toBe('step')
    expect(await getOutcome(browser.post('api/sign-in/code', { code }))).toBe('signed-in')
  }
  const browser = portal.browser()
  expect(await getOutcome(passkey.signIn(browser))).toBe('signed-in')
  expect(await readJson(browser.post('api/links/owner', { token: 'link-token' }))).toMatchObject({
    email: 'bob@example.com',
  })
  expect(await readJson(browser.post('api/setup/status', { token: 'setup-token' }))).toEqual({ valid: true })
})

test('session cookies and device cookies keep working', async () => {
  const { portal } = await createMigratedPortal()
  const findSession = (id) => portal.findSession(createSignedCookie('session_token', `${id}-token`))
  const authenticatedAt = expect.any(Date)
  expect(await findSession('ann')).toMatchObject({ secondFactor: true, remember: true, authenticatedAt })
  expect(await findSession('bob')).toMatchObject({ secondFactor: false, remember: false, authenticatedAt })

  for (let attempt = 0; attempt < 10; attempt++) await portal.browser().signIn(ANN.email, 'wrong')
  expect(await getOutcome(portal.browser().signIn())).toBe('throttled')
  const cookie = createSignedCookie('browser', `ann:${Date.now()}:device`)
  expect(await getOutcome(portal.browser({ headers: { cookie } }).signIn())).toBe('step')
})

test('the MFA policy suspends only the password-only sessions', async () => {
  const { portal } = await createMigratedPortal('secondFactor: { required: everyone }')
  const getStatus = (id) =>
    readJson(
      portal.browser().get('api/session', { cookie: createSignedCookie('session_token', `${id}-token`) }),
    )
  expect(await getStatus('ann')).toEqual({ user: expect.objectContaining({ id: 'ann' }) })
  expect(await getStatus('bob')).toMatchObject({ user: null, step: { type: 'enrol' } })
})

test('drops the tables and columns that only Better Auth needed', async () => {
  const tables = await (await createMigratedPortal()).portal.db.introspection.getTables()
  const names = tables.flatMap(({ name, columns }) => [name, ...columns.map((column) => column.name)])
  const droppedNames = [
    'account',
    'verification',
    'twoFactor',
    'emailVerified',
    'image',
    'twoFactorEnabled',
    'backedUp',
  ]
  expect(names.filter((name) => droppedNames.includes(name))).toEqual([])
})
