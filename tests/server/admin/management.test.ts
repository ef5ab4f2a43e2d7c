import { expect, test } from 'vitest'
import { syncExternalUser } from '../../../src/server/auth/external-user.ts'
import { MAX_FAILURES_PER_ACCOUNT } from '../../../src/server/auth/rate-limit.ts'
import { compactCounters } from '../../../src/server/database/counters.ts'
import { updateUser } from '../../../src/server/users/repository.ts'
import { createAdminPortal, readJson } from '../support/admin-harness.ts'
import { enrollAuthenticator } from '../support/authenticator.ts'
import { ANN, createTestPortal, getOutcome, PASSWORD } from '../support/harness.ts'

const APPS_CONFIG = `
url: https://login.example.com
cookieDomain: example.com
trustedProxies: [127.0.0.1]
apps:
  - { name: Wiki, url: "https://wiki.example.com" }
  - { name: Ledger, url: "https://ledger.example.com", groups: [Finance, audit] }
  - { name: Vault, url: "https://vault.example.com", groups: [secuirty] }`

const SSO_CONFIG = `
url: http://localhost:3000
sso:
  - { id: corp, name: Corp, issuer: "https://id.example.com", clientId: a, groupsClaim: groups, allow: everyone }
  - { id: partner, name: Partner, issuer: "https://id.example.org", clientId: a, groupsClaim: groups, allow: everyone }`

const getJson = (portal, path) => readJson(portal.admin.get(`api/admin/${path}`))
const postBulk = (portal, users, body) =>
  readJson(portal.admin.post('api/admin/bulk', { ids: users.map(({ id }) => id), ...body }))

test('editing the identity keeps the id and the session, revokes links, and is audited', async () => {
  const portal = await createAdminPortal()
  const user = await portal.addUser()
  const browser = portal.browser()
  await browser.signIn()
  const { url } = await readJson(portal.act(user, 'link'))
  const identity = { name: 'Anne Li', email: 'Anne@example.com', version: 1 }
  for (const [changes, code] of [
    [{ email: 'root@example.com' }, 'name-taken'],
    [{ username: 'root' }, 'name-taken'],
    [{ email: 'anne' }, 'invalid-email'],
    [{ version: 2 }, 'stale-version'],
  ])
    expect(await getOutcome(portal.act(user, 'identity', { ...identity, ...changes }))).toBe(code)

  expect((await portal.act(user, 'identity', identity)).status).toBe(200)
  expect(await browser.user()).toEqual({
    id: user.id,
    name: 'Anne Li',
    email: 'anne@example.com',
    groups: [],
    admin: false,
  })
  expect(await getOutcome(browser.post('api/links/owner', { token: url.split('#')[1] }))).toBe('link-expired')
  expect((await getJson(portal, 'users?search=li+anne')).total).toBe(1)
  expect((await getJson(portal, 'users?search=lee')).total).toBe(0)
  expect(await portal.events({ search: 'li ann' })).toMatchObject([
    { event: 'name-changed', detail: 'Ann → Anne Li' },
    { event: 'user-renamed' },
  ])
  const external = await portal.addUser({ source: 'directory', password: null })
  expect(await getOutcome(portal.act(external, 'identity', { ...ANN, version: 1 }))).toBe('managed-elsewhere')
})

test('a lockout is listed, logged once, and lifted by unlock', async () => {
  const portal = await createAdminPortal()
  const user = await portal.addUser()
  const browser = portal.browser()
  for (let count = 0; count < MAX_FAILURES_PER_ACCOUNT; count++) await browser.signIn(ANN.email, 'wrong')
  const outcomes = await Promise.all(Array.from({ length: 20 }, () => getOutcome(browser.signIn())))
  expect(new Set(outcomes)).toEqual(new Set(['throttled']))
  const failures = await portal.events({ event: 'sign-in-failed' })
  expect(failures).toHaveLength(MAX_FAILURES_PER_ACCOUNT + 1)
  expect(failures[0]).toMatchObject({ subject: ANN.email, detail: 'password: throttled' })
  const overview = await getJson(portal, 'overview')
  expect(overview.lockouts).toMatchObject({
    total: 1,
    items: [{ id: user.id, lockedUntil: expect.any(String) }],
  })

  expect(await readJson(portal.act(user, 'unlock'))).not.toHaveProperty('lockedUntil')
  expect(await getOutcome(browser.signIn())).toBe('signed-in')
  expect(await portal.events({ event: 'user-unlocked' })).toMatchObject([{ subject: ANN.email }])
})

test("a disabled user's correct password is logged with the true cause", async () => {
  const portal = await createAdminPortal()
  await portal.act(await portal.addUser(), 'disable')
  await portal.browser().signIn()
  expect(await portal.events({ event: 'sign-in-failed' })).toMatchObject([
    { subject: ANN.email, detail: 'password: disabled' },
  ])
})

