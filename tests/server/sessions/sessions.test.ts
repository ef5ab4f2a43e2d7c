import { Hono } from 'hono'
import { expect, test } from 'vitest'
import { deleteExpiredRows } from '../../../src/server/cleanup.ts'
import { handleError } from '../../../src/server/http/api-error.ts'
import { hashPassword } from '../../../src/server/auth/password/hash.ts'
import { requireAdmin, requireUser } from '../../../src/server/sessions/guards.ts'
import { storePassword } from '../../../src/server/auth/password/repository.ts'
import { shiftClock } from '../support/clock.ts'
import { ANN, createTestPortal, getOutcome, PASSWORD } from '../support/harness.ts'

const advanceHours = (hours) => shiftClock(hours * 3_600_000)

async function createSignedInClient({ remember, ...options } = {}) {
  const portal = await createTestPortal(options)
  const user = await portal.addUser()
  const browser = portal.browser()
  const response = await browser.signIn(ANN.email, PASSWORD, remember)
  const cookie = response.headers.getSetCookie().find((line) => line.includes('session_token'))
  return { portal, user, browser, response, cookie }
}

test('sends the token in an HttpOnly cookie and in no body', async () => {
  const { portal, browser, response, cookie } = await createSignedInClient()
  const { token } = await portal.db.selectFrom('session').select('token').executeTakeFirst()
  expect(cookie).toMatch(
    new RegExp(`^foyer.session_token=${token}\\..*; Max-Age=2592000; Path=/; HttpOnly; SameSite=Lax$`),
  )
  const session = await browser.get('api/session')
  expect((await response.text()) + (await session.text())).not.toContain(token)
  expect(session.headers.get('cache-control')).toBe('no-store')
})

test('rejects a token without a valid signature', async () => {
  const { portal } = await createSignedInClient()
  const { token } = await portal.db.selectFrom('session').select('token').executeTakeFirst()
  for (const value of [token, `${token}.`, `${token}.${'A'.repeat(43)}%3D`, '%', '.'])
    expect(await portal.findSession(`foyer.session_token=${value}`)).toBeUndefined()
})

test('sets Secure on HTTPS, and applies cookieDomain to the gate’s cookie only', async () => {
  const { browser, response, cookie } = await createSignedInClient({
    config: 'url: https://login.example.com\ncookieDomain: example.com\ntrustedProxies: [127.0.0.1]',
  })
  expect(cookie).toMatch(/^__Secure-foyer.session_token=.*Secure/)
  expect(response.headers.getSetCookie().filter((line) => line.includes('Domain='))).toEqual([
    expect.stringMatching(/^__Secure-foyer.session_token.example.com=.*Domain=example.com.*Secure/),
  ])
  expect(await browser.user()).toMatchObject(ANN)
  await browser.post('api/sign-out')
  expect(browser.cookieHeader()).not.toContain('session_token')
})

test('signing out revokes the session on every instance', async () => {
  const { portal, browser } = await createSignedInClient()
  const other = await createTestPortal({ baseDirectory: portal.baseDirectory })
  const cookie = browser.cookieHeader()
  expect(await other.findSession(cookie)).toMatchObject({ user: ANN })
  expect((await browser.post('api/sign-out')).status).toBe(204)
  expect(await other.findSession(cookie)).toBeUndefined()
  expect((await browser.post('api/sign-out')).status).toBe(204)
})

test('signing in again revokes the replaced session', async () => {
  const { portal, browser } = await createSignedInClient()
  const cookie = browser.cookieHeader()
  await browser.signIn()
  expect(await portal.findSession(cookie)).toBeUndefined()
  expect(await browser.user()).toMatchObject(ANN)
})

test('a change to the user applies from the next request', async () => {
  const { portal, browser } = await createSignedInClient()
  expect(await browser.user()).toMatchObject({ groups: [], admin: false })
  await portal.db.updateTable('user').set({ groups: '["it"]', admin: true }).execute()
  expect(await browser.user()).toMatchObject({ groups: ['it'], admin: true })
  await portal.db.updateTable('user').set({ disabled: true }).execute()
  expect(await browser.user()).toBeNull()
})

test('a new password revokes open sessions', async () => {
  const { portal, browser, user } = await createSignedInClient()
  await storePassword(portal.db, user.id, await hashPassword('another'))
  expect(await browser.user()).toBeNull()
  expect((await browser.signIn(ANN.email, 'another')).status).toBe(200)
})

test('without "keep me signed in", the cookie ends with the browser and the session within a day', async () => {
  const { browser, cookie } = await createSignedInClient({ remember: false })
  expect(cookie).not.toMatch(/Max-Age|Expires/)
  advanceHours(23)
  expect(await browser.user()).toMatchObject(ANN)
  advanceHours(2)
  expect(await browser.user()).toBeNull()
})

test('an unused session ends at the idle timeout', async () => {
  const { browser } = await createSignedInClient({ config: 'sessions: { idleHours: 2 }' })
  advanceHours(2.1)
  expect(await browser.user()).toBeNull()
})

test('use extends a session up to the absolute timeout, after which cleanup deletes it', async () => {
  const { portal, browser } = await createSignedInClient({
    config: 'sessions: { idleHours: 10, maxDays: 2 }',
  })
  for (let step = 0; step < 5; step++) {
    advanceHours(9)
    await deleteExpiredRows(portal.db)
    expect(await browser.user()).toMatchObject(ANN)
  }
  advanceHours(4)
  expect(await browser.user()).toBeNull()
  await deleteExpiredRows(portal.db)
  expect(await portal.db.selectFrom('session').select('id').execute()).toEqual([])
})

test('the guards distinguish anonymous requests, users and admins', async () => {
  const { portal, browser } = await createSignedInClient()
  const respondWithName = (c) => c.text(c.var.session.user.name)
  const app = new Hono()
    .onError(handleError)
    .get('/user', requireUser(portal), respondWithName)
    .get('/admin', requireAdmin(portal), respondWithName)
  const getStatuses = (cookie) =>
    Promise.all(
      ['/user', '/admin'].map(async (path) => (await app.request(path, { headers: { cookie } })).status),
    )
  expect(await getStatuses('')).toEqual([401, 401])
  expect(await getStatuses(browser.cookieHeader())).toEqual([200, 403])
  await portal.db.updateTable('user').set({ admin: true }).execute()
  expect(await getStatuses(browser.cookieHeader())).toEqual([200, 200])
})

test('a sign-in made while the clock was 8 hours ahead is not recent, then or 8 hours later', async () => {
  advanceHours(8)
  const { browser } = await createSignedInClient()
  for (const hours of [-8, 8]) {
    advanceHours(hours)
    expect(await getOutcome(browser.post('api/account/second-factor/start'))).toBe('stale-session')
    expect(await browser.user()).toMatchObject(ANN)
  }
})

test.each(['directory', 'sso:removed'])(
  'rejects a session whose source %s is not configured',
  async (source) => {
    const { portal, browser } = await createSignedInClient()
    await portal.db.updateTable('user').set({ source }).execute()
    expect(await browser.user()).toBeNull()
  },
)
