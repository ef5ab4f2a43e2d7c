import { expect, test } from 'vitest'
import { createAdminPortal, readJson } from '../support/admin-harness.ts'
import { ANN, getOutcome, createTestPortal } from '../support/harness.ts'

test('validates an invitation, and rejects a duplicate email or username', async () => {
  const { admin, events } = await createAdminPortal()
  const inviteUser = (fields) => admin.post('api/admin/users', { ...ANN, ...fields })
  expect(await getOutcome(inviteUser({ email: 'ann' }))).toBe('invalid-email')
  expect(await getOutcome(inviteUser({ groups: ['a,b'] }))).toBe('invalid-groups')
  expect(await getOutcome(inviteUser({ email: ' Root@example.com' }))).toBe('name-taken')
  expect(await getOutcome(inviteUser({ username: 'ROOT' }))).toBe('name-taken')
  expect(await readJson(inviteUser({ groups: [' a ', 'a', ''] }))).toMatchObject({ mail: 'none' })
  expect((await readJson(admin.get('api/admin/users?search=ann'))).items).toMatchObject([
    { groups: ['a'], invited: true },
  ])
  expect(await events({ event: 'user-created' })).toMatchObject([
    { subject: ANN.email, actor: 'root@example.com' },
  ])
})

test('every change applies from the next request', async () => {
  const portal = await createAdminPortal()
  const ann = await portal.addUser()
  const browser = portal.browser()
  await browser.signIn()
  await portal.act(ann, 'groups', { groups: ['finance'] })
  await portal.act(ann, 'make-admin')
  expect(await browser.user()).toMatchObject({ groups: ['finance'], admin: true })

  const token = new URL((await readJson(portal.act(ann, 'link'))).url).hash.slice(1)
  await portal.act(ann, 'disable')
  expect(await getOutcome(browser.signIn())).toBe('wrong-credentials')
  await portal.act(ann, 'enable')
  expect(await browser.user()).toBeNull()
  expect(await getOutcome(browser.post('api/links/owner', { token }))).toBe('link-expired')

  for (const action of ['end-sessions', 'reset-factors', 'delete']) {
    expect(await getOutcome(browser.signIn())).toBe('signed-in')
    await portal.act(ann, action)
    expect([action, await browser.user()]).toEqual([action, null])
  }
  expect(await getOutcome(portal.act(ann, 'enable'))).toBe('no-such-user')
})

test('actions that grant access require a recent sign-in', async () => {
  const { db, admin, act, root } = await createAdminPortal()
  await db
    .updateTable('session')
    .set({ authenticatedAt: new Date(Date.now() - 3_600_000) })
    .execute()
  for (const action of ['link', 'make-admin', 'reset-factors'])
    expect(await getOutcome(act(root, action))).toBe('stale-session')
  expect(await getOutcome(admin.post('api/admin/users', ANN))).toBe('stale-session')
})

test('admins can edit groups only if no directory or groups claim supplies them', async () => {
  const { addUser, act } = await createAdminPortal()
  const groups = ['a']
  expect(await getOutcome(act(await addUser({ source: 'directory' }), 'groups', { groups }))).toBe(
    'managed-elsewhere',
  )
  const other = await addUser({ email: 'bo@example.com', username: 'bo', source: 'sso:idp' })
  expect(await readJson(act(other, 'groups', { groups }))).toMatchObject({ groups })
})

test('protects the last active admin, and does not count an invited one', async () => {
  const portal = await createAdminPortal()
  await portal.addUser({ admin: true, password: null })
  for (const action of ['unmake-admin', 'disable', 'delete'])
    expect(await getOutcome(portal.act(portal.root, action))).toBe('last-admin')
  expect(await portal.admin.user()).toMatchObject({ admin: true })
  expect(await portal.events({ event: 'user-deleted' })).toEqual([])
})

test('of two admins who demote themselves concurrently, one remains', async () => {
  const portal = await createAdminPortal()
  const ann = await portal.addUser({ admin: true })
  // Two SQLite connections in one thread would deadlock, so on SQLite both requests go to one instance.
  const second =
    portal.database.type === 'postgres'
      ? await createTestPortal({ baseDirectory: portal.baseDirectory })
      : portal
  const browser = second.browser()
  await browser.signIn()
  for (let round = 0; round < 10; round++) {
    await portal.db.updateTable('user').set({ admin: true }).execute()
    const responses = await Promise.all([
      portal.act(portal.root, 'unmake-admin'),
      browser.post(`api/admin/users/${ann.id}/unmake-admin`),
    ])
    expect(responses.map(({ status }) => status).sort()).toEqual([200, 409])
  }
})

test('rejects a groups write that is based on a stale version', async () => {
  const { addUser, admin, events } = await createAdminPortal()
  const path = `api/admin/users/${(await addUser({ groups: ['finance'] })).id}`
  const { version } = await readJson(admin.get(path))
  const updated = await readJson(admin.post(`${path}/groups`, { groups: [], version }))

  const response = await admin.post(`${path}/groups`, { groups: ['finance', 'wiki'], version })
  expect([response.status, await getOutcome(response)]).toEqual([409, 'stale-version'])
  expect(await getOutcome(admin.post(`${path}/groups`, { groups: ['finance'] }))).toBe('bad-request')
  expect(await readJson(admin.get(path))).toEqual(updated)
  expect(await events({ event: 'groups-changed' })).toHaveLength(1)

  const concurrent = ['a', 'b'].map((group) =>
    admin.post(`${path}/groups`, { groups: [group], version: updated.version }),
  )
  expect((await Promise.all(concurrent)).map(({ status }) => status).sort()).toEqual([200, 409])
})
