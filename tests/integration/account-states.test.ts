// Crosses every account state with every way in. Each case prepares a way while the account is active, applies the
// state, and then uses the way.
import { randomUUID } from 'node:crypto'
import { beforeAll, describe, expect, test } from 'vitest'
import { recheckLdapSessions } from '../../src/server/auth/ldap/recheck.ts'
import { issueLink } from '../../src/server/auth/links/links.ts'
import { AUTHENTICATION_METHODS } from '../../src/server/sessions/sessions.ts'
import { deleteUser, updateUser } from '../../src/server/users/repository.ts'
import { createAuthenticator } from '../server/support/authenticator.ts'
import { createTestPortal, PASSWORD, readJson } from '../server/support/harness.ts'
import { createPasskeyAuthenticator } from '../server/support/passkey-authenticator.ts'
import { createAppConfig } from './support/directory-portal.ts'
import { startProvider, visitProvider } from './support/oidc-provider.ts'
import { startSamba } from './support/samba.ts'
import { BASE, startSlapd } from './support/slapd.ts'

const PORTAL_URL = 'http://localhost:3000'
const STAFF_DN = `cn=staff,ou=groups,${BASE}`
const DIRECTORY_PASSWORD = 'Kept in the directory 1'
const NEW_PASSWORD = 'Chosen afterwards by the user 2'

let samba, slapd, provider
beforeAll(async () => {
  ;[samba, slapd, provider] = await Promise.all([startSamba(), startSlapd(), startProvider()])
  provider.registerPortal(PORTAL_URL)
  return () => Promise.all([samba.stop(), slapd.stop(), provider.stop()])
})

async function signInBySso(client, email) {
  provider.accounts[email] = { name: email, email, email_verified: true }
  const { url } = await readJson(client.post('api/sign-in/sso', { provider: 'acme' }))
  await client.get(await visitProvider(url, encodeURIComponent(email)))
}

/** Creates a portal and a user of `source`, who is signed in at `session`. */
async function createAccount(source) {
  const directory = source === 'OpenLDAP' ? slapd : samba
  const directoryOptions = directory.getPortalOptions({ allowedGroups: ['Domain Users', 'staff'] })
  const providerOptions = provider.getPortalOptions()
  const portal = await createTestPortal({
    config: `${directoryOptions.config}${providerOptions.config}${createAppConfig()}url: ${PORTAL_URL}\npasskeys: true`,
    env: { ...directoryOptions.env, ...providerOptions.env },
  })
  const session = portal.browser()
  const email = `${randomUUID()}@example.com`
  const password = source === 'local' ? PASSWORD : DIRECTORY_PASSWORD
  let entry
  if (source === 'local') await portal.addUser({ email })
  if (source === 'Active Directory') entry = await samba.addUser({ mail: email, password })
  if (source === 'OpenLDAP') {
    entry = await slapd.addUser({ email, password })
    await slapd.updateEntry(STAFF_DN, { memberUid: entry.username })
  }
  await (source === 'SSO' ? signInBySso(session, email) : session.signIn(email, password))
  const user = await session.user()
  expect(user).toMatchObject({ email })
  return { portal, session, user, password, entry }
}

const isSignedIn = async (client, { user }) => (await client.user())?.id === user.id

async function runRecheck({ portal }) {
  if (portal.config.directory) await recheckLdapSessions(portal)
}

/** Returns a way that sends one request from a new client. */
const createSignInWay = (sendRequest) => (account) => async () => {
  const client = account.portal.browser()
  await sendRequest(client, account)
  return isSignedIn(client, account)
}

/** Returns a way that has passed the password before the state applies, and answers the code step after it. */
const createCodeWay = (getCode) => async (account) => {
  const { portal, session, user, password } = account
  const { uri } = await readJson(session.post('api/account/second-factor/start'))
  if (!uri) return async () => false
  const authenticator = createAuthenticator(uri)
  const { recoveryCodes } = await readJson(
    session.post('api/account/second-factor/confirm', { code: await authenticator.next() }),
  )
  const client = portal.browser()
  await client.signIn(user.email, password)
  return async () => {
    await client.post('api/sign-in/code', { code: await getCode({ authenticator, recoveryCodes }) })
    return isSignedIn(client, account)
  }
}

