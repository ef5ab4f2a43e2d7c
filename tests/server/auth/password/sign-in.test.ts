import { verify } from '@node-rs/argon2'
import { expect, test, vi } from 'vitest'
import { ANN, getOutcome, PASSWORD, createTestPortal } from '../../support/harness.ts'

vi.mock('@node-rs/argon2', async (original) => {
  const argon2 = await original()
  return { ...argon2, verify: vi.fn(argon2.verify) }
})

test.each(['ann@example.com', ' Ann@Example.com ', 'ann-lee', 'ANN-LEE', 'ａｎｎ－ｌｅｅ'])(
  'accepts the name %j',
  async (name) => {
    const portal = await createTestPortal()
    const { id } = await portal.addUser({ groups: ['finance'] })
    const browser = portal.browser()
    const user = { id, ...ANN, groups: ['finance'], admin: false }
    expect(await (await browser.signIn(name)).json()).toEqual({ kind: 'signed-in', user })
    expect(await browser.user()).toEqual(user)
  },
)

test.each(['józef', '李明明', "o'brien", 'Дима'])('accepts the username %s in NFD', async (username) => {
  const portal = await createTestPortal()
  await portal.addUser({ username })
  expect(await getOutcome(portal.browser().signIn(username.normalize('NFD')))).toBe('signed-in')
})

test('accepts a password in NFC and NFD, and does not trim it', async () => {
  const portal = await createTestPortal()
  const password = ' ein Bär geht über das Eis '
  await portal.addUser({ password: password.normalize('NFD') })
  const signIn = (input) => getOutcome(portal.browser().signIn(ANN.email, input))
  expect(await signIn(password.normalize('NFC'))).toBe('signed-in')
  expect(await signIn(password.normalize('NFD'))).toBe('signed-in')
  expect(await signIn(password.trim())).toBe('wrong-credentials')
})

test('returns an identical failure after one hash, for any name', async () => {
  const portal = await createTestPortal()
  await portal.addUser()
  await portal.addUser({ email: 'none@example.com', username: 'none', password: null })
  await portal.addUser({ email: 'sso@example.com', username: 'sso', source: 'external' })
  await portal.addUser({ email: 'gone@example.com', username: 'gone' })
  await portal.db.updateTable('user').set({ disabled: true }).where('username', '=', 'gone').execute()

  const responses = new Set()
  const attempts = [
    [ANN.email, 'wrong'],
    [ANN.email, ''],
    ['nobody'],
    ['none'],
    ['sso'],
    ['gone'],
    [''],
    ['a\0b'],
    ["' or 1=1 --"],
  ]
  for (const [name, password = PASSWORD] of attempts) {
    verify.mockClear()
    const response = await portal.browser().signIn(name, password)
    responses.add(JSON.stringify([response.status, [...response.headers], await response.text()]))
    expect(verify).toHaveBeenCalledExactlyOnceWith(
      expect.stringMatching(/^\$argon2id\$v=19\$m=19456,t=2,p=1\$/),
      password,
    )
  }
  expect([...responses]).toEqual([expect.stringMatching(/^\[401,.*wrong-credentials/)])
})

test.each([
  '{',
  'null',
  '[]',
  '{"name":1,"password":"x"}',
  JSON.stringify({ name: 'a', password: 'x'.repeat(5000) }),
])('rejects a malformed body with 400 (%#)', async (body) => {
  const response = await (await createTestPortal()).browser().post('api/sign-in/password', body)
  expect([response.status, await getOutcome(response)]).toEqual([400, 'bad-request'])
})

test('rejects an oversized body with 413', async () => {
  const response = await (await createTestPortal()).browser().signIn('a', 'x'.repeat(2 ** 20))
  expect([response.status, await getOutcome(response)]).toEqual([413, 'body-too-large'])
})

test('writes the true cause of each failure to the audit log', async () => {
  const portal = await createTestPortal()
  await portal.addUser()
  await portal.addUser({ email: 'invited@example.com', username: 'invited', password: null })
  await portal.addUser({ email: 'disabled@example.com', username: 'disabled' })
  await portal.db.updateTable('user').set({ disabled: true }).where('username', '=', 'disabled').execute()
  for (const [name, password] of [
    [ANN.username, 'wrong'],
    ['nobody'],
    ['invited'],
    ['disabled'],
    ['disabled', 'wrong'],
  ])
    await portal.browser().signIn(name, password)

  expect(await portal.db.selectFrom('audit').select(['subject', 'detail']).orderBy('id').execute()).toEqual([
    { subject: ANN.email, detail: 'password: wrong-credentials' },
    { subject: null, detail: 'password: unknown-user' },
    { subject: 'invited@example.com', detail: 'password: no-local-password' },
    { subject: 'disabled@example.com', detail: 'password: disabled' },
    { subject: 'disabled@example.com', detail: 'password: wrong-credentials' },
  ])
})
