import { execFileSync } from 'node:child_process'
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from 'node:fs'
import { delimiter, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { describe, expect } from 'vitest'
import { createHttpClient, getOutcome, PASSWORD, signInAsAdmin } from '../server/support/client.ts'
import { ADMIN } from '../server/support/portal.ts'
import { listAllEmails, startInviteLoop, test, waitUntil } from './support/fixtures.ts'

const getBackupDirectory = (portal) => join(portal.baseDirectory, 'backups/monday')

const runBackup = (portal, envOverrides) =>
  portal.command(['backup', getBackupDirectory(portal)], envOverrides)

/** Writes a backup with the statements of Foyer 0.1, which kept sessions and links in it. */
function writeLegacyBackup(portal) {
  const { DATABASE_URL, FOYER_DATA } = portal.env
  const directory = getBackupDirectory(portal)
  mkdirSync(directory, { recursive: true })
  if (DATABASE_URL) return execFileSync('pg_dump', ['-Fc', '-f', join(directory, 'foyer.dump'), DATABASE_URL])
  using connection = new DatabaseSync(join(FOYER_DATA, 'foyer.db'))
  connection.prepare('vacuum into ?').run(join(directory, 'foyer.db'))
  cpSync(join(FOYER_DATA, 'secret'), join(directory, 'secret'))
}

/** Follows the restore steps of docs/server/operations.md. */
async function restoreBackup(portal, postgres) {
  const directory = getBackupDirectory(portal)
  await portal.halt()
  if (!portal.env.DATABASE_URL) {
    rmSync(portal.env.FOYER_DATA, { recursive: true })
    cpSync(directory, portal.env.FOYER_DATA, { recursive: true })
    return portal.start()
  }
  const { DATABASE_URL } = await postgres.createDatabase()
  const args = ['--no-owner', '--single-transaction', '--dbname', DATABASE_URL, join(directory, 'foyer.dump')]
  execFileSync('pg_restore', args)
  await portal.start({ DATABASE_URL })
}

describe.each(['SQLite', 'PostgreSQL'])('on %s', (databaseType) => {
  const startOnDatabase = async (start, postgres) =>
    start({ env: databaseType === 'PostgreSQL' && (await postgres.createDatabase()) })

  test('a backup taken during writes is private, and restores every earlier write', async ({
    start,
    postgres,
  }) => {
    const portal = await startOnDatabase(start, postgres)
    const admin = await signInAsAdmin(portal)
    const inviteLoop = startInviteLoop(admin)
    await inviteLoop.waitForWrites(30)
    const expectedEmails = [...inviteLoop.acknowledged]
    await runBackup(portal)
    await inviteLoop.waitForWrites(10)
    await inviteLoop.stop()

    const directory = getBackupDirectory(portal)
    const databaseFileName = databaseType === 'SQLite' ? 'foyer.db' : 'foyer.dump'
    const modes = ['.', ...readdirSync(directory)].map((name) => [
      name,
      statSync(join(directory, name)).mode & 0o777,
    ])
    expect(Object.fromEntries(modes)).toEqual({ '.': 0o700, [databaseFileName]: 0o600, secret: 0o600 })
    expect(readFileSync(join(directory, 'secret'), 'utf8')).toBe(
      portal.env.FOYER_SECRET ?? readFileSync(join(portal.env.FOYER_DATA, 'secret'), 'utf8'),
    )

    await restoreBackup(portal, postgres)
    expect(await listAllEmails(await signInAsAdmin(portal))).toEqual(expect.arrayContaining(expectedEmails))
  })

  test.for([
    ['a backup', runBackup],
    ['a backup of Foyer 0.1', writeLegacyBackup],
  ])('restoring %s brings back no session and no link', async ([, writeBackup], { start, postgres }) => {
    const portal = await startOnDatabase(start, postgres)
    const cookie = (await signInAsAdmin(portal)).cookieHeader()
    const [, token] = /#(\S+)/.exec((await portal.command(['user', 'add', 'guest@example.com'])).stdout)
    await writeBackup(portal)
    await restoreBackup(portal, postgres)

    const client = createHttpClient(portal, { headers: { cookie } })
    expect(await client.user()).toBeNull()
    expect(await getOutcome(client.post('api/links/password', { token, password: PASSWORD }))).toBe(
      'link-expired',
    )

    // Only the first start after the restore revokes.
    const admin = await signInAsAdmin(portal)
    await portal.restart()
    expect(await admin.user()).toMatchObject({ email: ADMIN.email })
  })

  test('a backup with another secret fails, and leaves nothing', async ({ start, postgres }) => {
    const portal = await startOnDatabase(start, postgres)
    await expect(runBackup(portal, { FOYER_SECRET: 'x'.repeat(32) })).rejects.toThrow('is not the secret')
    expect(readdirSync(join(portal.baseDirectory, 'backups'))).toEqual([])
  })
})

test('a SQLite backup has the whole schema, passes the integrity check, and has no session token', async ({
  start,
}) => {
  const portal = await start()
  await signInAsAdmin(portal)
  using connection = new DatabaseSync(join(portal.env.FOYER_DATA, 'foyer.db'))
  const { token } = connection.prepare('select token from session').get()
  await runBackup(portal)
  const path = join(getBackupDirectory(portal), 'foyer.db')
  expect(readFileSync(path).includes(token)).toBe(false)

  using backup = new DatabaseSync(path)
  const readSchema = (database) => database.prepare('select name, sql from sqlite_schema order by name').all()
  expect(readSchema(backup)).toEqual(readSchema(connection))
  expect(backup.prepare('pragma integrity_check').all()).toEqual([{ integrity_check: 'ok' }])
})

test('a backup overwrites nothing, and one that fails leaves nothing', async ({ start }) => {
  const portal = await start()
  await expect(portal.command(['backup', 'data'])).rejects.toThrow('exists already')
  await expect(runBackup(portal, { FOYER_DATA: 'mistyped' })).rejects.toThrow('Set FOYER_DATA')
  expect(readdirSync(join(portal.baseDirectory, 'backups'))).toEqual([])
  expect(existsSync(join(portal.baseDirectory, 'mistyped'))).toBe(false)
})

test('an interrupted backup cleans up, and the next backup removes what a killed one left', async ({
  start,
  postgres,
}) => {
  const portal = await start({
    env: await postgres.createDatabase(),
    // A pg_dump that runs until its standard input closes, which is when its parent exits.
    files: {
      'bin/pg_dump': '#!/bin/sh\ntouch started\nexec cat\n',
      'backups/notes.unfinished-abcdef/keep': '',
    },
  })
  const resolvePath = (path) => join(portal.baseDirectory, path)
  chmodSync(resolvePath('bin/pg_dump'), 0o755)
  const listBackups = () => readdirSync(resolvePath('backups')).filter((name) => !name.startsWith('notes'))

  async function startSlowBackup() {
    rmSync(resolvePath('started'), { force: true })
    const backup = runBackup(portal, { PATH: resolvePath('bin') + delimiter + process.env.PATH })
    const failure = backup.catch((error) => error)
    await waitUntil(() => existsSync(resolvePath('started'))).toBe(true)
    return (signal) => backup.child.kill(signal) && failure
  }

  let killBackup = await startSlowBackup()
  await killBackup('SIGTERM')
  expect(listBackups()).toEqual([])

  killBackup = await startSlowBackup()
  await portal.command(['backup', 'backups/tuesday'])
  expect(listBackups()).toEqual([expect.stringContaining('monday.unfinished'), 'tuesday'])
  await killBackup('SIGKILL')
  await portal.command(['backup', 'backups/wednesday'])
  expect(listBackups()).toEqual(['tuesday', 'wednesday'])
  expect(existsSync(resolvePath('backups/notes.unfinished-abcdef/keep'))).toBe(true)
})
