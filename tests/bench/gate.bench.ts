// The gate's requests per second, compared with /healthz and oauth2-proxy. Needs wrk, oauth2-proxy and PostgreSQL.
import { createServerContext } from '../../src/server/context.ts'
import { getResidentMegabytes, startPortal } from '../server/support/portal.ts'
import { startPostgres } from '../server/support/postgres.ts'
import { median } from './median.ts'
import {
  createConfig,
  createGateLoad,
  insertSessions,
  insertUsers,
  setSessionIdleTime,
} from './support/gate-load.ts'
import { startOauth2Proxy } from './support/oauth2-proxy.ts'
import { CONNECTION_COUNT, measureRate } from './support/wrk.ts'

const SESSION_COUNT = 100_000
const ACTIVE_SESSION_COUNT = 20_000
const ROUND_COUNT = 5
const ROUND_SECONDS = 2
/** Long enough for every active session to be requested once, which caches it. */
const WARM_UP_SECONDS = 5

await using cleanup = new AsyncDisposableStack()
const stopAtExit = async (starting) => cleanup.adopt(await starting, (service) => service.stop())

async function startFilledPortal(env) {
  const server = await stopAtExit(startPortal({ config: createConfig(2), env }))
  const context = await createServerContext(server.env)
  cleanup.defer(() => context.database.close())
  const cookies = await insertSessions(context, await insertUsers(context.db), SESSION_COUNT)
  return {
    server,
    cookies,
    activeCookies: cookies.slice(0, ACTIVE_SESSION_COUNT),
    markActive: () => setSessionIdleTime(context.db, 0),
    markIdle: () => setSessionIdleTime(context.db, 3_600_000),
  }
}

const sqlite = await startFilledPortal()
const postgres = await startFilledPortal(await (await stopAtExit(startPostgres())).createDatabase())
const serverWith500Apps = await stopAtExit(
  startPortal({ config: createConfig(500), env: { FOYER_DATA: sqlite.server.env.FOYER_DATA } }),
)
const oauth2Proxy = await stopAtExit(startOauth2Proxy())
const oauth2ProxyHeaders = []
while (oauth2ProxyHeaders.length < 500) oauth2ProxyHeaders.push({ Cookie: await oauth2Proxy.signIn() })

const cases = [
  ['/healthz', sqlite.server, { path: '/healthz' }],
  ['oauth2-proxy', oauth2Proxy, { path: '/oauth2/auth', headerSets: oauth2ProxyHeaders }],
  ['forward-auth', sqlite.server, createGateLoad(sqlite.activeCookies), sqlite.markActive],
  ['auth-request', sqlite.server, createGateLoad(sqlite.activeCookies, { endpoint: 'auth-request' })],
  ['500 apps', serverWith500Apps, createGateLoad(sqlite.activeCookies, { appCount: 500 })],
  ['PostgreSQL', postgres.server, createGateLoad(postgres.activeCookies), postgres.markActive],
  ['uncached, with a write', sqlite.server, createGateLoad(sqlite.cookies), sqlite.markIdle],
].map(([name, server, load, prepare]) => ({ name, server, load, prepare, rates: [], megabytes: [] }))

async function measureRound({ server, load, rates, megabytes }) {
  rates.push(await measureRate({ port: server.port, ...load, seconds: ROUND_SECONDS }))
  megabytes.push(getResidentMegabytes(server.pid))
}

for (const { server, megabytes } of cases) megabytes.push(getResidentMegabytes(server.pid))
// The last case empties the gate's cache, so it runs after the others.
const steadyCases = cases.slice(0, -1)
for (const { server, load, prepare } of steadyCases) {
  await prepare?.()
  await measureRate({ port: server.port, ...load, seconds: WARM_UP_SECONDS })
}
// The cases are interleaved, so that a slow period of the machine affects all of them.
for (let round = 0; round < ROUND_COUNT; round++)
  for (const steadyCase of steadyCases) await measureRound(steadyCase)
for (let round = 0; round < ROUND_COUNT; round++) {
  await cases.at(-1).prepare()
  await measureRound(cases.at(-1))
}

const [healthzRate, oauth2ProxyRate] = cases.map(({ rates }) => median(rates))
console.log(
  `${SESSION_COUNT} sessions stored, ${ACTIVE_SESSION_COUNT} in use; wrk with ${CONNECTION_COUNT} connections; median of ${ROUND_COUNT} × ${ROUND_SECONDS} s`,
)
console.table(
  cases.map(({ name, rates, megabytes }) => ({
    case: name,
    'requests/s': Math.round(median(rates)),
    '% of /healthz': Math.round((100 * median(rates)) / healthzRate),
    '× oauth2-proxy': Number((median(rates) / oauth2ProxyRate).toFixed(2)),
    'MB idle': megabytes[0],
    'MB under load': Math.max(...megabytes),
  })),
)
