import { Client } from 'ldapts'
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { createTestPortal, getOutcome } from '../server/support/harness.ts'
import { createAppConfig, startDirectoryPortal } from './support/directory-portal.ts'
import { ADMINISTRATOR, DOMAIN_DN, LOCKOUT_THRESHOLD, startSamba } from './support/samba.ts'

const NEW_PASSWORD = 'Chösen by the user 2'

let samba
beforeAll(async () => {
  samba = await startSamba()
  return samba.stop
})

const getFailureCount = async ({ dn }) => Number(await samba.readAttribute(dn, 'badPwdCount'))

describe('names and identity', () => {
  test('accepts a username, DOMAIN\\name, a UPN and an email, and refuses another domain without a bind', async () => {
    const [portal, user] = await Promise.all([startDirectoryPortal(samba), samba.addUser()])
    const { username, password } = user
    for (const name of [username, `ACME\\${username}`, `corp.acme.test\\${username}`, user.upn, user.email])
      expect(await portal.attemptSignIn(name, password), name).toBe('signed-in')
    expect(await portal.attemptSignIn(`OTHER\\${username}`, password)).toBe('wrong-credentials')
    await portal.attemptSignIn(`OTHER\\${username}`, 'the password in the other domain')
    expect(await getFailureCount(user)).toBe(0)
  })

  test('signs in entries with a shared or invalid mail, and gives the shared one to neither', async () => {
    const portal = await startDirectoryPortal(samba)
    const users = [
      await samba.addUser({ username: 'alice-adm', mail: 'alice@acme.test' }),
      await samba.addUser({ username: 'alice', mail: 'alice@acme.test' }),
      await samba.addUser({ mail: 'n/a' }),
      await samba.addUser({ mail: 'n/a@' }),
    ]
    for (const user of users)
      expect(await (await portal.signIn(user)).user()).toMatchObject({
        username: user.username,
        email: user.upn,
      })
    expect(await portal.attemptSignIn('alice@acme.test', users[0].password)).toBe('wrong-credentials')
  })

  test("keeps an account's email and names when another entry copies them into mail", async () => {
    const portal = await startDirectoryPortal(samba)
    const owner = await samba.addUser()
    await portal.signIn(owner)
    for (const mail of [owner.email, owner.upn, owner.username]) {
      const copier = await samba.addUser({ mail })
      expect(await (await portal.signIn(copier)).user()).toMatchObject({ email: copier.upn })
    }
    expect(await (await portal.signIn(owner)).user()).toMatchObject({ email: owner.email })
    expect(await portal.attemptSignIn(owner.upn, owner.password)).toBe('signed-in')
  })

  test("gives a re-created entry a new account, without the old one's email or username", async () => {
    const portal = await startDirectoryPortal(samba)
    const oldEntry = await samba.addUser()
    const oldUser = await (await portal.signIn(oldEntry)).user()
    await samba.deleteEntry(oldEntry.dn)
    const newEntry = await samba.addUser({ username: oldEntry.username })
    const newUser = await (await portal.signIn(newEntry)).user()
    for (const field of ['id', 'email', 'username']) expect(newUser[field], field).not.toBe(oldUser[field])
    expect(await (await portal.signIn(newEntry)).user()).toEqual(newUser)
  })
})

describe('groups', () => {
  test('resolves nested groups, and Domain Users outside groupBase', async () => {
    const user = await samba.addUser()
    const team = await samba.addGroup('Team', [user])
    await samba.addGroup('Division', [await samba.addGroup('Department', [team])])
    await samba.addGroup('Outside groupBase', [user], { unit: 'Lists' })
    const portal = await startDirectoryPortal(samba, {
      groupBase: `OU=Groups,${DOMAIN_DN}`,
      allowedGroups: ['domain users'],
    })
    expect((await (await portal.signIn(user)).user()).groups).toEqual([
      'Department',
      'Division',
      'Domain Users',
      'Team',
    ])
    expect(await portal.runCheck()).toMatchObject({ code: 0 })
  })

  test('grants nothing through a distribution group', async () => {
    const [accountant, subscriber] = [await samba.addUser(), await samba.addUser()]
    await samba.addGroup('Finance', [accountant])
    await samba.addGroup('Finance', [subscriber], { unit: 'Lists', type: 'distribution' })
    const portal = await startDirectoryPortal(samba, {}, createAppConfig(['finance']))
    const subscriberClient = await portal.signIn(subscriber)
    expect(await portal.getGateStatus(subscriberClient)).toBe(403)
    expect((await subscriberClient.user()).groups).toEqual(['Domain Users'])
    expect(await portal.getGateStatus(await portal.signIn(accountant))).toBe(200)
  })

  test('grants nothing through a name that differs only by Unicode case folding', async () => {
    const user = await samba.addUser()
    await samba.addGroup('Kiosk')
    await samba.addGroup('\u212Aiosk', [user], { unit: 'Lists' })
    const portal = await startDirectoryPortal(samba, {}, createAppConfig(['Kiosk']))
    expect(await portal.getGateStatus(await portal.signIn(user))).toBe(403)
  })

  test('reports a misspelled group and a distribution group in foyer check', async () => {
    const [group, list] = [
      await samba.addGroup('Staff'),
      await samba.addGroup('News', [], { type: 'distribution' }),
    ]
    const portal = await startDirectoryPortal(
      samba,
      { allowedGroups: ['Stafff', 'Staff', group.dn] },
      createAppConfig([list.dn]),
    )
    const { code, output } = await portal.runCheck()
    expect(code).toBe(1)
    expect(output.match(/(?<=Group ")[^"]+/g)).toEqual([list.dn, 'Stafff'])
  })
})

