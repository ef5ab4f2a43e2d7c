import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { getRateLimitNetwork } from '../../../src/server/http/client-ip.ts'
import { getOutcome, createTestPortal } from '../support/harness.ts'

const HTTPS_CONFIG = 'url: https://login.example.com\ntrustedProxies: [127.0.0.1]'

test.each([
  ['', 'http://localhost:3000', 'http://localhost:3000', 'signed-in'],
  ['', 'http://127.0.0.1:3000', 'http://127.0.0.1:3000', 'signed-in'],
  ['', 'http://[::1]:8080', 'http://[::1]:8080', 'signed-in'],
  ['', 'http://intranet:3000', 'http://intranet:3000', 'wrong-origin'],
  ['', 'http://localhost.elsewhere.test', 'http://localhost.elsewhere.test', 'wrong-origin'],
  ['', 'http://localhost:3000', 'http://localhost:4000', 'wrong-origin'],
  ['', 'http://localhost:3000', 'null', 'wrong-origin'],
  ['', 'http://localhost:3000', undefined, 'wrong-origin'],
  ['', 'http://intranet:3000', undefined, 'wrong-origin'],
  [HTTPS_CONFIG, 'http://10.0.0.5:3000', 'https://login.example.com', 'signed-in'],
  [HTTPS_CONFIG, 'https://login.example.com', 'https://wiki.example.com', 'wrong-origin'],
  [HTTPS_CONFIG, 'https://login.example.com', 'http://login.example.com', 'wrong-origin'],
  [HTTPS_CONFIG, 'http://localhost:3000', 'http://localhost:3000', 'wrong-origin'],
])('with %j, a sign-in at %s from %s is %s', async (config, url, origin, outcome) => {
  const portal = await createTestPortal({ config })
  await portal.addUser()
  expect(await getOutcome(portal.browser({ url, headers: { origin } }).signIn())).toBe(outcome)
})

test('every write but the back-channel logout checks its origin', async () => {
  const portal = await createTestPortal()
  const browser = portal.browser({ headers: { origin: 'https://elsewhere.test' } })
  const writes = portal.app.routes.filter(
    ({ method, path }) => !['GET', 'ALL'].includes(method) && !path.endsWith('/backchannel-logout'),
  )
  expect(writes.length).toBeGreaterThanOrEqual(3)
  for (const { method, path } of writes)
    expect(await getOutcome(browser.send(method, path, {})), path).toBe('wrong-origin')
})

test.each([
  ['[]', '192.0.2.1', '10.9.9.9', '192.0.2.1'],
  ['[10.0.0.0/8]', '192.0.2.1', '10.9.9.9', '192.0.2.1'],
  ['[10.0.0.0/8]', '10.0.0.1', '203.0.113.9, 198.51.100.7, 10.0.0.2', '198.51.100.7'],
  ['[127.0.0.1]', '::ffff:127.0.0.1', '198.51.100.7:5123', '198.51.100.7'],
  ['["::1"]', '::1', '[2001:db8::7]:443', '2001:db8::7'],
  ['[127.0.0.1]', '127.0.0.1', '198.51.100.7, nonsense', '127.0.0.1'],
  ['["::ffff:10.0.0.0/104"]', '10.0.0.1', '::ffff:198.51.100.7', '198.51.100.7'],
  ['["fd00::/8"]', '10.0.0.1', '198.51.100.7', '10.0.0.1'],
  ['[127.0.0.1]', '::ffff:127.0.0.1', undefined, '127.0.0.1'],
])(
  'trusting %s, a request from %s forwarded for %s is from %s',
  async (proxies, peerIp, forwardedFor, clientIp) => {
    const portal = await createTestPortal({ config: `trustedProxies: ${proxies}` })
    await portal.addUser()
    await portal.browser({ address: peerIp, headers: { 'x-forwarded-for': forwardedFor } }).signIn()
    const { ipAddress } = await portal.db.selectFrom('session').select('ipAddress').executeTakeFirst()
    expect(getRateLimitNetwork(ipAddress)).toBe(getRateLimitNetwork(clientIp))
  },
)

test('an IPv6 address is rate-limited as its /64 prefix, in any notation', async () => {
  const hextets = fc.array(fc.constantFrom('0', '0', '1', 'db8', 'ffff'), { minLength: 4, maxLength: 4 })
  await fc.assert(
    fc.property(hextets, hextets, (network, host) => {
      const compressed = new URL(`http://[${[...network, ...host].join(':')}]`).hostname.slice(1, -1)
      expect(getRateLimitNetwork(compressed)).toBe(network.join(':'))
    }),
    { seed: 1 },
  )
})

test('an unexpected error is logged, and its details are not sent to the client', async () => {
  const portal = await createTestPortal()
  const log = vi.spyOn(console, 'error').mockImplementation(() => {})
  onTestFinished(() => log.mockRestore())
  await portal.db.schema.dropTable('throttle').execute()
  const response = await portal.browser().signIn()
  expect([response.status, await response.json()]).toEqual([500, { kind: 'failure', code: 'server-error' }])
  expect(log).toHaveBeenCalledWith(expect.stringContaining('throttle'))
})
