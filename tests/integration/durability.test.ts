import { execFileSync } from 'node:child_process'
import { rmSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect } from 'vitest'
import { signInAsAdmin } from '../server/support/client.ts'
import { ADMIN } from '../server/support/portal.ts'
import {
  getGateStatus,
  getStatus,
  inviteUser,
  listAllEmails,
  ONE_APP_CONFIG,
  startInviteLoop,
  test,
  waitUntil,
} from './support/fixtures.ts'

async function expectAllStored(admin, acknowledged) {
  const storedEmails = new Set(await listAllEmails(admin))
  expect(acknowledged.filter((email) => !storedEmails.has(email))).toEqual([])
}

test.for(['SQLite', 'PostgreSQL'])(
  'on %s, SIGKILL during writes loses no acknowledged write',
  async (databaseType, { start, postgres }) => {
    const portal = await start({ env: databaseType === 'PostgreSQL' && (await postgres.createDatabase()) })
    const admin = await signInAsAdmin(portal)
    const inviteLoop = startInviteLoop(admin)
    for (let round = 0; round < 3; round++) {
      await inviteLoop.waitForWrites(50)
      await portal.restart('SIGKILL')
    }
    await inviteLoop.stop()
    await expectAllStored(admin, inviteLoop.acknowledged)
  },
)

test.for([
  ['restart', 'SIGINT'],
  ['crash', 'SIGQUIT'],
])(
  'the portal survives a %s of PostgreSQL during writes, and loses no acknowledged write',
  async ([, signal], { start, postgres }) => {
    const portal = await start({ env: await postgres.createDatabase() })
    const admin = await signInAsAdmin(portal)
    const inviteLoop = startInviteLoop(admin)
    await inviteLoop.waitForWrites(50)

    await postgres.halt(signal)
    expect([await getStatus(portal, '/healthz'), await getStatus(portal, '/readyz')]).toEqual([200, 503])
    await postgres.start()
    await waitUntil(() => getStatus(portal, '/readyz')).toBe(200)

    await inviteLoop.waitForWrites(50)
    await inviteLoop.stop()
    await expectAllStored(admin, inviteLoop.acknowledged)
    expect(portal.output).not.toContain(new URL(postgres.url).password)
  },
)

test('while the disk is full, writes fail and reads continue, and no acknowledged write is lost', async ({
  start,
}) => {
  const portal = await start()
  const admin = await signInAsAdmin(portal)
  // A file size limit simulates the full disk, and needs no privilege.
  const setFileSizeLimit = (bytes) => execFileSync('prlimit', [`--pid=${portal.pid}`, `--fsize=${bytes}:`])
  setFileSizeLimit(statSync(join(portal.baseDirectory, 'data/foyer.db-wal')).size + 500_000)

  const inviteLoop = startInviteLoop(admin)
  await waitUntil(() => portal.output).toContain('disk I/O error')
  await inviteLoop.stop()
  expect(inviteLoop.acknowledged.length).toBeGreaterThan(0)
  expect((await inviteUser(admin, 'late@example.com')).status).toBe(500)
  expect(await admin.user()).toMatchObject({ email: ADMIN.email })

  setFileSizeLimit('unlimited')
  expect((await inviteUser(admin, 'late@example.com')).status).toBe(200)
  await portal.restart('SIGKILL')
  await expectAllStored(admin, [...inviteLoop.acknowledged, 'late@example.com'])
})

test('while another process holds the write lock, a write waits and every read is served', async ({
  start,
}) => {
  const portal = await start({ config: ONE_APP_CONFIG })
  const admin = await signInAsAdmin(portal)
  using otherProcess = new DatabaseSync(join(portal.env.FOYER_DATA, 'foyer.db'), { timeout: 5000 })
  // The gate then has to record the session's activity, which is a write.
  otherProcess
    .prepare('update session set "updatedAt" = ?')
    .run(new Date(Date.now() - 3_600_000).toISOString())
  otherProcess.exec('begin immediate')

  let writeStatus
  const write = inviteUser(admin, 'guest@example.com').then(({ status }) => (writeStatus = status))
  for (let round = 0; round < 3; round++) {
    const paths = ['healthz', 'readyz', 'login', 'api/session', 'api/admin/users']
    const statuses = await Promise.all([
      getGateStatus(admin),
      ...paths.map(async (path) => (await admin.get(path)).status),
    ])
    expect(new Set(statuses)).toEqual(new Set([200]))
  }
  expect(writeStatus).toBeUndefined()

  otherProcess.exec('commit')
  expect(await write).toBe(200)
})

test('a foyer.db of 0 bytes stops the start', async ({ start }) => {
  const portal = await start()
  await portal.halt()
  truncateSync(join(portal.env.FOYER_DATA, 'foyer.db'))
  await expect(portal.start()).rejects.toThrow('foyer.db has 0 bytes')
})

test('a lost or changed secret stops the start and fails the check, until it is reset', async ({ start }) => {
  const portal = await start()
  await portal.halt()
  await expect(portal.start({ FOYER_SECRET: 'x'.repeat(32) })).rejects.toThrow(
    'FOYER_SECRET is not the secret',
  )
  rmSync(join(portal.env.FOYER_DATA, 'secret'))
  await expect(portal.start({ FOYER_SECRET: undefined })).rejects.toThrow(
    /secret is missing.*foyer reset-secret/,
  )
  await expect(portal.command(['check'])).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('secret is missing'),
  })

  await portal.command(['reset-secret', '--yes'])
  await portal.start()
  expect(await (await signInAsAdmin(portal)).user()).toMatchObject({ email: ADMIN.email })
})
