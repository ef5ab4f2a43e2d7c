import { beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { createServerContext } from '../../src/server/context.ts'
import { getOutcome } from '../server/support/client.ts'
import { ADMIN } from '../server/support/portal.ts'
import { createAppConfig, startDirectoryPortal } from './support/directory-portal.ts'
import { getTimeDaysAgo, JOHN, startSlapd } from './support/slapd.ts'

const NEW_PASSWORD = 'chösen by the user'
const LOCKOUT_POLICY = {
  pwdLockout: 'TRUE',
  pwdMaxFailure: '5',
  pwdFailureCountInterval: '1800',
  pwdLockoutDuration: '1800',
}

let slapd
beforeAll(async () => {
  slapd = await startSlapd(LOCKOUT_POLICY)
  return slapd.stop
})

const startWithUser = () => Promise.all([startDirectoryPortal(slapd), slapd.addUser()])

async function lockOut({ dn }) {
  for (let count = 0; count < 5; count++) await slapd.tryBind({ dn, password: 'wrong' })
}

describe('ambiguous group names', () => {
  let accountant, subscriber, group, mailingList
  beforeAll(async () => {
    ;[accountant, subscriber] = [await slapd.addUser(), await slapd.addUser()]
    group = await slapd.addGroup('Finance', [accountant])
    mailingList = await slapd.addGroup('Finance', [subscriber], { unit: 'mailing-lists' })
  })

  test('grant nothing, and foyer check lists the DNs', async () => {
    const portal = await startDirectoryPortal(slapd, {}, createAppConfig(['finance']))
    for (const user of [subscriber, accountant])
      expect(await portal.getGateStatus(await portal.signIn(user))).toBe(403)
    const { code, output } = await portal.runCheck()
    expect(code).toBe(1)
    for (const text of ['"finance" is ambiguous', group.dn, mailingList.dn]) expect(output).toContain(text)
  })

  test('still require the second factor', async () => {
    const portal = await startDirectoryPortal(slapd, {}, 'secondFactor: { required: [finance] }')
    expect(await portal.attemptSignIn(accountant.username, accountant.password)).toBe('step')
  })

  test('are resolved by a DN in any spelling, which a group named like it cannot match', async () => {
    const spelledDn = 'CN=Fin\\61nce, OU=Groups, DC=Example, DC=com'
    await slapd.addGroup(group.dn, [subscriber], { unit: 'mailing-lists' })
    for (const dn of [group.dn, spelledDn]) {
      const portal = await startDirectoryPortal(slapd, {}, createAppConfig([dn]))
      expect(await portal.getGateStatus(await portal.signIn(accountant))).toBe(200)
      expect(await portal.getGateStatus(await portal.signIn(subscriber))).toBe(403)
      expect(await portal.runCheck()).toMatchObject({ code: 0 })
    }
  })
})

describe('account states', () => {
  test.each([
    [
      'an administrative lock',
      { pwdAccountLockedTime: '000001010000Z' },
      'wrong-credentials',
      'account-locked',
    ],
    ['pwdEndTime', { pwdEndTime: getTimeDaysAgo(1) }, 'wrong-credentials', 'account-expired'],
    ['shadowExpire', { shadowExpire: '1' }, 'account-expired', 'account-expired'],
  ])('%s ends sessions and refuses the password', async (_, attributes, code, cause) => {
    const [portal, user] = await startWithUser()
    const client = await portal.signIn(user)
    await slapd.updateEntry(user.dn, attributes)
    await expect.poll(client.user, { timeout: 20_000 }).toBeNull()
    expect(await portal.attemptSignIn(user.username, user.password)).toBe(code)
    expect(await portal.listAuditDetails('sign-in-failed')).toEqual([expect.stringContaining(cause)])

    await slapd.updateEntry(user.dn, { [Object.keys(attributes)[0]]: [] })
    await portal.signIn(user)
  })

  test('a lockout ends sessions only if it has no time limit', async () => {
    const [temporary, permanent] = [await slapd.addUser(), await slapd.addUser()]
    await slapd.addPasswordPolicy(permanent, { ...LOCKOUT_POLICY, pwdLockoutDuration: '0' })
    const portal = await startDirectoryPortal(slapd)
    const [temporaryClient, permanentClient] = [
      await portal.signIn(temporary),
      await portal.signIn(permanent),
    ]
    for (const user of [temporary, permanent]) await lockOut(user)
    await portal.waitForRecheck()
    expect(await permanentClient.user()).toBeNull()
    expect(await temporaryClient.user()).not.toBeNull()
  })

  test('a password reset ends sessions', async () => {
    const [portal, user] = await startWithUser()
    const client = await portal.signIn(user)
    await slapd.resetPassword(user, NEW_PASSWORD)
    await expect.poll(client.user, { timeout: 20_000 }).toBeNull()
    expect(await portal.listAuditDetails('sessions-ended')).toEqual(['password-reset'])
  })
})

describe('password changes', () => {
  test.each([
    ['must-change', (user) => slapd.updateEntry(user.dn, { pwdReset: 'TRUE' })],
    ['expired', (user) => slapd.expirePassword(user)],
  ])('leads to a new password if the reason is %s', async (reason, applyState) => {
    const user = await slapd.addUser()
    await slapd.addPasswordPolicy(user, {
      pwdMustChange: 'TRUE',
      pwdSafeModify: 'TRUE',
      pwdGraceAuthNLimit: '3',
    })
    await applyState(user)
    const portal = await startDirectoryPortal(slapd)
    const client = portal.createClient()
    const changePassword = (newPassword) =>
      getOutcome(
        client.post('api/sign-in/new-password', {
          name: user.username,
          password: user.password,
          newPassword,
        }),
      )

    expect((await (await client.signIn(user.username, user.password)).json()).step).toEqual({
      type: 'new-password',
      reason,
    })
    expect(await changePassword('short')).toBe('password-rejected')
    expect(await changePassword(NEW_PASSWORD)).toBe('signed-in')
    await portal.waitForRecheck()
    expect(await client.user()).not.toBeNull()
    await portal.signIn({ ...user, password: NEW_PASSWORD })
  })

  test('reports an expired password with no grace login left, only if it is correct', async () => {
    const [portal, user] = await startWithUser()
    await slapd.expirePassword(user)
    expect(await portal.attemptSignIn(user.username, 'wrong')).toBe('wrong-credentials')
    expect(await portal.attemptSignIn(user.username, user.password)).toBe('password-expired')
  })

  test('changes a password on the account page, keeping only that session', async () => {
    const [portal, user] = await startWithUser()
    const [client, otherClient] = [await portal.signIn(user), await portal.signIn(user)]
    const changePassword = (password) =>
      getOutcome(client.post('api/account/password', { current: user.password, password }))
    expect(await changePassword('')).toBe('password-rejected')
    expect(await changePassword(NEW_PASSWORD)).toBe('signed-in')
    expect(await slapd.readAttribute(user.dn, 'modifiersName')).toBe(user.dn)
    await portal.waitForRecheck()
    expect(await client.user()).not.toBeNull()
    expect(await otherClient.user()).toBeNull()
  })
})

test('stops concurrent guesses below pwdMaxFailure', async () => {
  const [portal, user] = await startWithUser()
  const names = [user.username, user.email].flatMap((name) => Array(5).fill(name))
  await Promise.all(names.map((name) => portal.attemptSignIn(name, 'wrong')))
  expect(await slapd.readAttribute(user.dn, 'pwdFailureTime')).toHaveLength(3)
  expect(await slapd.tryBind(user)).toBe(true)
})

test('does not count attempts during an outage, except wrong local passwords', async () => {
  const failingSlapd = await startSlapd(LOCKOUT_POLICY)
  onTestFinished(failingSlapd.stop)
  const portal = await startDirectoryPortal(failingSlapd)
  await failingSlapd.kill()
  for (let count = 0; count < 11; count++)
    expect(await portal.attemptSignIn(JOHN.username, JOHN.password)).toBe('directory-unavailable')
  expect(portal.output).toMatch(/"directory-failed".*ECONNREFUSED/)
  expect(await portal.attemptSignIn(ADMIN.email, ADMIN.password)).toBe('signed-in')
  for (let count = 0; count < 10; count++) await portal.attemptSignIn(ADMIN.email, 'wrong')

  await failingSlapd.start()
  expect(await portal.attemptSignIn(JOHN.username, JOHN.password)).toBe('signed-in')
  expect(await portal.attemptSignIn(ADMIN.email, ADMIN.password)).toBe('wrong-credentials')
})

test('the recheck covers a user who has an access token and no session', async () => {
  const [portal, user] = await startWithUser()
  const client = await portal.signIn(user)
  const { id: userId } = await client.user()
  const { db, database } = await createServerContext(portal.env)
  onTestFinished(() => database.close())
  const expiresAt = new Date(Date.now() + 3_600_000)
  const token = { id: 'id', digest: 'digest', name: 'CI', appUrl: 'http://localhost:1/', secondFactor: false }
  await db
    .insertInto('accessToken')
    .values({ ...token, userId, createdAt: new Date(), expiresAt })
    .execute()
  await client.post('api/sign-out')
  await portal.waitForRecheck()

  await slapd.deleteEntry(user.dn)
  await portal.waitForRecheck()
  const row = await db.selectFrom('user').select('directoryState').where('id', '=', userId).executeTakeFirst()
  expect(row).toEqual({ directoryState: 'removed' })
})
