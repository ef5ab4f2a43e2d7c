// Latency of the admin's lists and overview over HTTP, at two database sizes 100 times apart, on both databases.
// Queries are random, and requests alternate between the sizes, so that machine load affects both equally.
// Then the duration of an import, and the gate's rate during it, which needs wrk.
// Usage: node admin.bench.ts [lists|import] [sqlite|postgres]
import { sql } from 'kysely'
import { getMinAuditId } from '../../src/server/audit/repository.ts'
import { createServerContext } from '../../src/server/context.ts'
import { insertUsers } from '../../src/server/users/repository.ts'
import { MAX_IMPORT_BYTES, MAX_IMPORT_ROW_COUNT } from '../../src/shared/portal/admin.ts'
import { AUDIT_EVENTS } from '../../src/shared/portal/audit.ts'
import { signInAsAdmin } from '../server/support/client.ts'
import { startPortal } from '../server/support/portal.ts'
import { query, startPostgres } from '../server/support/postgres.ts'
import { fillCompany, generateUser, getRandomDate, getRandomIpAddress, pickRandomItem } from './company.ts'
import { median } from './median.ts'
import { createConfig, createGateLoad, insertSessions } from './support/gate-load.ts'
import { measureRate } from './support/wrk.ts'

const COMPANY_SIZES = [
  { userCount: 1000, eventCount: 10_000 },
  { userCount: 100_000, eventCount: 1_000_000 },
]
const IMPORT_ROW_COUNTS = [3000, 30_000]
const WARMUP_COUNT = 100
const SAMPLE_COUNT = 60

const getRandomPrefix = (text) => text.slice(0, pickRandomItem([1, 2, 3, 4]))
const getRandomEvent = () => pickRandomItem(AUDIT_EVENTS)

/** Each scenario maps a random user to an endpoint under api/admin and its query parameters. */
const SCENARIOS = {
  Overview: () => ['overview'],
  Groups: () => ['groups'],
  'Users: any page': ({ email }) => ['users', { after: email }],
  'Users: disabled': ({ email }) => ['users', { only: 'disabled', after: email }],
  'Users: invited, by name': () => ['users', { only: 'invited', sort: 'name' }],
  'Users: by last sign-in': ({ lastSignInAt, email }) => [
    'users',
    { sort: '-last-sign-in', after: `${lastSignInAt.toISOString()}\n${email}` },
  ],
  'Users: locked': () => ['users', { only: 'locked' }],
  'Users: name prefix': ({ name }) => ['users', { search: getRandomPrefix(pickRandomItem(name.split(' '))) }],
  'Users: full name, reversed': ({ name }) => ['users', { search: name.split(' ').reverse().join(', ') }],
  'Users: later page of a group': ({ groups: [group], email }) => ['users', { group, after: email }],
  'Users: no match': ({ name }) => ['users', { search: `${name}q` }],
  'Audit: any page': () => ['audit', { after: getMinAuditId(getRandomDate()) }],
  'Audit: event': () => ['audit', { event: getRandomEvent() }],
  'Audit: user': ({ email }) => ['audit', { search: email }],
  'Audit: user and event': ({ email }) => ['audit', { search: email, event: getRandomEvent() }],
  'Audit: IP address and date': () => [
    'audit',
    { search: getRandomIpAddress(), before: getRandomDate().toISOString() },
  ],
  'Audit: IP address and event': () => ['audit', { search: getRandomIpAddress(), event: getRandomEvent() }],
}

/** Fills the database of `portal`, and returns its users and a signed-in admin client. */
async function createCompany(portal, size) {
  const { db, database } = await createServerContext(portal.env)
  // These speed up this connection's inserts. The server's connection is unaffected.
  if (database.type === 'sqlite')
    for (const pragma of ['synchronous = off', 'cache_size = -400000', 'wal_autocheckpoint = 100000'])
      await sql.raw(`pragma ${pragma}`).execute(db)
  const users = await fillCompany(database, size)
  // Autovacuum would analyze within a minute. It would exceed the statement timeout of Foyer's own connections.
  if (database.type === 'postgres') await query(portal.env.DATABASE_URL, 'analyze')
  else await sql`pragma wal_checkpoint(truncate)`.execute(db)
  await database.close()
  return { users, admin: await signInAsAdmin(portal) }
}

async function measureRequest({ users, admin }, scenario) {
  const [endpoint, parameters] = scenario(pickRandomItem(users))
  const startTime = performance.now()
  const { items = [] } = await (
    await admin.get(`api/admin/${endpoint}?${new URLSearchParams(parameters)}`)
  ).json()
  return { durationMs: performance.now() - startTime, rowCount: items.length }
}

