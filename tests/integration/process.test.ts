import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { request } from 'node:http'
import { connect } from 'node:net'
import { expect } from 'vitest'
import { signInAsAdmin } from '../server/support/client.ts'
import { ADMIN } from '../server/support/portal.ts'
import { waitUntil, getStatus, test } from './support/fixtures.ts'

/** Sends the headers of a sign-in request, and returns it once the server waits for its body. */
async function startSignInRequest({ url, port }) {
  const headers = { origin: url, expect: '100-continue' }
  const pendingRequest = request({ port, path: '/api/sign-in/password', method: 'POST', headers })
  await once(pendingRequest, 'continue')
  return pendingRequest
}

test.for(['SQLite', 'PostgreSQL'])(
  'on %s, a shutdown completes the in-flight request and accepts no other',
  async (databaseType, { start, postgres }) => {
    const portal = await start({ env: databaseType === 'PostgreSQL' && (await postgres.createDatabase()) })
    const signIn = await startSignInRequest(portal)
    const exitCode = portal.halt('SIGTERM')
    await waitUntil(() => portal.output).toContain('"stopping"')
    await expect(getStatus(portal, '/healthz')).rejects.toThrow()

    signIn.end(JSON.stringify({ name: ADMIN.email, password: ADMIN.password, remember: true }))
    const [response] = await once(signIn, 'response')
    expect(response.resume().statusCode).toBe(200)
    expect(await exitCode).toBe(0)
    expect(portal.output).not.toContain('stop-cut-short')
  },
)

test('a shutdown checkpoints the write-ahead log into the database file', async ({ start }) => {
  const portal = await start()
  await signInAsAdmin(portal)
  await portal.halt('SIGINT')
  expect(readdirSync(portal.env.FOYER_DATA)).toEqual(['foyer.db', 'secret'])
})

test.concurrent('a request that never ends does not prevent a shutdown', async ({ start, expect }) => {
  const portal = await start()
  const signIn = await startSignInRequest(portal)
  signIn.on('error', () => {})
  expect(await portal.halt()).toBe(0)
  expect(portal.output).toContain('stop-cut-short')
})

test.concurrent.for([
  ['headers', 'GET /login HTTP/1.1\r\nHost: localhost\r\n'],
  [
    'body',
    'POST /api/sign-in/password HTTP/1.1\r\nHost: localhost\r\nOrigin: http://localhost\r\nContent-Length: 9\r\n\r\n{',
  ],
])('a client that stalls in its %s gets status 408', async ([, partialRequest], { start, expect }) => {
  const socket = connect((await start()).port, '127.0.0.1')
  socket.write(partialRequest)
  expect(`${await socket.toArray()}`).toMatch(/^HTTP\/1.1 408/)
})

test('headers and bodies are rejected above their size limits, and accepted below', async ({ start }) => {
  const portal = await start()
  const sendCookieOfSize = (size) =>
    getStatus(portal, '/api/session', { headers: { cookie: 'x'.repeat(size) } })
  expect([await sendCookieOfSize(60_000), await sendCookieOfSize(70_000)]).toEqual([200, 431])

  const postBody = (body) =>
    getStatus(portal, '/api/sign-in/password', {
      method: 'POST',
      headers: { origin: portal.url },
      body,
      duplex: 'half',
    })
  const largeBody = new Blob(['x'.repeat(1_100_000)])
  expect([
    await postBody(largeBody.slice(100_000)),
    await postBody(largeBody),
    await postBody(largeBody.stream()),
  ]).toEqual([400, 413, 413])
})

test('apart from the startup message, all output is JSON and contains no secret', async ({ start }) => {
  const portal = await start()
  const admin = await signInAsAdmin(portal)
  const [, token] = /session_token=([\w-]+)/.exec(admin.cookieHeader())
  await admin.signIn(ADMIN.password, ADMIN.password)
  await admin.post('api/sign-out')
  await portal.halt()

  const lines = portal.output
    .trim()
    .split('\n')
    .filter((line) => !line.startsWith('Foyer is at '))
  expect(lines.map((line) => JSON.parse(line).event).filter((event) => event !== 'audit')).toEqual([
    'request',
    'request',
    'request',
    'stopping',
  ])
  for (const secret of [token, ADMIN.password]) expect(portal.output).not.toContain(secret)
})

test('an https url without trustedProxies stops the start', async ({ start }) => {
  await expect(start({ config: 'url: https://login.example.com' })).rejects.toThrow(
    '`trustedProxies` is required',
  )
})

test("the built server knows the app's routes", async ({ start }) => {
  const portal = await start()
  const statuses = await Promise.all(['/login', '/admin', '/nowhere'].map((path) => getStatus(portal, path)))
  expect(statuses).toEqual([200, 200, 404])
})
