import { expect, onTestFinished } from 'vitest'
import { createAuthenticator } from '../server/support/authenticator.ts'
import { signInAsAdmin, createHttpClient, getOutcome } from '../server/support/client.ts'
import { startEchoApp } from '../server/support/echo-app.ts'
import { ADMIN, findFreePort } from '../server/support/portal.ts'
import { requestThroughProxy, DOMAIN, startProxy } from './support/proxies.ts'
import { waitUntil, test } from './support/fixtures.ts'

async function startTwoInstances({ start, postgres }, config = `url: https://login.${DOMAIN}`) {
  const options = { config: `${config}\ntrustedProxies: [127.0.0.1]`, env: await postgres.createDatabase() }
  return Promise.all([start(options), start(options)])
}

const readJson = async (response) => (await response).json()

test('behind nginx and under load, killing one instance signs nobody out and fails no request', async ({
  start,
  postgres,
}) => {
  const port = await findFreePort()
  const [first, second] = await startTwoInstances(
    { start, postgres },
    `url: https://login.${DOMAIN}:${port}
cookieDomain: ${DOMAIN}
apps: [{ name: Wiki, url: "https://wiki.${DOMAIN}:${port}" }]`,
  )
  const wiki = await startEchoApp('wiki')
  onTestFinished(wiki.stop)
  // The sample's upstream, with a second `server` line.
  const nginx = await startProxy('nginx', port, {
    3000: `${first.port}; server 127.0.0.1:${second.port}`,
    8081: wiki.port,
    8082: wiki.port,
  })
  onTestFinished(nginx.stop)

  const outcomes = []
  let maxRequestCount = 20_000
  async function runClient(client) {
    const sendRequest = (host, path) =>
      requestThroughProxy(port, `${host}.${DOMAIN}`, path, { cookie: client.cookieHeader() })
    while (outcomes.length < maxRequestCount)
      for (const { statusCode, text } of [
        await sendRequest('wiki', '/page'),
        await sendRequest('login', '/api/session'),
      ])
        outcomes.push(
          statusCode === 200 && text.includes(ADMIN.email) ? 'signed in' : `${statusCode} ${text}`,
        )
  }
  const clients = await Promise.all(
    [first, second, first, second, first, second, first, second].map(signInAsAdmin),
  )
  const load = Promise.all(clients.map(runClient))
  const waitForRequests = () => waitUntil(() => outcomes.length).toBeGreaterThan(outcomes.length + 150)

  await waitForRequests()
  await first.halt('SIGKILL')
  await waitForRequests()
  maxRequestCount = 0
  await load
  expect(new Set(outcomes)).toEqual(new Set(['signed in']))

  // Proves that nginx also balances to the first instance.
  await first.start()
  await second.halt('SIGKILL')
  const cookie = clients[1].cookieHeader()
  await waitUntil(
    async () => (await requestThroughProxy(port, `wiki.${DOMAIN}`, '/', { cookie })).statusCode,
  ).toBe(200)
})

test('a session and its revocation apply to the other instance at once', async ({ start, postgres }) => {
  const [first, second] = await startTwoInstances({ start, postgres })
  const admin = await signInAsAdmin(first)
  const clientOfSecond = createHttpClient(second, { headers: { cookie: admin.cookieHeader() } })
  expect(await clientOfSecond.user()).toMatchObject({ email: ADMIN.email })
  await admin.post('api/sign-out')
  expect(await clientOfSecond.user()).toBeNull()
})

test('the instances share one rate limit', async ({ start, postgres }) => {
  const instances = await startTwoInstances({ start, postgres })
  const outcomes = []
  for (let guess = 0; guess < 12; guess++)
    outcomes.push(await getOutcome(createHttpClient(instances[guess % 2]).signIn(ADMIN.email, 'a guess')))
  expect(outcomes).toEqual([...Array(10).fill('wrong-credentials'), 'throttled', 'throttled'])
})

test('a code that is sent to both instances concurrently signs in once', async ({ start, postgres }) => {
  const instances = await startTwoInstances({ start, postgres })
  const admin = await signInAsAdmin(instances[0])
  const authenticator = createAuthenticator(
    (await readJson(admin.post('api/account/second-factor/start'))).uri,
  )
  const { recoveryCodes } = await readJson(
    admin.post('api/account/second-factor/confirm', { code: await authenticator.next() }),
  )

  for (const code of [await authenticator.next(), recoveryCodes[0]]) {
    const clients = instances.map((instance) => createHttpClient(instance))
    for (const client of clients) await client.signIn(ADMIN.email, ADMIN.password)
    const outcomes = await Promise.all(
      clients.map((client) => getOutcome(client.post('api/sign-in/code', { code }))),
    )
    expect(outcomes.sort()).toEqual(['signed-in', 'wrong-code'])
  }
})

test('a backdrop that is published on one instance shows on the other', async ({ start, postgres }) => {
  const [first, second] = await startTwoInstances({ start, postgres })
  const getPage = async () => (await createHttpClient(second).get('login')).text()
  expect(await getPage()).not.toContain('"ripple"')
  const admin = await signInAsAdmin(first)
  await admin.post('api/admin/look', { landing: { effect: 'wave' }, login: { effect: 'ripple' } })
  await waitUntil(getPage).toContain('"ripple"')
  await admin.post('api/admin/look/withdraw')
  await waitUntil(getPage).not.toContain('"ripple"')
})
