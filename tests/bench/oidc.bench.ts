// The OIDC provider's requests per second, on SQLite and PostgreSQL. Needs wrk and PostgreSQL.
import { once } from 'node:events'
import { request } from 'node:http'
import { text } from 'node:stream/consumers'
import { createServerContext } from '../../src/server/context.ts'
import { getResidentMegabytes, startPortal } from '../server/support/portal.ts'
import { startPostgres } from '../server/support/postgres.ts'
import { createArray, insertSessions, insertUsers } from './support/gate-load.ts'
import { CONNECTION_COUNT, measureRate } from './support/wrk.ts'

const SESSION_COUNT = 20_000
const SIGN_IN_COUNT = 1000
const CLIENT = { client_id: 'wiki', redirect_uri: 'https://wiki.example.org/callback' }
const CLIENT_SECRET = 'secret-of-the-benchmark-client'
const CONFIG = JSON.stringify({
  url: 'https://login.example.com',
  trustedProxies: ['127.0.0.1'],
  apps: [
    {
      name: 'Wiki',
      url: 'https://wiki.example.org',
      groups: ['staff'],
      oidc: { clientId: CLIENT.client_id, redirectUris: [CLIENT.redirect_uri] },
    },
  ],
})

/** Uses `node:http`, because `fetch` would take much of the CPU from the server. */
async function sendRequest(port, options, body) {
  const [response] = await once(request({ host: '127.0.0.1', port, ...options }).end(body), 'response')
  const responseBody = await text(response)
  if (response.statusCode >= 400)
    throw new Error(`${options.path}: HTTP ${response.statusCode} ${responseBody}`)
  return { location: response.headers.location, body: responseBody }
}

async function requestCode(port, cookie) {
  const query = new URLSearchParams({
    ...CLIENT,
    response_type: 'code',
    scope: 'openid profile email groups',
  })
  const { location } = await sendRequest(port, { path: `/oidc/authorize?${query}`, headers: { cookie } })
  return new URL(location).searchParams.get('code')
}

async function requestTokens(port, fields) {
  const headers = { 'content-type': 'application/x-www-form-urlencoded' }
  const form = new URLSearchParams({ ...CLIENT, client_secret: CLIENT_SECRET, ...fields })
  return JSON.parse(
    (await sendRequest(port, { method: 'POST', path: '/oidc/token', headers }, `${form}`)).body,
  )
}

/** Calls `send` once for each of `inputs`, since codes and refresh tokens work once. Returns the results and the rate. */
async function measureOnce(inputs, send) {
  const queue = inputs.values()
  const results = []
  const startTime = performance.now()
  await Promise.all(
    createArray(CONNECTION_COUNT, async () => {
      for (const input of queue) results.push(await send(input))
    }),
  )
  return { results, rate: Math.round(results.length / ((performance.now() - startTime) / 1000)) }
}

async function measureProvider(database, databaseEnv) {
  await using cleanup = new AsyncDisposableStack()
  const server = await startPortal({
    config: CONFIG,
    env: { ...databaseEnv, FOYER_APP_WIKI_SECRET: CLIENT_SECRET },
  })
  cleanup.defer(server.stop)
  const context = await createServerContext(server.env)
  cleanup.defer(() => context.database.close())
  const cookies = await insertSessions(context, await insertUsers(context.db), SESSION_COUNT)
  const { port, pid } = server
  const idleMegabytes = getResidentMegabytes(pid)
  await sendRequest(port, { path: '/oidc/jwks' })

  const codes = await measureOnce(cookies.slice(0, SIGN_IN_COUNT), (cookie) => requestCode(port, cookie))
  const exchanges = await measureOnce(codes.results, (code) =>
    requestTokens(port, { grant_type: 'authorization_code', code }),
  )
  const refreshes = await measureOnce(exchanges.results, ({ refresh_token }) =>
    requestTokens(port, { grant_type: 'refresh_token', refresh_token }),
  )
  const headerSets = refreshes.results.map(({ access_token }) => ({
    Authorization: `Bearer ${access_token}`,
  }))
  return {
    database,
    'authorize/s': codes.rate,
    'token (code)/s': exchanges.rate,
    'token (refresh)/s': refreshes.rate,
    'userinfo/s': Math.round(await measureRate({ port, path: '/oidc/userinfo', headerSets, seconds: 3 })),
    'MB idle': idleMegabytes,
    'MB after load': getResidentMegabytes(pid),
  }
}

const rows = [await measureProvider('SQLite')]
const postgres = await startPostgres()
try {
  rows.push(await measureProvider('PostgreSQL', await postgres.createDatabase()))
} finally {
  await postgres.stop()
}
console.log(`${SESSION_COUNT} sessions stored, ${SIGN_IN_COUNT} signing in; ${CONNECTION_COUNT} connections`)
console.table(rows)
