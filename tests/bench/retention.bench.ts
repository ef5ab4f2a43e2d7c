// The gate's rate while the server's own cleanup job deletes a large backlog. Needs wrk and PostgreSQL.
// It samples the start of each deletion, when the tables are largest, and then discards the rest.
import { setTimeout as sleep } from 'node:timers/promises'
import { createAuditId } from '../../src/server/audit/repository.ts'
import { createServerContext } from '../../src/server/context.ts'
import { startPortal } from '../server/support/portal.ts'
import { startPostgres } from '../server/support/postgres.ts'
import { median } from './median.ts'
import {
  createConfig,
  createGateLoad,
  insertRows,
  insertSessions,
  insertUsers,
  setSessionIdleTime,
} from './support/gate-load.ts'
import { measureRate } from './support/wrk.ts'

const ACTIVE_SESSION_COUNT = 20_000
const BASELINE_SECONDS = 4
const SAMPLE_SECONDS = 10
const TEN_YEARS_MS = 3650 * 86_400_000

const BACKLOGS = {
  '300,000 sessions': {
    table: 'session',
    insertBacklog: (context, userIds) => insertSessions(context, userIds, 300_000, -1000),
  },
  '1,000,000 audit events': {
    table: 'audit',
    insertBacklog: ({ db }, userIds) =>
      insertRows(db, 'audit', 1_000_000, (index) => {
        const at = new Date(Date.now() - TEN_YEARS_MS)
        const subject = `user-${(index * 7919) % userIds.length}@example.com`
        return { id: createAuditId(at), at, event: 'sign-in', subject, address: `192.0.2.${index % 250}` }
      }),
  },
}

/** Returns the rate of each of `count` consecutive one-second samples. */
async function sampleRates(port, load, count) {
  const rates = []
  while (rates.length < count) rates.push(await measureRate({ port, ...load, seconds: 1 }))
  return rates
}

async function measureCleanup(env, { table, insertBacklog }) {
  await using cleanup = new AsyncDisposableStack()
  const portal = cleanup.adopt(await startPortal({ config: createConfig(2), env }), (server) => server.stop())
  await portal.halt()
  const context = cleanup.adopt(await createServerContext(portal.env), ({ database }) => database.close())
  const { db } = context
  const userIds = await insertUsers(db)
  const load = createGateLoad(await insertSessions(context, userIds, ACTIVE_SESSION_COUNT))
  await insertBacklog(context, userIds)
  await setSessionIdleTime(db, 0)
  const countRows = async () =>
    (await db.selectFrom(table).select(db.fn.countAll().as('count')).execute())[0].count

  // The first cleanup runs ten seconds after the start, which leaves time for a warm-up and the baseline.
  const initialRowCount = await countRows()
  await portal.start()
  const baselineRate = median((await sampleRates(portal.port, load, 1 + BASELINE_SECONDS)).slice(1))
  let rowCount
  while ((rowCount = await countRows()) === initialRowCount) await sleep(500)

  const startTime = performance.now()
  const rates = await sampleRates(portal.port, load, SAMPLE_SECONDS)
  const elapsedSeconds = (performance.now() - startTime) / 1000
  return {
    'requests/s before': Math.round(baselineRate),
    'median, %': Math.round((100 * median(rates)) / baselineRate),
    'worst second, %': Math.round((100 * Math.min(...rates)) / baselineRate),
    'rows deleted/s': Math.round((rowCount - (await countRows())) / elapsedSeconds),
  }
}

const results = {}
const postgres = await startPostgres()
try {
  for (const [name, backlog] of Object.entries(BACKLOGS)) {
    results[`SQLite, ${name}`] = await measureCleanup(undefined, backlog)
    results[`PostgreSQL, ${name}`] = await measureCleanup(await postgres.createDatabase(), backlog)
  }
} finally {
  await postgres.stop()
}
console.log(
  `The gate's rate in the first ${SAMPLE_SECONDS} s of each deletion, as a percentage of its rate before.`,
)
console.table(results)
