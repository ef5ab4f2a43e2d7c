import { verify } from '@node-rs/argon2'
import { expect, test, vi } from 'vitest'
import { hashPassword } from '../../../../src/server/auth/password/hash.ts'
import { storePassword } from '../../../../src/server/auth/password/repository.ts'
import { createAdminPortal } from '../../support/admin-harness.ts'
import { ANN, getOutcome, PASSWORD, createTestPortal } from '../../support/harness.ts'

vi.mock('@node-rs/argon2', async (original) => {
  const argon2 = await original()
  return { ...argon2, verify: vi.fn(argon2.verify) }
})

const RESET_PASSWORD = 'the owner chose this one'

/** Makes the next verification succeed, after running `change` in the middle of it. */
const runDuringHashing = (change) => verify.mockImplementationOnce(() => change().then(() => true))
const resetPassword = async ({ db }, { id }) => storePassword(db, id, await hashPassword(RESET_PASSWORD))

test.each(['', 'secondFactor: { required: everyone }'])(
  'a reset during hashing fails the sign-in, with config %j',
  async (config) => {
    const portal = await createTestPortal({ config })
    const user = await portal.addUser()
    const browser = portal.browser()
    runDuringHashing(() => resetPassword(portal, user))
    expect(await getOutcome(browser.signIn())).toBe('wrong-credentials')
    expect(await browser.user()).toBeNull()
    expect(await getOutcome(browser.post('api/sign-in/code', { code: '000000' }))).toBe('step-expired')
  },
)

test('a reset during hashing fails a password change', async () => {
  const portal = await createTestPortal()
  const user = await portal.addUser()
  const browser = portal.browser()
  await browser.signIn()
  runDuringHashing(() => resetPassword(portal, user))
  const change = browser.post('api/account/password', {
    current: PASSWORD,
    password: 'a thief chose this one',
  })
  expect(await getOutcome(change)).toBe('wrong-credentials')
  expect(await getOutcome(portal.browser().signIn(ANN.email, RESET_PASSWORD))).toBe('signed-in')
})

test('disabling during hashing leaves no session, even after enabling', async () => {
  const portal = await createAdminPortal()
  const user = await portal.addUser()
  const browser = portal.browser()
  runDuringHashing(() => portal.act(user, 'disable'))
  await browser.signIn()
  expect(await browser.user()).toBeNull()
  await portal.act(user, 'enable')
  expect(await browser.user()).toBeNull()
})
