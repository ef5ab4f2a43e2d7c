import { Client } from 'ldapts'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createLdapChecks } from '../../src/server/auth/ldap/checks.ts'
import { recheckLdapSessions, scheduleLdapRecheck } from '../../src/server/auth/ldap/recheck.ts'
import { ANN, createTestPortal, getOutcome, PASSWORD } from '../server/support/harness.ts'
import { BASE, JOHN, LI, startSlapd } from './support/slapd.ts'

/** Starts slapd and an in-process portal. `keys` extend the `directory` section, and may be a function of slapd. */
async function createFixture(keys, otherConfig) {
  const slapd = await startSlapd()
  onTestFinished(async () => {
    vi.restoreAllMocks()
    await slapd.stop()
  })
  const portal = await createTestPortal(
    slapd.getPortalOptions(typeof keys === 'function' ? keys(slapd) : keys, otherConfig),
  )
  return {
    slapd,
    portal,
    attemptSignIn: (name, password = JOHN.password) => getOutcome(portal.browser().signIn(name, password)),
    async signIn({ username, password }) {
      const client = portal.browser()
      expect(await getOutcome(client.signIn(username, password))).toBe('signed-in')
      return client
    },
    runChecks: () => Promise.all(createLdapChecks(portal).map((check) => check.run())),
  }
}

test.each(['ldapsUrl', 'startTlsUrl'])(
  'signs in an entry whose DN needs escaping, with its groups, over %s',
  async (urlKey) => {
    const { portal, attemptSignIn, signIn, runChecks } = await createFixture((slapd) => ({
      url: slapd[urlKey],
    }))
    const { name, email, username } = JOHN
    expect(await (await signIn(JOHN)).user()).toEqual({
      id: expect.any(String),
      name,
      email,
      username,
      groups: ['R&D (Berlin)', 'staff'],
      admin: false,
    })
    for (const typedName of [' John.Doe@Example.com ', 'EXAMPLE\\jdoe'])
      expect(await attemptSignIn(typedName)).toBe('signed-in')
    expect(await portal.db.selectFrom('user').select('id').execute()).toHaveLength(1)
    expect(await (await signIn(LI)).user()).toMatchObject({
      name: '李明',
      email: 'liming@directory.invalid',
      groups: [],
    })
    await runChecks()
  },
)

test('signs in a username that contains a space, with or without an email', async () => {
  const { slapd, attemptSignIn } = await createFixture()
  await slapd.updateEntry(JOHN.dn, { uid: 'John Doe' })
  expect(await attemptSignIn('john doe')).toBe('signed-in')
  await slapd.updateEntry(JOHN.dn, { mail: [] })
  expect(await attemptSignIn('john doe')).toBe('signed-in')
})

test('refuses wildcards, filter injection and an empty password', async () => {
  const { attemptSignIn } = await createFixture()
  for (const name of ['*', 'jd*', 'jdoe)(uid=*', 'jdoe\0', '', '\\'])
    expect([name, await attemptSignIn(name)]).toEqual([name, 'wrong-credentials'])
  expect(await attemptSignIn(JOHN.username, '')).toBe('wrong-credentials')
})

test('gives the same response after the same LDAP operations for a directory, unknown or local name', async () => {
  const { portal, attemptSignIn } = await createFixture()
  await portal.addUser()
  // The first exchange also loads the directory's settings.
  await attemptSignIn('anyone')
  const spies = ['bind', 'search'].map((method) => vi.spyOn(Client.prototype, method))
  const observations = new Set()
  for (const name of [JOHN.username, 'nobody', ANN.username]) {
    for (const spy of spies) spy.mockClear()
    const response = await portal.browser().signIn(name, 'not the password')
    observations.add(
      JSON.stringify([response.status, await response.text(), spies.map(({ mock }) => mock.calls.length)]),
    )
  }
  expect([...observations]).toEqual([expect.stringMatching(/^\[401,.*\[2,1\]\]$/)])
  // The password that was typed for the local account was not sent.
  expect(spies[0].mock.calls.flat()).not.toContain('not the password')
})

test('counts guesses per entry, whichever name is typed', async () => {
  const { attemptSignIn } = await createFixture()
  for (let count = 0; count < 10; count++) await attemptSignIn(JOHN.email, 'wrong')
  expect(await attemptSignIn(JOHN.username)).toBe('wrong-credentials')
})

