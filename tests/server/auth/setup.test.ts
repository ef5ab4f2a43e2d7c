import { expect, test } from 'vitest'
import { prepareFirstAdmin } from '../../../src/server/auth/setup/first-admin.ts'
import { ANN, getOutcome, PASSWORD, createTestPortal, readJson } from '../support/harness.ts'

const createSetupToken = async (portal) => new URL(await prepareFirstAdmin(portal)).hash.slice(1)
const submitSetup = (browser, token, changes) =>
  getOutcome(browser.post('api/setup', { token, ...ANN, password: PASSWORD, ...changes }))
const listUsers = ({ db }) => db.selectFrom('user').select('email').execute()

test('the link creates and signs in one admin, and its token is stored hashed', async () => {
  const portal = await createTestPortal({
    config: 'url: https://example.com/auth\ntrustedProxies: [127.0.0.1]',
  })
  const link = await prepareFirstAdmin(portal)
  const [, token] = /^https:\/\/example.com\/auth\/setup#([\w-]{43})$/.exec(link)
  expect(JSON.stringify(await portal.db.selectFrom('challenge').selectAll().execute())).not.toContain(token)

  const browser = portal.browser()
  expect(await submitSetup(browser, 'guess')).toBe('link-expired')
  expect(await submitSetup(browser, token)).toBe('signed-in')
  expect(await browser.user()).toEqual({ id: expect.any(String), ...ANN, groups: [], admin: true })
  expect(await submitSetup(portal.browser(), token, { email: 'eve@example.com' })).toBe('link-expired')
  expect(await prepareFirstAdmin(portal)).toBeUndefined()
})

test('concurrent requests with different links create one admin', async () => {
  const portal = await createTestPortal()
  const tokens = [await createSetupToken(portal), await createSetupToken(portal)]
  const outcomes = [0, 1, 2, 3].map((index) =>
    submitSetup(portal.browser(), tokens[index % 2], { email: `u${index}@example.com`, username: '' }),
  )
  expect((await Promise.all(outcomes)).sort()).toEqual([
    'link-expired',
    'link-expired',
    'link-expired',
    'signed-in',
  ])
  expect(await listUsers(portal)).toHaveLength(1)
})

test('the link stays valid after a directory user signs in, and cannot take over that account', async () => {
  const portal = await createTestPortal()
  const token = await createSetupToken(portal)
  await portal.addUser({ source: 'directory', password: null })
  expect(await prepareFirstAdmin(portal)).toContain('/setup#')
  expect(await submitSetup(portal.browser(), token)).toBe('account-exists')
  expect(await submitSetup(portal.browser(), token, { email: 'it@example.com', username: '' })).toBe(
    'signed-in',
  )
})

test('rejects an expired link', async () => {
  const portal = await createTestPortal()
  const token = await createSetupToken(portal)
  await portal.db
    .updateTable('challenge')
    .set({ expiresAt: new Date(Date.now() - 1) })
    .execute()
  expect(await submitSetup(portal.browser(), token)).toBe('link-expired')
})

test('reports an invalid field without consuming the link', async () => {
  const portal = await createTestPortal()
  const token = await createSetupToken(portal)
  const invalidInputs = [
    [{ name: ' ' }, 'invalid-name'],
    [{ name: 'Ann\r\nBcc: x' }, 'invalid-name'],
    [{ email: 'ann' }, 'invalid-email'],
    [{ email: 'ann@example.com, eve@example.com' }, 'invalid-email'],
    [{ username: 'bob@example.com' }, 'invalid-username'],
    [{ username: 'ann\u202e' }, 'invalid-username'],
    [{ password: 'short' }, 'password-too-short'],
  ]
  for (const [changes, code] of invalidInputs)
    expect(await submitSetup(portal.browser(), token, changes)).toBe(code)
  expect(await submitSetup(portal.browser(), token)).toBe('signed-in')
})

test('creates the first admin from the environment only while there are no users', async () => {
  const env = { FOYER_ADMIN_EMAIL: ' Ann@Example.com', FOYER_ADMIN_PASSWORD: PASSWORD }
  const portal = await createTestPortal({ env })
  expect(await prepareFirstAdmin(portal)).toBeUndefined()
  expect(await (await portal.browser().signIn()).json()).toMatchObject({ user: { admin: true } })
  await prepareFirstAdmin({ ...portal, env: { ...env, FOYER_ADMIN_EMAIL: 'eve@example.com' } })
  expect(await listUsers(portal)).toEqual([{ email: ANN.email }])
})

test.each([
  [ANN.email, 'admin', 'FOYER_ADMIN_PASSWORD needs at least 15'],
  ['ann', PASSWORD, 'FOYER_ADMIN_EMAIL is not'],
  [ANN.email, undefined, 'Set both'],
])(
  'FOYER_ADMIN_EMAIL=%s with FOYER_ADMIN_PASSWORD=%s stops the start',
  async (FOYER_ADMIN_EMAIL, FOYER_ADMIN_PASSWORD, message) => {
    const portal = await createTestPortal({ env: { FOYER_ADMIN_EMAIL, FOYER_ADMIN_PASSWORD } })
    await expect(prepareFirstAdmin(portal)).rejects.toThrow(message)
    expect(await listUsers(portal)).toEqual([])
  },
)

test('reports whether a link is still valid, without consuming it', async () => {
  const portal = await createTestPortal()
  const token = await createSetupToken(portal)
  const getStatus = (token) => readJson(portal.browser().post('api/setup/status', { token }))
  expect([await getStatus(token), await getStatus('guess')]).toEqual([{ valid: true }, { valid: false }])
  expect(await submitSetup(portal.browser(), token)).toBe('signed-in')
  expect(await getStatus(token)).toEqual({ valid: false })
})

test('continues with enrollment if MFA is required, also after a reload', async () => {
  const portal = await createTestPortal({ config: 'secondFactor: { required: everyone }' })
  const browser = portal.browser()
  expect(await submitSetup(browser, await createSetupToken(portal))).toBe('step')
  expect(await readJson(browser.get('api/session'))).toMatchObject({ user: null, step: { type: 'enrol' } })
})
