// Measures password sign-ins per second over HTTP, relative to bare Argon2id on the same cores, and the latency of
// a page request under that load.
import { once } from 'node:events'
import { connect } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { verify } from '@node-rs/argon2'
import { hashPassword } from '../../src/server/auth/password/hash.ts'
import { storePassword } from '../../src/server/auth/password/repository.ts'
import { createServerContext } from '../../src/server/context.ts'
import { insertUser } from '../../src/server/users/repository.ts'
import { ADMIN, startPortal } from '../server/support/portal.ts'

const USER_COUNT = 300
const CONCURRENCY = 16
/** The two rates are measured alternately, so that drift in the machine's speed affects both. */
const ROUND_COUNT = 5
const ROUND_SECONDS = 2
const WARM_UP_SECONDS = 5

const { password } = ADMIN
const passwordHash = await hashPassword(password)
const server = await startPortal()
const idleSockets = []

const isResponseComplete = (response) =>
  response.length - response.indexOf('\r\n\r\n') - 4 === Number(/content-length: (\d+)/i.exec(response)?.[1])

/** Uses a raw socket, because the client shares the cores, and Node's HTTP client would take 4% of them. */
async function sendRequest(path, body) {
  const socket = idleSockets.pop() ?? connect(server.port, '127.0.0.1').setEncoding('latin1')
  const json = body ? JSON.stringify(body) : ''
  const headers = `Host: localhost:${server.port}\r\nOrigin: ${server.url}\r\nContent-Length: ${json.length}`
  socket.write(`${body ? 'POST' : 'GET'} ${path} HTTP/1.1\r\n${headers}\r\n\r\n${json}`)
  let response = ''
  while (!isResponseComplete(response)) response += await once(socket, 'data')
  if (!response.startsWith('HTTP/1.1 200') || (body && !response.includes('"signed-in"')))
    throw new Error(`Unexpected response for ${path}: ${response}`)
  idleSockets.push(socket)
}

let signInCount = 0
const signIn = () =>
  sendRequest('/api/sign-in/password', { name: `user${signInCount++ % USER_COUNT}@example.com`, password })

/** Returns how many calls of `operation` complete per second. */
async function measureRate(operation, seconds = ROUND_SECONDS) {
  const startTime = performance.now()
  let completedCount = 0
  async function runWorker() {
    for (; performance.now() - startTime < seconds * 1000; completedCount++) await operation()
  }
  await Promise.all(Array.from({ length: CONCURRENCY }, runWorker))
  return (completedCount * 1000) / (performance.now() - startTime)
}

const pageLatenciesMs = []
async function measurePageLatency() {
  for (
    const endTime = performance.now() + ROUND_SECONDS * 1000;
    performance.now() < endTime;
    await sleep(100)
  ) {
    const startTime = performance.now()
    await sendRequest('/login')
    pageLatenciesMs.push(performance.now() - startTime)
  }
}

const getQuantile = (values, quantile) =>
  values.toSorted((a, b) => a - b)[Math.round(quantile * (values.length - 1))]

async function insertUsers() {
  const { db, database } = await createServerContext(server.env)
  await db.transaction().execute(async (transaction) => {
    for (let index = 0; index < USER_COUNT; index++) {
      const { id } = await insertUser(transaction, {
        name: `User ${index}`,
        email: `user${index}@example.com`,
      })
      await storePassword(transaction, id, passwordHash)
    }
  })
  await database.close()
}

try {
  await insertUsers()
  await Promise.all([sendRequest('/login'), measureRate(signIn, WARM_UP_SECONDS)])

  const [hashRates, signInRates] = [[], []]
  for (let round = 0; round < ROUND_COUNT; round++) {
    hashRates.push(await measureRate(() => verify(passwordHash, password)))
    const [signInRate] = await Promise.all([measureRate(signIn), measurePageLatency()])
    signInRates.push(signInRate)
  }
  const ratios = signInRates.map((signInRate, round) => signInRate / hashRates[round])
  const formatRatio = (quantile) => `${Math.round(100 * getQuantile(ratios, quantile))}%`
  console.table({
    'Argon2id alone, per second': getQuantile(hashRates, 0.5).toFixed(0),
    'Sign-ins per second': getQuantile(signInRates, 0.5).toFixed(0),
    'Ratio: median (min to max)': `${formatRatio(0.5)} (${formatRatio(0)} to ${formatRatio(1)})`,
    '/login under load, median ms': getQuantile(pageLatenciesMs, 0.5).toFixed(1),
    '/login under load, max ms': getQuantile(pageLatenciesMs, 1).toFixed(1),
  })
} finally {
  for (const socket of idleSockets) socket.destroy()
  await server.stop()
}
