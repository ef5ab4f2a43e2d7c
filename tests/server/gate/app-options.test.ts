import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createTestPortal } from '../support/harness.ts'
import { getGateStatus, requestGate, signInAs } from './support.ts'

const GIT = 'https://git.example.com'
const WIKI = 'https://wiki.example.com'
const config = `
url: https://login.example.com
cookieDomain: example.com
trustedProxies: [127.0.0.1]
apps:
  - { name: Git, url: "${GIT}", publicPaths: [/api/hooks, /manifest.json, /文档/], headerEncoding: utf-8 }
  - { name: Hook admin, url: "${GIT}/api/hooks/admin", corsPreflight: false }
  - { name: Wiki, url: "${WIKI}" }`

const getIdentity = ({ headers }) =>
  Object.fromEntries([...headers].filter(([name, value]) => name.startsWith('remote-') && value))

test('a public path passes with no identity, and with the app’s own credentials', async () => {
  const portal = await createTestPortal({ config })
  const cookie = `${(await signInAs(portal, await portal.addUser())).cookieHeader()}; a=b`
  for (const path of ['/api/hooks', '/api/hooks/1?x=/../', '/manifest.json', encodeURI('/文档/a')]) {
    const response = await requestGate(portal, GIT + path, { cookie, authorization: 'Bearer own' })
    expect([response.status, getIdentity(response)]).toEqual([200, {}])
    expect(Object.fromEntries(response.headers)).toMatchObject({ cookie: 'a=b', authorization: 'Bearer own' })
  }
})

test('no other spelling of a path is public', async () => {
  const portal = await createTestPortal({ config })
  for (const path of [
    '/api/hooks-old',
    '/API/hooks',
    '/api/%68ooks',
    '/?/api/hooks',
    '/api/hooks/../users',
    '/api/hooks/%2e%2e/users',
    '/api/hooks/..;/users',
    '/api/hooks/%252e%252e%252fusers',
    '/api/hooks/admin',
    '/api/hooks/ADMIN',
    '/api/hooks//admin',
  ])
    expect(await getGateStatus(portal, GIT + path), path).not.toBe(200)

  const fragment = fc.constantFrom('/', '\\', '.', '..', '%2e', '%2f', '%5c', ';', '#', 'a', 'admin')
  await fc.assert(
    fc.asyncProperty(fc.array(fragment, { maxLength: 6 }), async (fragments) => {
      const path = `/api/hooks/${fragments.join('')}`
      if ((await getGateStatus(portal, GIT + path)) !== 200) return
      for (const variant of [path, decodeURIComponent(path), path.replace(/;[^/]*/g, '')])
        expect(new URL(GIT + variant).pathname).toMatch(/^\/api\/hooks\/(?!admin(\/|$))/)
    }),
    { seed: 1, numRuns: 1000 },
  )
})

test('only a CORS preflight from another listed app passes, with no identity', async () => {
  const portal = await createTestPortal({ config })
  const preflight = { method: 'OPTIONS', origin: WIKI, 'access-control-request-method': 'PUT' }
  const response = await requestGate(portal, GIT, preflight)
  expect([response.status, getIdentity(response)]).toEqual([200, {}])
  for (const overrides of [
    { method: 'GET', 'x-original-method': 'OPTIONS' },
    { origin: 'https://other.example.com' },
    { origin: GIT },
    { 'access-control-request-method': undefined },
  ])
    expect(await getGateStatus(portal, GIT, { ...preflight, ...overrides })).toBe(401)
  expect(await getGateStatus(portal, `${GIT}/api/hooks/admin`, preflight)).toBe(401)
})

test.each(['张三', 'Müller, Jürgen (IT)'])('headerEncoding decides how %s is sent', async (name) => {
  const portal = await createTestPortal({ config })
  const user = await portal.addUser({ name, groups: ['财务', 'Doe, John'] })
  const cookie = (await signInAs(portal, user)).cookieHeader()
  const identity = getIdentity(await requestGate(portal, GIT, { cookie }))
  const decodeBytes = (header) => Buffer.from(identity[header], 'latin1').toString()
  expect([decodeBytes('remote-name'), decodeBytes('remote-groups')]).toEqual([name, '财务,Doe%2C John'])
  const encodedName = getIdentity(await requestGate(portal, WIKI, { cookie }))['remote-name']
  expect([decodeURIComponent(encodedName), /^[ -~]+$/.test(encodedName)]).toEqual([name, true])
})

test('an nginx config that would forward a client’s Remote-Id is denied', async () => {
  const portal = await createTestPortal({ config })
  const client = await signInAs(portal, await portal.addUser())
  expect((await client.get('gate/auth-request', { 'x-original-url': WIKI, 'remote-id': '1' })).status).toBe(
    403,
  )
})
