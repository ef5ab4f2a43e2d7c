import * as fc from 'fast-check'
import { Hono } from 'hono'
import { expect, test } from 'vitest'
import { deleteExpiredRows } from '../../../src/server/cleanup.ts'
import { ConfigError } from '../../../src/config/config-error.ts'
import { runCommand } from '../../../src/server/cli/user.ts'
import { createAdminPortal } from '../support/admin-harness.ts'
import { enrollAuthenticator } from '../support/authenticator.ts'
import { shiftClock } from '../support/clock.ts'
import { captureCommand } from '../support/command.ts'
import { createTestPortal, readJson } from '../support/harness.ts'
import { createGateRoutes } from '../../../src/server/gate/routes.ts'
import { createAccessToken, requestGate, signInAs } from './support.ts'

const APP_URLS = ['wiki', 'pay', 'vault'].map((host) => `https://${host}.example.com/`)
const config = `
url: https://login.example.com
cookieDomain: example.com
trustedProxies: [127.0.0.1]
secondFactor: { required: [it] }
sessions: { idleHours: 1 }
apps:
  - { name: Wiki, url: "${APP_URLS[0]}", accessTokens: true }
  - { name: Payroll, url: "${APP_URLS[1]}", groups: [finance], accessTokens: true }
  - { name: Vault, url: "${APP_URLS[2]}", secondFactor: true }`
const MAX_TRACKED_CREDENTIALS = 4

const runUserCommand = (portal, ...args) => captureCommand(runCommand, args, portal.env)

/** Each receives the instance that makes the change, a user, that user's client of it, and an admin's. */
const CHANGES = {
  async signIn({ portal, user, client, credentials }) {
    await client.signIn(user.email)
    credentials.push(
      { cookie: client.cookieHeader() },
      { cookie: (await signInAs(portal, user)).cookieHeader() },
    )
  },
  createToken: async ({ client, credentials, variant }) =>
    credentials.push({ authorization: `Bearer ${await createAccessToken(client, APP_URLS[variant % 2])}` }),
  async revokeToken({ client }) {
    const [token] = (await readJson(client.get('api/account'))).accessTokens?.tokens ?? []
    if (token) await client.post('api/account/access-tokens/revoke', token)
  },
  signOut: ({ client }) => client.post('api/sign-out'),
  endOtherSessions: ({ client }) => client.post('api/account/sessions/end'),
  async toggleTotp({ client }) {
    const { secondFactor } = await readJson(client.get('api/account'))
    if (secondFactor?.enabled) await client.post('api/account/second-factor/remove')
    else if (secondFactor) await enrollAuthenticator(client)
  },
  async setGroups({ admin, user, variant }) {
    const { version } = await readJson(admin.get(`api/admin/users/${user.id}`))
    const groups = [[], ['finance'], ['finance', 'staff'], ['it']][variant]
    await admin.post(`api/admin/users/${user.id}/groups`, { version, groups })
  },
  runAdminAction: ({ admin, user, variant }) =>
    admin.post(`api/admin/users/${user.id}/${['disable', 'enable', 'end-sessions', 'delete'][variant]}`),
  resetFactorsByCli: ({ portal, user }) => runUserCommand(portal, 'reset', user.email, '--factors'),
  disableByCli: ({ portal, user, variant }) =>
    runUserCommand(portal, variant ? 'enable' : 'disable', user.email),
  renameByCli: ({ portal, user, variant }) =>
    runUserCommand(portal, 'edit', user.email, '--name', `Name ${variant}`),
  updateBySql: ({ portal, user, variant }) =>
    portal.db
      .updateTable('user')
      .set(
        [{ username: user.id }, { email: `${user.id}@example.com` }, { source: 'sso:x' }, { disabled: true }][
          variant
        ],
      )
      .where('id', '=', user.id)
      .execute(),
  expireBySql: ({ portal, user, variant }) =>
    portal.db
      .updateTable(variant ? 'session' : 'accessToken')
      .set({ [['expiresAt', 'expiresAt', 'createdAt', 'updatedAt'][variant]]: new Date(0) })
      .where('userId', '=', user.id)
      .execute(),
}