describe('account states', () => {
  test.each([
    ['533', 'disableAccount', 'account-disabled'],
    ['701', 'expireAccount', 'account-expired'],
  ])('names the cause of sub-code %s only after a correct password', async (_, action, code) => {
    const [portal, user] = await Promise.all([startDirectoryPortal(samba), samba.addUser()])
    const client = await portal.signIn(user)
    await samba[action](user)
    await expect.poll(client.user, { timeout: 20_000 }).toBeNull()
    expect(await portal.attemptSignIn(user.username, 'wrong')).toBe('wrong-credentials')
    expect(await portal.attemptSignIn(user.username, user.password)).toBe(code)
    expect(await portal.listAuditDetails('sign-in-failed')).toEqual([
      expect.stringContaining(code),
      expect.stringContaining('wrong-credentials'),
    ])
  })

  test('audits a temporary lockout (775), does not reveal it, and ends no session', async () => {
    const [portal, user] = await Promise.all([startDirectoryPortal(samba), samba.addUser()])
    const client = await portal.signIn(user)
    await samba.lockOut(user)
    expect(await portal.attemptSignIn(user.username, user.password)).toBe('wrong-credentials')
    expect(await portal.listAuditDetails('sign-in-failed')).toEqual([
      expect.stringContaining('account-locked'),
    ])
    await portal.waitForRecheck()
    expect(await client.user()).not.toBeNull()
  })

  test('ends the sessions from before a password reset, and no later one', async () => {
    const [portal, user] = await Promise.all([startDirectoryPortal(samba), samba.addUser()])
    const thief = await portal.signIn(user)
    await samba.resetPassword(user, NEW_PASSWORD)
    await expect.poll(thief.user, { timeout: 20_000 }).toBeNull()
    const owner = await portal.signIn({ ...user, password: NEW_PASSWORD })
    await portal.waitForRecheck()
    expect(await owner.user()).not.toBeNull()
  })
})

describe('password changes', () => {
  test.each([
    ['773', 'requirePasswordChange', 'must-change'],
    ['532', 'expirePassword', 'expired'],
  ])('leads from sub-code %s to a new password', async (_, action, reason) => {
    const [portal, user] = await Promise.all([startDirectoryPortal(samba), samba.addUser()])
    await samba[action](user)
    const client = portal.createClient()
    const changePassword = (password, newPassword) =>
      getOutcome(client.post('api/sign-in/new-password', { name: user.username, password, newPassword }))

    expect(await portal.attemptSignIn(user.username, 'wrong')).toBe('wrong-credentials')
    expect(await (await client.signIn(user.username, user.password)).json()).toEqual({
      kind: 'step',
      step: { type: 'new-password', reason },
    })
    expect(await client.user()).toBeNull()
    expect((await portal.listAuditDetails('sign-in-failed'))[0]).toContain(reason)
    expect(await changePassword('wrong', NEW_PASSWORD)).toBe('wrong-credentials')
    expect(await changePassword(user.password, 'short')).toBe('password-rejected')
    expect(await changePassword(user.password, NEW_PASSWORD)).toBe('signed-in')
    expect(await samba.tryBind({ dn: user.dn, password: NEW_PASSWORD })).toBe(true)
    await portal.waitForRecheck()
    expect(await client.user()).not.toBeNull()
  })

  test('refuses a change without a session unless the directory requires one of an allowed user', async () => {
    const [member, outsider] = [await samba.addUser(), await samba.addUser()]
    await samba.addGroup('Allowed', [member])
    await samba.requirePasswordChange(outsider)
    const portal = await startDirectoryPortal(samba, { allowedGroups: ['Allowed'] })
    const changePassword = ({ username, password }) =>
      getOutcome(
        portal
          .createClient()
          .post('api/sign-in/new-password', { name: username, password, newPassword: NEW_PASSWORD }),
      )
    expect(await changePassword(member)).toBe('step-expired')
    expect(await changePassword(outsider)).toBe('not-allowed')
    for (const { dn } of [member, outsider])
      expect(await samba.tryBind({ dn, password: NEW_PASSWORD })).toBe(false)
  })

  test('changes a password on the account page as the user, keeping only that session', async () => {
    const [portal, user] = await Promise.all([startDirectoryPortal(samba), samba.addUser()])
    const [client, otherClient] = [await portal.signIn(user), await portal.signIn(user)]
    const changePassword = (current, password) =>
      getOutcome(client.post('api/account/password', { current, password }))

    expect(await changePassword('wrong', NEW_PASSWORD)).toBe('wrong-credentials')
    expect(await changePassword(user.password, NEW_PASSWORD)).toBe('signed-in')
    expect(await otherClient.user()).toBeNull()
    // An administrative reset would ignore the password history.
    expect(await changePassword(NEW_PASSWORD, user.password)).toBe('password-rejected')
    await portal.waitForRecheck()
    expect(await client.user()).not.toBeNull()
    expect(await portal.attemptSignIn(user.username, NEW_PASSWORD)).toBe('signed-in')
  })
})

