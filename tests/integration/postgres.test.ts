import { describe, expect, onTestFinished } from 'vitest'
import { migrations } from '../../src/server/database/migrations/index.ts'
import { openDatabase } from '../../src/server/database/open.ts'
import { createHttpClient, getOutcome, signInAsAdmin } from '../server/support/client.ts'
import { ADMIN } from '../server/support/portal.ts'
import { query, startPostgres } from '../server/support/postgres.ts'
import {
  getGateStatus,
  getStatus,
  inviteUser,
  ONE_APP_CONFIG,
  replaceUrlParts,
  startTcpProxy,
  test,
  waitUntil,
} from './support/fixtures.ts'

const tlsTest = test.extend({
  tlsPostgres: [
    // eslint-disable-next-line no-empty-pattern -- Vitest reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const server = await startPostgres({ tls: true })
      await use(server)
      await server.stop()
    },
    { scope: 'file' },
  ],
})

const attemptSignIn = (portal) => getOutcome(createHttpClient(portal).signIn(ADMIN.email, ADMIN.password))

/** Starts a portal that reaches its new database through a TCP proxy. */
async function startBehindProxy(start, postgres) {
  const env = await postgres.createDatabase()
  const proxy = await startTcpProxy(postgres.port)
  const DATABASE_URL = replaceUrlParts(env.DATABASE_URL, { port: proxy.port })
  return { env, proxy, portal: await start({ config: ONE_APP_CONFIG, env: { ...env, DATABASE_URL } }) }
}

test('connections that open an empty database concurrently migrate it once', async ({ postgres }) => {
  const { DATABASE_URL } = await postgres.createDatabase()
  const databases = await Promise.all(Array.from({ length: 5 }, () => openDatabase('', DATABASE_URL)))
  await Promise.all(databases.map(({ close }) => close()))
  const appliedMigrations = await query(DATABASE_URL, 'select name from kysely_migration order by name')
  expect(appliedMigrations.map(({ name }) => name)).toEqual(Object.keys(migrations))
})

test('instances that start concurrently create one first admin', async ({ start, postgres }) => {
  const env = await postgres.createDatabase()
  await Promise.all([start({ env }), start({ env }), start({ env })])
  expect(await query(env.DATABASE_URL, 'select email from "user"')).toEqual([{ email: ADMIN.email }])
})

test('a database from a newer Foyer is rejected and not modified', async ({ start, postgres }) => {
  const env = await postgres.createDatabase()
  await query(env.DATABASE_URL, "create table kysely_migration as select '999-future' as name")
  await expect(start({ env })).rejects.toThrow(/newer Foyer.*999-future/)
  expect(
    await query(env.DATABASE_URL, "select tablename from pg_tables where schemaname = 'public'"),
  ).toHaveLength(1)
})

test('a wrong password stops the start with the cause, and is not printed', async ({ start, postgres }) => {
  const env = await postgres.createDatabase()
  const DATABASE_URL = replaceUrlParts(env.DATABASE_URL, { password: 'hunter2' })
  const { message } = await start({ env: { ...env, DATABASE_URL } }).catch((error) => error)
  expect(message).toMatch(/DATABASE_URL: password authentication failed for user "foyer"\n$/)
  expect(message).not.toContain('hunter2')
})

test('if the database hangs, requests fail, and the portal recovers on new connections', async ({
  start,
  postgres,
}) => {
  const { proxy, portal } = await startBehindProxy(start, postgres)
  const admin = await signInAsAdmin(portal)
  expect(await getGateStatus(admin)).toBe(200)

  proxy.targetPort = undefined
  proxy.freezeConnections()
  const gateStatuses = Array.from({ length: 30 }, () => getGateStatus(admin))
  expect(await getStatus(portal, '/healthz')).toBe(200)
  expect(await getStatus(portal, '/readyz')).toBe(503)
  expect(new Set(await Promise.all(gateStatuses))).toEqual(new Set([500]))

  proxy.targetPort = postgres.port
  await waitUntil(() => getGateStatus(admin)).toBe(200)
  expect((await inviteUser(admin, 'guest@example.com')).status).toBe(200)
})

