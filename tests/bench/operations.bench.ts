// What metrics and reloads cost the gate. Needs wrk, which fails the run if any request fails.
import { setTimeout as sleep } from 'node:timers/promises'
import { createServerContext } from '../../src/server/context.ts'
import { findFreePort, getResidentMegabytes, startPortal } from '../server/support/portal.ts'
import { median } from './median.ts'
import { createConfig, createGateLoad, insertSessions, insertUsers } from './support/gate-load.ts'
import { measureRate } from './support/wrk.ts'

const SESSION_COUNT = 2000
const ROUND_COUNT = 7
const RELOAD_COUNT = 20

await using cleanup = new AsyncDisposableStack()
const startServer = async (env) =>
  cleanup.adopt(await startPortal({ config: createConfig(2), env }), (portal) => portal.stop())

const firstServer = await startServer()
const context = await createServerContext(firstServer.env)
cleanup.defer(() => context.database.close())
const load = createGateLoad(await insertSessions(context, await insertUsers(context.db), SESSION_COUNT))

const { FOYER_DATA } = firstServer.env
const servers = {
  'without metrics': await startServer({ FOYER_DATA }),
  'with METRICS_PORT': await startServer({ FOYER_DATA, METRICS_PORT: await findFreePort() }),
}
const rows = Object.entries(servers).map(([name, server]) => ({
  name,
  server,
  idleMegabytes: getResidentMegabytes(server.pid),
  rates: [],
}))
const measureGateRate = ({ port }, seconds) => measureRate({ port, seconds, ...load })

// The first round warms up the JIT compiler.
for (let round = 0; round <= ROUND_COUNT; round++)
  for (const { server, rates } of rows) rates.push(await measureGateRate(server, 2))
console.table(
  rows.map(({ name, idleMegabytes, rates }) => ({
    gate: name,
    'requests/s': Math.round(median(rates.slice(1))),
    'idle MB': idleMegabytes,
  })),
)

async function reloadRepeatedly(server) {
  for (let index = 0; index < RELOAD_COUNT; index++) {
    const [{ event }] = await Promise.all([server.reload(), sleep(200)])
    if (event !== 'reloaded') throw new Error(`A reload failed:\n${server.output}`)
  }
}
const [{ server }] = rows
const [rate] = await Promise.all([measureGateRate(server, 5), reloadRepeatedly(server)])
console.log(`${RELOAD_COUNT} reloads in 5 s: ${Math.round(rate)} requests/s, and none failed`)