/** Returns the status and the identity that `gate` gives `credential` for each app. */
const listDecisions = (gate, credential) =>
  Promise.all(
    APP_URLS.map(async (url) => {
      const headers = { 'x-original-url': url, ...credential }
      const response = await gate.request('/gate/auth-request', { headers })
      return [response.status, ...[...response.headers].filter(([name]) => name.startsWith('remote-'))]
    }),
  )

test('after any change through the API, the CLI or another instance, a cached gate answers as a new one', async () => {
  const first = await createAdminPortal({ config })
  const instances = [first, await createTestPortal({ baseDirectory: first.baseDirectory })]
  const adminHeaders = { cookie: first.admin.cookieHeader() }
  const appliedChanges = new Set()
  let userCount = 0

  const step = fc.record({
    name: fc.constantFrom(...Object.keys(CHANGES)),
    instanceIndex: fc.nat(1),
    variant: fc.nat(3),
  })
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 5 }), async (steps) => {
      const user = await first.addUser({
        email: `${userCount++}@example.com`,
        username: '',
        groups: ['finance'],
      })
      const clients = instances.map((instance) => instance.browser())
      const credentials = []
      let previousDecisions

      for (const { name, instanceIndex = 0, variant = 1 } of [
        { name: 'signIn' },
        { name: 'createToken' },
        ...steps,
      ]) {
        const portal = instances[instanceIndex]
        const client = clients[instanceIndex]
        const admin = portal.browser({ headers: adminHeaders })
        await Promise.try(CHANGES[name], { portal, user, client, admin, credentials, variant }).catch(
          (error) => {
            // The CLI rejects a change to a user who is disabled, renamed or deleted.
            if (!(error instanceof ConfigError)) throw error
          },
        )
        for (const [cookieName, pair] of client.cookies)
          clients[1 - instanceIndex].cookies.set(cookieName, pair)

        const listAllDecisions = (gate) =>
          Promise.all(
            credentials.slice(-MAX_TRACKED_CREDENTIALS).map((headers) => listDecisions(gate, headers)),
          )
        const expected = await listAllDecisions(new Hono().route('/gate', createGateRoutes(first)))
        for (const { app } of instances) expect(await listAllDecisions(app)).toEqual(expected)
        if (JSON.stringify(expected) !== previousDecisions) appliedChanges.add(name)
        previousDecisions = JSON.stringify(expected)
      }
    }),
    { seed: 1, numRuns: 40, endOnFailure: true },
  )
  // Every kind of change has altered a decision at least once, so none of them is tested vacuously.
  expect(appliedChanges).toEqual(new Set(Object.keys(CHANGES)))
})

test('a cached session is not read again, and a sign-in or a recorded use does not empty the cache', async () => {
  const portal = await createTestPortal({ config })
  const user = await portal.addUser()
  const cookie = (await signInAs(portal, user)).cookieHeader()
  const getRevision = () => portal.db.selectFrom('revision').select('value').execute()
  const revision = await getRevision()
  await signInAs(portal, user)
  shiftClock(120_000)
  expect((await requestGate(portal, APP_URLS[0], { cookie })).status).toBe(200)
  expect(await getRevision()).toEqual(revision)

  await portal.db.schema.alterTable('session').renameTo('elsewhere').execute()
  expect((await requestGate(portal, APP_URLS[0], { cookie })).status).toBe(200)
})

test('deleting expired sessions keeps the revision, and a later revocation raises it', async () => {
  const portal = await createTestPortal()
  await portal.addUser()
  await portal.browser().signIn()
  await portal.db
    .updateTable('session')
    .set({ expiresAt: new Date(0) })
    .execute()
  await portal.browser().signIn()
  const readRevision = async () => (await portal.db.selectFrom('revision').select('value').execute())[0].value
  const initialRevision = await readRevision()

  await deleteExpiredRows(portal.db)
  expect(await portal.db.selectFrom('session').select('id').execute()).toHaveLength(1)
  expect(await readRevision()).toBe(initialRevision)
  await portal.db.deleteFrom('session').execute()
  expect(await readRevision()).toBeGreaterThan(initialRevision)
})