describe('failover', () => {
  test('a portal that reaches a standby is not ready, and reconnects to the primary', async ({
    start,
    postgres,
  }) => {
    const { proxy, portal } = await startBehindProxy(start, postgres)
    const standby = await postgres.startStandby()
    onTestFinished(standby.stop)

    proxy.targetPort = standby.port
    proxy.closeConnections()
    await waitUntil(async () => (await getStatus(portal, '/readyz'), portal.output)).toContain(
      'read-only standby',
    )
    expect(await getStatus(portal, '/readyz')).toBe(503)
    await expect(portal.command(['check'])).rejects.toMatchObject({
      stdout: expect.stringContaining('read-only standby'),
    })

    // As after a DNS change, connections to the standby would stay open.
    proxy.targetPort = postgres.port
    expect(await attemptSignIn(portal)).toBe('signed-in')
    expect(await getStatus(portal, '/readyz')).toBe(200)
  })

  test('a connection that is read-only is replaced', async ({ start, postgres }) => {
    const { env, proxy, portal } = await startBehindProxy(start, postgres)
    const databaseName = new URL(env.DATABASE_URL).pathname.slice(1)
    const setReadOnly = (value) =>
      query(postgres.url, `alter database ${databaseName} set default_transaction_read_only = ${value}`)
    const admin = await signInAsAdmin(portal)

    await setReadOnly('on')
    proxy.closeConnections()
    await waitUntil(() => getGateStatus(admin)).toBe(200)
    expect(await getStatus(portal, '/readyz')).toBe(503)

    // The setting applies per connection, so the one that this request opens stays read-only.
    expect(await getGateStatus(admin)).toBe(200)
    await setReadOnly('off')
    await attemptSignIn(portal)
    expect(await attemptSignIn(portal)).toBe('signed-in')
  })
})

describe('TLS', () => {
  async function createEnv(postgres, search, hostname = 'localhost') {
    const env = await postgres.createDatabase()
    return { ...env, DATABASE_URL: replaceUrlParts(env.DATABASE_URL, { hostname, search }) }
  }

  tlsTest('with no sslmode, TLS is used if the server offers it', async ({ start, tlsPostgres }) => {
    await tlsPostgres.setHbaRules('host all all all scram-sha-256')
    const portal = await start({ env: await createEnv(tlsPostgres, '') })
    await signInAsAdmin(portal)
    const connections = await query(
      tlsPostgres.url,
      "select distinct ssl from pg_stat_ssl join pg_stat_activity using (pid) where application_name = 'foyer'",
    )
    expect(connections).toEqual([{ ssl: true }])
  })

  tlsTest.for([
    ['hostnossl', 'prefer'],
    ['hostssl', 'allow'],
  ])('with only a %s rule, sslmode=%s falls back', async ([ruleType, sslMode], { start, tlsPostgres }) => {
    await tlsPostgres.setHbaRules(
      `host postgres all all scram-sha-256\n${ruleType} all all all scram-sha-256`,
    )
    const portal = await start({ env: await createEnv(tlsPostgres, `sslmode=${sslMode}`) })
    expect(await attemptSignIn(portal)).toBe('signed-in')
  })

  tlsTest('the server and the backup verify the certificate alike', async ({ start, tlsPostgres }) => {
    await tlsPostgres.setHbaRules('host all all all scram-sha-256')
    const { certificatePath } = tlsPostgres
    const env = await createEnv(tlsPostgres, 'sslmode=require')
    const portal = await start({ env })
    // NODE_EXTRA_CA_CERTS adds the certificate to the public CAs.
    const publicCa = { NODE_EXTRA_CA_CERTS: certificatePath }
    const cases = [
      ['sslmode=require', '127.0.0.1', {}, true],
      ['sslmode=verify-full', 'localhost', publicCa, true],
      ['sslmode=verify-full', 'localhost', {}, false],
      ['sslmode=verify-full', '127.0.0.1', publicCa, false],
      [`sslmode=verify-full&sslrootcert=${certificatePath}`, 'localhost', {}, true],
      [`sslmode=verify-ca&sslrootcert=${certificatePath}`, '127.0.0.1', {}, true],
    ]
    for (const [index, [search, hostname, extraEnv, isAccepted]] of cases.entries())
      for (const args of [['check'], ['backup', `backup-${index}`]]) {
        const DATABASE_URL = replaceUrlParts(env.DATABASE_URL, { hostname, search })
        const { code, stdout, stderr } = await portal
          .command(args, { ...extraEnv, DATABASE_URL })
          .catch((error) => error)
        expect(code ? stdout + stderr : 'ok', `${args[0]} ${hostname} ${search}`).toMatch(
          isAccepted ? /^ok$/ : /certificate/,
        )
      }
  })

  test('sslmode=require rejects a server without TLS', async ({ start, postgres }) => {
    await expect(start({ env: await createEnv(postgres, 'sslmode=require') })).rejects.toThrow(
      'does not support SSL',
    )
  })
})
