import { expect, test } from 'vitest'
import { MINUTE_MS } from '../../../src/server/runtime/clock.ts'
import { updateUser } from '../../../src/server/users/repository.ts'
import { shiftClock } from '../support/clock.ts'
import { readJson } from '../support/harness.ts'
import { createTestProvider, DEVICE_GRANT_TYPE, ISSUER } from './support.ts'

async function startDeviceFlow(op, scope) {
  const request = await op.postForm('device-authorization', { scope }, 'cli')
  return {
    ...request,
    pollToken: () =>
      op.postForm('token', { grant_type: DEVICE_GRANT_TYPE, device_code: request.device_code }, 'cli'),
    postCode: (action, userCode = request.user_code) =>
      op.browser.post(`api/oidc/device/${action}`, { userCode }),
  }
}

test('issues tokens once, after the user approves', async () => {
  const op = await createTestProvider()
  const device = await startDeviceFlow(op, 'openid groups offline_access')
  expect(device.verification_uri_complete).toBe(`${ISSUER}/device?user_code=${device.user_code}`)
  expect((await device.pollToken()).error).toBe('authorization_pending')
  expect(
    await readJson(device.postCode('lookup', ` ${device.user_code.toLowerCase().replace('-', ' ')}`)),
  ).toEqual({
    appName: 'Terminal',
    userCode: device.user_code,
    ipAddress: '127.0.0.1',
    offline: true,
    access: 'allowed',
  })
  expect((await device.postCode('approve')).status).toBe(204)
  expect((await device.postCode('approve')).status).toBe(404)

  const tokens = await device.pollToken()
  expect(await op.verifyJwt(tokens.id_token, 'cli')).toMatchObject({
    sub: op.user.id,
    groups: ['staff'],
    amr: ['pwd'],
  })
  await op.browser.post('api/sign-out')
  expect((await op.refreshTokens(tokens.refresh_token, 'cli')).status).toBe(200)
  expect((await device.pollToken()).error).toBe('invalid_grant')
})

test('ends with the session unless offline_access was requested', async () => {
  const op = await createTestProvider()
  const device = await startDeviceFlow(op)
  await device.postCode('approve')
  const { access_token } = await device.pollToken()
  expect(await op.isAccepted(access_token)).toBe(true)
  await op.browser.post('api/sign-out')
  expect(await op.isAccepted(access_token)).toBe(false)
})

test("reports denial and expiry, and applies the app's rule", async () => {
  const op = await createTestProvider()
  expect((await op.postForm('device-authorization', { scope: 'openid' }, 'spa')).status).toBe(400)
  const denied = await startDeviceFlow(op, 'openid')
  await denied.postCode('deny')
  expect((await denied.pollToken()).error).toBe('access_denied')

  const device = await startDeviceFlow(op, 'openid')
  await updateUser(op.portal.db, op.user.id, { groups: [] })
  expect((await readJson(device.postCode('lookup'))).access).toBe('forbidden')
  expect((await device.postCode('approve')).status).toBe(403)
  shiftClock(11 * MINUTE_MS)
  expect((await device.postCode('lookup')).status).toBe(404)
  expect((await device.pollToken()).error).toBe('expired_token')
})

test('grants openid to a request without a supported scope', async () => {
  const op = await createTestProvider()
  const device = await startDeviceFlow(op, 'unknown')
  await device.postCode('approve')
  expect(await device.pollToken()).toMatchObject({ status: 200, scope: 'openid' })
})

test('limits wrong user codes', async () => {
  const device = await startDeviceFlow(await createTestProvider(), 'openid')
  for (let attempt = 0; attempt < 10; attempt++)
    expect((await device.postCode('lookup', 'AAAA-AAAA')).status).toBe(404)
  expect((await device.postCode('lookup')).status).toBe(429)
})