/** Returns the table row of one scenario. */
async function measureScenario(companies, scenario) {
  const samplesByCompany = companies.map(() => [])
  for (let round = 0; round < WARMUP_COUNT + SAMPLE_COUNT; round++)
    for (const [index, company] of companies.entries())
      samplesByCompany[index].push(await measureRequest(company, scenario))
  const getMedians = (key) =>
    samplesByCompany.map((samples) => median(samples.slice(WARMUP_COUNT).map((sample) => sample[key])))
  const [smallMs, largeMs] = getMedians('durationMs')
  return {
    'small, ms': smallMs.toFixed(2),
    'large, ms': largeMs.toFixed(2),
    ratio: (largeMs / smallMs).toFixed(2),
    rows: getMedians('rowCount').join(' and '),
  }
}

async function measureLists(databaseName, createDatabaseEnv) {
  const portals = []
  try {
    const companies = []
    for (const size of COMPANY_SIZES) {
      portals.push(await startPortal({ env: await createDatabaseEnv() }))
      companies.push(await createCompany(portals.at(-1), size))
    }
    const table = {}
    for (const [label, scenario] of Object.entries(SCENARIOS))
      table[label] = await measureScenario(companies, scenario)
    console.log(`${databaseName}: medians of ${SAMPLE_COUNT} requests`)
    console.table(table)
  } finally {
    await Promise.all(portals.map((portal) => portal.stop()))
  }
}

function generateCsv(rowCount) {
  const users = Array.from({ length: rowCount }, (_, index) => generateUser(index))
  const rows = users.map(({ name, email, groups }, index) => `${name},${email},u${index},staff; ${groups}`)
  return ['name,email,username,groups', ...rows].join('\n')
}

/** Returns how long the server takes to answer an import of `csv`, whose response must contain `expectedText`. */
async function measureImport(admin, csv, expectedText = '"done"') {
  const startTime = performance.now()
  const text = await (await admin.post('api/admin/import', csv)).text()
  if (!text.includes(expectedText)) throw new Error(`Unexpected import result: ${text.slice(-500)}`)
  return Math.round(performance.now() - startTime)
}

/** Runs `measure` with an admin client and the gate's load, on a new portal with 200 sessions. */
async function runWithPortal(env, measure) {
  const portal = await startPortal({ config: createConfig(2), env })
  try {
    const context = await createServerContext(portal.env)
    const [user] = await insertUsers(context.db, [
      { name: 'Gate', email: 'gate@example.com', groups: ['staff'] },
    ])
    const load = { port: portal.port, ...createGateLoad(await insertSessions(context, [user.id], 200)) }
    await context.database.close()
    return await measure(await signInAsAdmin(portal), load)
  } finally {
    await portal.stop()
  }
}

async function measureImports(databaseName, createDatabaseEnv) {
  const table = {}
  const durations = []
  for (const rowCount of IMPORT_ROW_COUNTS) {
    const csv = generateCsv(rowCount)
    durations.push(await runWithPortal(await createDatabaseEnv(), (admin) => measureImport(admin, csv)))
    table[`${rowCount} rows, ms`] = durations.at(-1)
  }
  table.ratio = Number((durations[1] / durations[0]).toFixed(1))

  await runWithPortal(await createDatabaseEnv(), async (admin, load) => {
    const csv = generateCsv(IMPORT_ROW_COUNTS[1])
    await measureRate({ ...load, seconds: 1 })
    const idleRate = await measureRate({ ...load, seconds: 2 })
    const rates = []
    let isImporting = true
    const importing = measureImport(admin, csv).finally(() => (isImporting = false))
    while (isImporting) rates.push(await measureRate({ ...load, seconds: 1 }))
    await importing
    table['gate during the import, % of its idle rate'] = Math.round((100 * median(rates)) / idleRate)
    const tooManyRows = `email\n${'a@example.com\n'.repeat(MAX_IMPORT_ROW_COUNT + 1)}`
    table['rejection of too many rows, ms'] = await measureImport(admin, tooManyRows, 'too-large')
    table['rejection of too many bytes, ms'] = await measureImport(
      admin,
      ' '.repeat(MAX_IMPORT_BYTES + 1),
      'too-large',
    )
  })
  console.log(`${databaseName}: import`)
  console.table(table)
}

const args = process.argv.slice(2)

async function runBenchmarks(databaseName, createDatabaseEnv) {
  if (!args.includes('import')) await measureLists(databaseName, createDatabaseEnv)
  if (!args.includes('lists')) await measureImports(databaseName, createDatabaseEnv)
}

if (!args.includes('postgres')) await runBenchmarks('SQLite', () => ({}))
if (!args.includes('sqlite')) {
  const postgres = await startPostgres()
  try {
    await runBenchmarks('PostgreSQL', () => postgres.createDatabase())
  } finally {
    await postgres.stop()
  }
}