test('treats DOMAIN\\name as name for the rate limit, the known browser and a local account', async () => {
  const { portal, attemptSignIn, signIn } = await createFixture()
  await portal.addUser()
  const knownClient = await signIn(JOHN)
  for (let count = 0; count < 10; count++) await attemptSignIn(`domain${count}\\jdoe`, 'wrong')
  expect(await attemptSignIn('another\\jdoe')).toBe('throttled')
  expect(await getOutcome(knownClient.signIn('EXAMPLE\\jdoe', JOHN.password))).toBe('signed-in')
  expect(await attemptSignIn(`EXAMPLE\\${ANN.username}`, PASSWORD)).toBe('signed-in')
})

test('refuses a DOMAIN\\ prefix other than the DNS name or directory.domain, for local accounts too', async () => {
  const { portal, attemptSignIn } = await createFixture({ domain: 'Corp' })
  await portal.addUser()
  for (const domain of ['CORP', 'example.com'])
    expect(await attemptSignIn(`${domain}\\jdoe`)).toBe('signed-in')
  expect(await attemptSignIn('OTHER\\jdoe')).toBe('wrong-credentials')
  expect(await attemptSignIn(`OTHER\\${ANN.username}`, PASSWORD)).toBe('wrong-credentials')
})

test('asks for the second factor after a directory password', async () => {
  const { attemptSignIn } = await createFixture({}, 'secondFactor: { required: [staff] }')
  expect(await attemptSignIn(JOHN.username)).toBe('step')
})

test('never links an entry to the local account that has its email', async () => {
  const { portal, attemptSignIn } = await createFixture()
  await portal.addUser({ email: JOHN.email, admin: true })
  expect(await attemptSignIn(JOHN.username)).toBe('account-exists')
  expect(await attemptSignIn(JOHN.email)).toBe('wrong-credentials')
})

test('stores no local password when a directory user changes theirs', async () => {
  const { slapd, portal, signIn } = await createFixture()
  const response = (await signIn(JOHN)).post('api/account/password', {
    current: JOHN.password,
    password: PASSWORD,
  })
  expect(await getOutcome(response)).toBe('signed-in')
  expect(await slapd.tryBind({ dn: JOHN.dn, password: PASSWORD })).toBe(true)
  expect(await portal.db.selectFrom('credential').select(['source', 'passwordHash']).execute()).toEqual([
    { source: 'directory', passwordHash: null },
  ])
})

test('refuses a user outside allowedGroups or filter, or disabled in Foyer', async () => {
  const { portal, attemptSignIn } = await createFixture({ allowedGroups: ['Staff'] })
  expect(await attemptSignIn(LI.username, LI.password)).toBe('not-allowed')
  expect(await attemptSignIn(JOHN.username)).toBe('signed-in')
  await portal.db.updateTable('user').set({ disabled: true }).execute()
  expect(await attemptSignIn(JOHN.username)).toBe('wrong-credentials')
  const filtered = await createFixture({ filter: '(!(uid=jdoe))' })
  expect(await filtered.attemptSignIn(JOHN.username)).toBe('wrong-credentials')
})

test('reads a user who is in more groups than one search filter holds', async () => {
  const { slapd, signIn } = await createFixture()
  await slapd.runAsAdministrator(async (client) => {
    for (let index = 0; index < 600; index++)
      await client.add(`cn=group-${index},ou=groups,${BASE}`, { objectClass: 'groupOfNames', member: LI.dn })
  })
  expect((await (await signIn(LI)).user()).groups).toEqual(
    Array.from({ length: 600 }, (_, index) => `group-${index}`).sort(),
  )
})

test.each([
  ['LDAPS from an unknown CA', () => ({ caFile: undefined })],
  ['StartTLS from an unknown CA', ({ startTlsUrl }) => ({ url: startTlsUrl, caFile: undefined })],
  ['LDAPS for another host', ({ ldapsUrl }) => ({ url: ldapsUrl.replace('127.0.0.1', 'localhost') })],
  [
    'StartTLS for another host',
    ({ startTlsUrl }) => ({ url: startTlsUrl.replace('127.0.0.1', 'localhost') }),
  ],
])('refuses a certificate over %s, and the check names it', async (_, getKeys) => {
  const { attemptSignIn, runChecks } = await createFixture(getKeys)
  expect(await attemptSignIn(JOHN.username)).toBe('directory-unavailable')
  await expect(runChecks()).rejects.toThrow(/certificate.*caFile/s)
})

test.each([
  [{ bindDn: `cn=other,${BASE}` }, /refuses bindDn/],
  [{ base: `ou=other,${BASE}` }, /directory.base "ou=other,dc=example,dc=com" does not exist/],
  [{ groupBase: `ou=other,${BASE}` }, /directory.groupBase "ou=other,dc=example,dc=com" does not exist/],
  [{ kind: 'active-directory' }, /sees no users/],
  [{ attributes: { id: 'employeeNumber' } }, /cannot read employeeNumber/],
  [{ allowedGroups: ['Stafff'] }, /"Stafff" is not a group/],
])('the check names the cause for %j', async (keys, message) => {
  await expect((await createFixture(keys)).runChecks()).rejects.toThrow(message)
})