test('the details show sessions, the last sign-in, and why each app opens', async () => {
  const portal = await createAdminPortal({ config: APPS_CONFIG })
  const user = await portal.addUser({ groups: ['finance'] })
  expect(await getJson(portal, `users/${user.id}`)).not.toHaveProperty('lastSignInAt')
  await portal.browser().signIn()
  expect(await getJson(portal, `users/${user.id}`)).toMatchObject({
    lastSignInAt: expect.any(String),
    sessions: [{ ipAddress: '192.0.2.1' }],
    apps: [
      { name: 'Wiki', allowed: true, reason: 'everyone' },
      { name: 'Ledger', allowed: true, reason: 'group', groups: ['Finance'] },
      { name: 'Vault', allowed: false, reason: 'no-group', groups: ['secuirty'] },
    ],
  })
  expect((await readJson(portal.act(user, 'disable'))).apps[0]).toMatchObject({
    allowed: false,
    reason: 'inactive',
  })
})

test('bulk actions apply to all users or none, and the list of groups follows', async () => {
  const portal = await createAdminPortal({ config: APPS_CONFIG })
  const ann = await portal.addUser({ groups: ['FINANCE'] })
  const external = await portal.addUser({
    email: 'bo@example.com',
    username: '',
    source: 'directory',
    groups: ['staff'],
    password: null,
  })
  const addition = { action: 'add-to-group', group: 'finance; staff' }
  expect(await postBulk(portal, [ann, external, portal.root], addition)).toMatchObject({
    code: 'managed-elsewhere',
  })
  expect(await postBulk(portal, [ann, portal.root], { action: 'delete' })).toMatchObject({
    code: 'last-admin',
  })
  expect(await getJson(portal, `users/${ann.id}`)).toMatchObject({ groups: ['FINANCE'] })

  expect(await postBulk(portal, [ann, portal.root], addition)).toEqual({ changedCount: 2 })
  expect(await postBulk(portal, [ann, portal.root], addition)).toEqual({ changedCount: 0 })
  expect((await getJson(portal, 'groups')).items).toEqual([
    { name: 'audit', memberCount: 0, sources: [], apps: ['Ledger'], configured: true },
    { name: 'Finance', memberCount: 2, sources: ['local'], apps: ['Ledger'], configured: true },
    { name: 'secuirty', memberCount: 0, sources: [], apps: ['Vault'], configured: true },
    { name: 'staff', memberCount: 3, sources: ['directory', 'local'], apps: [], configured: false },
  ])
  await postBulk(portal, [portal.root], { action: 'remove-from-group', group: 'Staff' })
  await postBulk(portal, [ann], { action: 'delete' })
  expect((await getJson(portal, 'groups?search=STA')).items).toMatchObject([{ memberCount: 1 }])
})

test('groups typed with a semicolon are stored separately', async () => {
  const portal = await createAdminPortal()
  const { groups } = await readJson(
    portal.act(await portal.addUser(), 'groups', { groups: ['finance; staff'] }),
  )
  expect(groups).toEqual(['finance', 'staff'])
})

test('the overview counts sign-ins, states and enrollments, before and after compaction', async () => {
  const portal = await createAdminPortal()
  await portal.addUser()
  await portal.addUser({ email: 'new@example.com', username: '', password: null })
  const { id } = await portal.addUser({
    email: 'left@example.com',
    username: '',
    source: 'directory',
    password: null,
  })
  await updateUser(portal.db, id, { directoryState: 'removed' })
  const browser = portal.browser()
  await browser.signIn(ANN.email, 'wrong')
  await browser.signIn(ANN.email, PASSWORD)
  await enrollAuthenticator(browser)

  const overview = await getJson(portal, 'overview')
  expect(overview).toMatchObject({
    users: { total: 4, invited: 1, disabled: 0, left: 1 },
    secondFactor: { enrolled: 1, eligible: 3 },
  })
  expect(overview.days).toHaveLength(30)
  const sumDays = (key) => overview.days.reduce((sum, day) => sum + day[key], 0)
  expect([sumDays('signIns'), sumDays('failures')]).toEqual([2, 1])
  expect((await getJson(portal, 'users?only=left')).items).toMatchObject([{ id, directoryState: 'removed' }])
  await compactCounters(portal.db)
  expect(await getJson(portal, 'overview')).toEqual(overview)
})

test('admin rights follow the group of the configured source only', async () => {
  const portal = await createAdminPortal({
    config: `${SSO_CONFIG}\nadmins: [{ source: "sso:corp", groups: [IT] }]`,
    env: { FOYER_SSO_CORP_SECRET: 'secret', FOYER_SSO_PARTNER_SECRET: 'secret' },
  })
  const syncUser = (id, groups) =>
    syncExternalUser(portal, {
      source: `sso:${id}`,
      subject: '1',
      name: id,
      email: `${id}@example.com`,
      groups,
    })
  expect(await syncUser('partner', ['it'])).toMatchObject({ admin: false })
  expect(await syncUser('corp', ['it'])).toMatchObject({ admin: true })
  const user = await syncUser('corp', ['sales'])
  expect(user.admin).toBe(false)
  expect(await portal.events({ event: 'admin-revoked' })).toMatchObject([{ actor: 'sso:corp' }])
  expect(await getOutcome(portal.act(user, 'make-admin'))).toBe('managed-elsewhere')
  await expect(createTestPortal({ config: 'admins: [{ source: local, groups: [it] }]' })).rejects.toThrow(
    'must be directory',
  )
})