/** Each way takes an active account, and returns a function that tries to get in and returns whether it did. */
const WAYS = {
  password: createSignInWay((client, { user }) => client.signIn(user.email, PASSWORD)),
  directory: createSignInWay((client, { user }) => client.signIn(user.email, DIRECTORY_PASSWORD)),
  'new-password': createSignInWay((client, { user }) =>
    client.post('api/sign-in/new-password', {
      name: user.email,
      password: DIRECTORY_PASSWORD,
      newPassword: NEW_PASSWORD,
    }),
  ),
  sso: createSignInWay((client, { user }) => signInBySso(client, user.email)),
  totp: createCodeWay(({ authenticator }) => authenticator.next()),
  'recovery-code': createCodeWay(({ recoveryCodes }) => recoveryCodes[0]),
  async passkey(account) {
    const passkey = createPasskeyAuthenticator(PORTAL_URL)
    await passkey.register(account.session)
    return createSignInWay((client) => passkey.signIn(client))(account)
  },
  async link({ portal, user }) {
    const token = new URL((await issueLink(portal, user, 1)).url).hash.slice(1)
    return async () =>
      (await portal.browser().post('api/links/password', { token, password: NEW_PASSWORD })).ok
  },
  'password-change': (account) => async () => {
    await runRecheck(account)
    return (
      await account.session.post('api/account/password', {
        current: account.password,
        password: NEW_PASSWORD,
      })
    ).ok
  },
  'open-session': (account) => async () => {
    await runRecheck(account)
    const isAllowed = await isSignedIn(account.session, account)
    const gateResponse = await account.session.get('gate/auth-request', {
      'x-original-url': 'http://localhost:1/',
    })
    expect(gateResponse.ok, 'the gate agrees with api/session').toBe(isAllowed)
    return isAllowed
  },
}

const CODES = ['totp', 'recovery-code']
const WITHOUT_PASSWORD = [...CODES, 'passkey', 'open-session']
const ACTIVE_IN_DIRECTORY = ['directory', 'password-change', ...WITHOUT_PASSWORD]

const applyNoChange = () => {}
const disableInFoyer = ({ portal, user }) => updateUser(portal.db, user.id, { disabled: true })
const updateSlapdEntry =
  (attributes) =>
  ({ entry }) =>
    slapd.updateEntry(entry.dn, attributes)

/** The source of the account, its state, how to apply it, and the only ways that grant access to the user. */
const STATES = [
  ['local', 'active', applyNoChange, ['password', 'link', 'password-change', ...WITHOUT_PASSWORD]],
  ['local', 'disabled', disableInFoyer, []],
  ['local', 'deleted', ({ portal, user }) => deleteUser(portal.db, user.id), []],

  ['SSO', 'active', applyNoChange, ['sso', 'open-session']],
  ['SSO', 'disabled in Foyer', disableInFoyer, []],
  ['SSO', 'removed from the config', ({ portal }) => (portal.config.sso = []), []],

  ['Active Directory', 'active', applyNoChange, ACTIVE_IN_DIRECTORY],
  ['Active Directory', 'disabled in Foyer', disableInFoyer, []],
  ['Active Directory', 'removed from the config', ({ portal }) => delete portal.config.directory, []],
  ['Active Directory', 'deleted', ({ entry }) => samba.deleteEntry(entry.dn), []],
  ['Active Directory', 'disabled', ({ entry }) => samba.disableAccount(entry), []],
  ['Active Directory', 'expired', ({ entry }) => samba.expireAccount(entry), []],
  ['Active Directory', 'temporarily locked', ({ entry }) => samba.lockOut(entry), WITHOUT_PASSWORD],
  [
    'Active Directory',
    'password reset',
    ({ entry }) => samba.resetPassword(entry, 'Set by the help desk 3'),
    ['passkey'],
  ],
  [
    'Active Directory',
    'must change password',
    ({ entry }) => samba.requirePasswordChange(entry),
    ['new-password'],
  ],
  [
    'Active Directory',
    'password expired',
    ({ entry }) => samba.expirePassword(entry),
    ['new-password', 'password-change', ...WITHOUT_PASSWORD],
  ],

  ['OpenLDAP', 'active', applyNoChange, ACTIVE_IN_DIRECTORY],
  ['OpenLDAP', 'outside allowedGroups', () => slapd.updateEntry(STAFF_DN, { memberUid: [] }), []],
  ['OpenLDAP', 'permanently locked', updateSlapdEntry({ pwdAccountLockedTime: '000001010000Z' }), []],
  ['OpenLDAP', 'expired', updateSlapdEntry({ shadowExpire: '1' }), []],
]

test('the table has every authentication method, and each way grants access in some state', () => {
  expect(Object.keys(WAYS)).toEqual(expect.arrayContaining([...AUTHENTICATION_METHODS]))
  expect(new Set(STATES.flatMap(([, , , allowedWays]) => allowedWays))).toEqual(new Set(Object.keys(WAYS)))
})

describe.each(STATES)('%s account, %s', (source, _, applyState, allowedWays) => {
  const cases = Object.keys(WAYS).map((way) => [way, allowedWays.includes(way)])
  test.each(cases)('%s grants access: %s', async (way, isExpected) => {
    const account = await createAccount(source)
    const tryWay = await WAYS[way](account)
    await applyState(account)
    expect(await tryWay()).toBe(isExpected)
  })
})