test('the check accepts a configured group that only local users belong to', async () => {
  const { portal, runChecks } = await createFixture({}, 'secondFactor: { required: [contractors] }')
  await expect(runChecks()).rejects.toThrow(/"contractors"/)
  await portal.addUser({ groups: ['Contractors'] })
  await runChecks()
})

test.each(['kill', 'suspend'])(
  'reports an outage after slapd.%s(), and accepts a local admin',
  async (fault) => {
    const { slapd, portal, attemptSignIn } = await createFixture({ timeoutSeconds: 0.3 })
    await portal.addUser({ admin: true })
    await slapd[fault]()
    expect(await attemptSignIn(JOHN.username)).toBe('directory-unavailable')
    expect(await attemptSignIn(ANN.email, 'wrong')).toBe('directory-unavailable')
    expect(await attemptSignIn(ANN.email, PASSWORD)).toBe('signed-in')
  },
)

test("the recheck applies a rename and new groups, ends a deleted user's sessions, and ends none in an outage", async () => {
  const { slapd, portal, signIn } = await createFixture()
  const [johnClient, liClient] = [await signIn(JOHN), await signIn(LI)]
  const oldLi = await liClient.user()
  await slapd.updateEntry(JOHN.dn, { uid: 'john' })
  await slapd.deleteEntry(LI.dn)
  const newLi = await slapd.addUser({ username: LI.username })
  await slapd.kill()
  await recheckLdapSessions(portal)
  expect(await liClient.user()).not.toBeNull()

  await slapd.start()
  await recheckLdapSessions(portal)
  expect(await johnClient.user()).toMatchObject({ username: 'john', groups: ['R&D (Berlin)'] })
  expect(await liClient.user()).toBeNull()
  // A new entry with the same name is another user.
  const { id, email } = await (await signIn(newLi)).user()
  expect(id).not.toBe(oldLi.id)
  expect(email).not.toBe(oldLi.email)
})

test('the recheck continues past an unreadable entry', async () => {
  const { slapd, portal, signIn } = await createFixture()
  const [johnClient, liClient] = [await signIn(JOHN), await signIn(LI)]
  await slapd.updateEntry(JOHN.dn, { uid: [] })
  await slapd.deleteEntry(LI.dn)
  await recheckLdapSessions(portal)
  expect(await liClient.user()).toBeNull()
  expect(await johnClient.user()).not.toBeNull()
})

test('the recheck takes 20 users per connection, and stops at the first connection that fails', async () => {
  const { slapd, portal, signIn } = await createFixture()
  const users = []
  for (let count = 0; count < 41; count++) users.push(await slapd.addUser())
  for (const user of users) await signIn(user)
  for (const user of users) await slapd.deleteEntry(user.dn)
  await slapd.kill()
  const bind = vi.spyOn(Client.prototype, 'bind')
  await recheckLdapSessions(portal)
  expect(bind).toHaveBeenCalledTimes(1)

  await slapd.start()
  bind.mockClear()
  await recheckLdapSessions(portal)
  expect(bind).toHaveBeenCalledTimes(3)
  expect(await portal.db.selectFrom('session').select('id').execute()).toEqual([])
})

test('the recheck keeps the sessions of an account that has no password stamp yet, until the next reset', async () => {
  const { slapd, portal, signIn } = await createFixture()
  const client = await signIn(JOHN)
  await portal.db.updateTable('credential').set({ passwordStamp: null }).execute()
  await recheckLdapSessions(portal)
  expect(await client.user()).not.toBeNull()
  await slapd.resetPassword(JOHN, PASSWORD)
  await recheckLdapSessions(portal)
  expect(await client.user()).toBeNull()
})

test('a sign-in with a new password ends the sessions of the old one, before any recheck', async () => {
  const { slapd, signIn } = await createFixture()
  const thiefClient = await signIn(JOHN)
  await slapd.resetPassword(JOHN, PASSWORD)
  await signIn({ ...JOHN, password: PASSWORD })
  expect(await thiefClient.user()).toBeNull()
})

test('refuses to start without FOYER_DIRECTORY_PASSWORD', async () => {
  const { portal } = await createFixture()
  expect(() => scheduleLdapRecheck({ ...portal, env: {} })).toThrow(/FOYER_DIRECTORY_PASSWORD/)
})
