// Two OpenLDAP servers, with the same entries, behind one `directory.url` list.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { getOutcome } from '../server/support/client.ts'
import { createAppConfig, startDirectoryPortal } from './support/directory-portal.ts'
import { startRequestLoad } from './support/request-load.ts'
import { JOHN, LI, startSlapd } from './support/slapd.ts'

const LOCKOUT_POLICY = { pwdLockout: 'TRUE', pwdMaxFailure: '5', pwdFailureCountInterval: '600' }

/** Starts a TCP proxy to `targetUrl`. After `dropResponse(index)`, it closes the connection instead of that response. */
async function startFaultProxy(targetUrl) {
  let remainingCount = Infinity
  const server = createServer((client) => {
    const upstream = connect(new URL(targetUrl).port, '127.0.0.1')
    for (const [socket, peer] of [
      [client, upstream],
      [upstream, client],
    ])
      socket.on('error', () => {}).on('close', () => peer.destroy())
    client.pipe(upstream)
    upstream.on('data', (chunk) => (remainingCount-- > 0 ? client.write(chunk) : client.destroy()))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  return {
    url: `ldaps://127.0.0.1:${server.address().port}`,
    dropResponse: (index) => (remainingCount = index),
    hasDroppedResponse: () => remainingCount < 0,
  }
}

async function startReplicatedPortal(keys) {
  const primary = await startSlapd(LOCKOUT_POLICY)
  onTestFinished(primary.stop)
  const replica = await primary.startCopy()
  onTestFinished(replica.kill)
  const url = [primary.ldapsUrl, replica.url]
  return {
    primary,
    replica,
    portal: await startDirectoryPortal(primary, { url, ...keys }, createAppConfig(['staff'])),
  }
}

test.each([
  ['is killed', 'kill', {}],
  ['stops responding', 'suspend', { timeoutSeconds: 4 }],
])('under load, no request fails when the first server %s', async (_fault, method, keys) => {
  const { primary, portal } = await startReplicatedPortal(keys)
  const john = await portal.signIn(JOHN)
  const load = startRequestLoad([
    ...[JOHN, JOHN, LI, LI].map((user) => () => portal.signIn(user)),
    async () => expect(await portal.getGateStatus(john)).toBe(200),
  ])
  await load.waitForRequests(5)
  await primary[method]()
  await load.waitForRequests(10)
  expect(await load.stop()).toEqual([])
  expect(portal.output.match(/"directory-failover"/g)).toHaveLength(1)
})

test('foyer check names the failed server, and the loss of both is an outage', async () => {
  const { primary, replica, portal } = await startReplicatedPortal()
  await primary.kill()
  const { code, output } = await portal.runCheck()
  expect(code).toBe(1)
  expect(output).toContain(`FAIL  Directory ${primary.ldapsUrl}`)
  expect(output).toContain(`ok    Directory ${replica.url}`)

  await replica.kill()
  expect(await portal.attemptSignIn(JOHN.username, JOHN.password)).toBe('directory-unavailable')
  await primary.start()
  await portal.signIn(JOHN)
})

test('wherever a connection breaks, a wrong password counts once and a correct one signs in', async () => {
  const slapd = await startSlapd(LOCKOUT_POLICY)
  onTestFinished(slapd.stop)
  // Both URLs lead to one server, as if replication were instant.
  const proxy = await startFaultProxy(slapd.ldapsUrl)
  const portal = await startDirectoryPortal(slapd, { url: [proxy.url, slapd.ldapsUrl], recheckMinutes: 1440 })

  /** Signs in while the response number `responseIndex` is lost. Returns false if the exchange has fewer. */
  async function attemptWithFault(responseIndex, user, password, expectedOutcome) {
    // A reload forgets that the first server has failed.
    await portal.reload()
    proxy.dropResponse(responseIndex)
    const client = portal.createClient()
    expect(await getOutcome(client.signIn(user.username, password))).toBe(expectedOutcome)
    // With a session, the recheck after the next reload would receive the fault.
    await client.post('api/sign-out')
    return proxy.hasDroppedResponse()
  }

  let responseIndex = 0
  for (let hasFault = true; hasFault; responseIndex++) {
    const user = await slapd.addUser()
    await attemptWithFault(responseIndex, user, randomUUID(), 'wrong-credentials')
    expect([await slapd.readAttribute(user.dn, 'pwdFailureTime')].flat()).toHaveLength(1)
    hasFault = await attemptWithFault(responseIndex, user, user.password, 'signed-in')
  }
  expect(responseIndex).toBeGreaterThan(6)
})
