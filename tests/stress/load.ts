// Mixed load on a portal of its own: `node tests/stress/load.ts [MINUTES] [--postgres]`.
// It fails on any unexpected response, and on memory growth.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { signInAsAdmin, createHttpClient } from '../server/support/client.ts'
import { ADMIN, getResidentMegabytes, startPortal } from '../server/support/portal.ts'
import { startPostgres } from '../server/support/postgres.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { postgres: { type: 'boolean' } },
})
const minutes = Number(positionals[0] ?? 10)
assert(minutes >= 1 && minutes <= 600, 'MINUTES must be from 1 to 600')

/** The first half is warm-up. This is the allowed ratio of the last quarter's memory to the third's. */
const MAX_MEMORY_GROWTH = 1.05
/** By default Node defers garbage collection for minutes, which would look like growth and hide a real leak. */
const NODE_OPTIONS = '--expose-gc --import=data:text/javascript,setInterval(gc,5000).unref()'
const WIKI_URL = 'http://localhost:1/'
const CONFIG = `trustedProxies: [127.0.0.1]\napps: [{ name: Wiki, url: "${WIKI_URL}" }]`

const requestCounts = {}

async function expectStatus(name, status, request) {
  const response = await request
  const text = await response.text()
  assert.equal(response.status, status, `${name} returned ${response.status}: ${text}`)
  requestCounts[name] = (requestCounts[name] ?? 0) + 1
  return text
}

/** Returns `[clientCount, roundsPerSecond, runRound]` entries. The load is closed-loop, so it builds no backlog. */
async function createWorkloads(portal) {
  const admin = await signInAsAdmin(portal)
  const visitor = createHttpClient(portal)
  const [, script] = /<script type="module"[^>]* src="([^"]+)"/.exec(
    await (await visitor.get('login')).text(),
  )
  const requestGate = (client) => client.get('gate/auth-request', { 'x-original-url': WIKI_URL })
  let requestIndex = 0

  async function browseAnonymously() {
    await expectStatus('page', 200, visitor.get('login'))
    await expectStatus('script', 200, visitor.get(script))
    await expectStatus('unknown page', 404, visitor.get(`nowhere-${requestIndex++}`))
    await expectStatus('gate, no session', 401, requestGate(visitor))
    await expectStatus('session', 200, admin.get('api/session'))
    await expectStatus('readyz', 200, visitor.get('readyz'))
  }

  async function signInAndOut() {
    const index = requestIndex++
    const client = createHttpClient(portal, {
      headers: { 'x-forwarded-for': `10.${(index >> 16) & 255}.${(index >> 8) & 255}.${index & 255}` },
    })
    await expectStatus('wrong password', 401, client.signIn(`nobody-${index}@example.com`, 'a guess'))
    await expectStatus('sign-in', 200, client.signIn(ADMIN.email, ADMIN.password))
    await expectStatus('sign-out', 204, client.post('api/sign-out'))
    await expectStatus('malformed body', 400, client.post('api/sign-in/password', '{'))
  }

  async function performAdminTasks() {
    const guest = { name: 'Guest', email: `guest-${requestIndex++}@example.com`, language: 'en' }
    await expectStatus('invite', 200, admin.post('api/admin/users', guest))
    await expectStatus('user search', 200, admin.get('api/admin/users?search=guest'))
    await expectStatus('audit log', 200, admin.get('api/admin/audit'))
  }

  return [
    [8, 50, () => expectStatus('gate', 200, requestGate(admin))],
    [4, 10, browseAnonymously],
    [2, 2, signInAndOut],
    [1, 4, performAdminTasks],
  ]
}

let endTime = Date.now() + minutes * 60_000

async function repeatAtRate(rate, runRound) {
  while (Date.now() < endTime) await Promise.all([runRound(), sleep(1000 / rate)])
}

const postgres = values.postgres && (await startPostgres())
const portal = await startPortal({
  config: CONFIG,
  env: { NODE_OPTIONS, FOYER_LOG: 'warn', ...(await postgres?.createDatabase()) },
})
const memorySamples = []
try {
  const workloads = [
    ...(await createWorkloads(portal)),
    [1, 1, () => memorySamples.push(getResidentMegabytes(portal.pid))],
  ]
  await Promise.all(
    workloads.flatMap(([clientCount, rate, runRound]) =>
      Array.from({ length: clientCount }, () => repeatAtRate(rate, runRound)),
    ),
  )
} finally {
  endTime = 0
  await portal.stop()
  await postgres?.stop()
  console.log(portal.output)
}

const quarterLength = Math.floor(memorySamples.length / 4)
const quarters = [0, 1, 2, 3].map(
  (index) =>
    memorySamples.slice(index * quarterLength, (index + 1) * quarterLength).sort((a, b) => a - b)[
      quarterLength >> 1
    ],
)
console.table(requestCounts)
console.log(`Median memory in each quarter of the run: ${quarters.join(', ')} MB`)
assert(quarters[3] <= quarters[2] * MAX_MEMORY_GROWTH, 'Memory keeps growing')