describe('lockout protection', () => {
  const sendWrongPasswords = async (portal, names, count) => {
    for (let index = 0; index < count; index++)
      await portal.attemptSignIn(names[index % names.length], `wrong ${index}`)
  }

  test('stops guesses under any name below the threshold, and still accepts the known browser', async () => {
    const [portal, user] = await Promise.all([startDirectoryPortal(samba), samba.addUser()])
    const knownClient = await portal.signIn(user)
    await sendWrongPasswords(portal, [user.username, user.upn, user.email], 8)
    expect(await getFailureCount(user)).toBe(LOCKOUT_THRESHOLD - 2)
    expect(await portal.attemptSignIn(user.upn, user.password)).toBe('wrong-credentials')
    expect(await getOutcome(knownClient.signIn(user.username, user.password))).toBe('signed-in')
  })

  test('stops a known browser one below the threshold', async () => {
    const [portal, user] = await Promise.all([startDirectoryPortal(samba), samba.addUser()])
    const client = await portal.signIn(user)
    for (let count = 1; count < LOCKOUT_THRESHOLD; count++)
      expect(await getOutcome(client.signIn(user.username, 'wrong'))).toBe('wrong-credentials')
    expect(await getOutcome(client.signIn(user.username, 'wrong'))).toBe('throttled')
    expect(await samba.tryBind(user)).toBe(true)
  })

  test('counts concurrent guesses together with failures from other applications, until a reset', async () => {
    const [portal, user] = await Promise.all([startDirectoryPortal(samba), samba.addUser()])
    await samba.tryBind({ dn: user.dn, password: 'wrong' })
    const names = [user.username, user.upn, user.email].flatMap((name) => Array(4).fill(name))
    await Promise.all(names.map((name) => portal.attemptSignIn(name, 'wrong')))
    expect(await getFailureCount(user)).toBe(LOCKOUT_THRESHOLD - 2)

    await samba.resetPassword(user, NEW_PASSWORD)
    expect(await portal.attemptSignIn(user.upn, NEW_PASSWORD)).toBe('signed-in')
  })

  test('accepts any number of concurrent correct passwords', async () => {
    const [portal, user] = await Promise.all([startDirectoryPortal(samba), samba.addUser()])
    const attempts = Array.from({ length: 8 }, () => portal.attemptSignIn(user.username, user.password))
    expect(new Set(await Promise.all(attempts))).toEqual(new Set(['signed-in']))
  })

  test.each([
    ['an assumed threshold', {}, 2],
    ['directory.lockout', { lockout: { threshold: 3 } }, 1],
  ])('applies %s to a fine-grained policy that bindDn cannot read', async (_, keys, failureCount) => {
    const user = await samba.addUser()
    await samba.addPasswordPolicy(user, { 'msDS-LockoutThreshold': '3' })
    await sendWrongPasswords(await startDirectoryPortal(samba, keys), [user.username], 4)
    expect(await getFailureCount(user)).toBe(failureCount)
  })
})

test('falls back to a nested query if bindDn cannot read tokenGroups', async () => {
  const user = await samba.addUser()
  await samba.addGroup('Outer', [await samba.addGroup('Inner', [user])])
  const { search } = Client.prototype
  const spy = vi.spyOn(Client.prototype, 'search').mockImplementation(function (base, options) {
    const attributes = options.attributes.includes('tokenGroups') ? ['1.1'] : options.attributes
    return search.call(this, base, { ...options, attributes })
  })
  onTestFinished(() => spy.mockRestore())
  const client = (await createTestPortal(samba.getPortalOptions())).browser()
  await client.signIn(user.username, user.password)
  expect((await client.user()).groups).toEqual(['Inner', 'Outer'])
})

test('reads a fine-grained lockout policy that bindDn may read', async () => {
  const user = await samba.addUser()
  await samba.addPasswordPolicy(user, { 'msDS-LockoutThreshold': '3' })
  const { config } = samba.getPortalOptions({ bindDn: ADMINISTRATOR.dn })
  const portal = await createTestPortal({ config, env: { FOYER_DIRECTORY_PASSWORD: ADMINISTRATOR.password } })
  for (let count = 0; count < 3; count++) await portal.browser().signIn(user.username, 'wrong')
  expect(await getFailureCount(user)).toBe(1)
})
