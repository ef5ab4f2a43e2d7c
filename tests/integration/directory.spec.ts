import { ADMIN, startPortal } from '../server/support/portal.ts'
import { addAuthenticator } from '../server/support/virtual-authenticator.ts'
import {
  expect,
  expectAccessible,
  getNameField,
  signIn,
  skipBackdrop,
  test as baseTest,
} from '../support/browser.ts'
import { DOMAIN_DN, startSamba } from './support/samba.ts'
import { JOHN, startSlapd } from './support/slapd.ts'

const NEW_PASSWORD = 'Chösen by the user 2'
const APPS = [
  { name: 'Intranet', url: 'http://localhost:1/', groups: ['Domain Users'] },
  { name: 'Wiki', url: 'http://localhost:2/', groups: ['Engineering'] },
  { name: 'Payroll', url: 'http://localhost:3/', groups: ['Finance'] },
]

let samba, portal

/** `member` is a new domain user who has just added a passkey on the account page. */
const test = baseTest.extend({
  async member({ page, context }, use) {
    await skipBackdrop(context)
    await addAuthenticator(page)
    const user = await samba.addUser()
    await page.goto(`${portal.url}/account`)
    await signIn(page, { email: user.username, password: user.password })
    await getButton(page, 'Add a passkey').click()
    await expect(page.getByText('The passkey has been added.')).toBeVisible()
    await use(user)
  },
})

const getButton = (page, name) => page.getByRole('button', { name, exact: true })
const getSessionUser = async (page) =>
  (await (await page.request.get(`${portal.url}/api/session`)).json()).user

async function openSignInForm(page) {
  await page.context().clearCookies()
  await page.goto(`${portal.url}/login`)
}

async function signInByPassword(page, name, password) {
  await openSignInForm(page)
  await signIn(page, { email: name, password })
}

async function signInByPasskey(page) {
  await openSignInForm(page)
  await getButton(page, 'Use a passkey').click()
}

const expectSignedIn = (page) => expect(page).toHaveURL(`${portal.url}/apps`)

async function expectFailure(page, message) {
  await expect(page.getByRole('alert')).toContainText(message)
  expect(await getSessionUser(page)).toBeNull()
}

async function submitNewPassword(page, password) {
  await page.getByLabel('New password', { exact: true }).fill(password)
  await getButton(page, 'Change password').click()
}

test.describe('Active Directory', () => {
  test.beforeAll(async () => {
    samba = await startSamba()
    portal = await startPortal(samba.getPortalOptions({}, `passkeys: true\napps: ${JSON.stringify(APPS)}`))
  })
  test.afterAll(() => Promise.all([portal?.stop(), samba?.stop()]))

  test('signs in by DOMAIN\\name, UPN and passkey, with nested and primary groups', async ({
    page,
    member,
  }) => {
    await samba.addGroup('Engineering', [await samba.addGroup('Platform', [member])])
    await samba.addGroup('Finance', [member], { unit: 'Lists', type: 'distribution' })
    for (const signInByMethod of [
      () => signInByPasskey(page),
      () => signInByPassword(page, `ACME\\${member.username}`, member.password),
      () => signInByPassword(page, member.upn, member.password),
    ]) {
      await signInByMethod()
      await expectSignedIn(page)
      await expect(page.getByRole('link', { name: /Intranet|Wiki|Payroll/ })).toHaveText([/Intranet/, /Wiki/])
    }
    await signInByPassword(page, `OTHER\\${member.username}`, member.password)
    await expectFailure(page, 'do not match')
  })

  for (const [state, action, message] of [
    ['disabled', 'disableAccount', 'Your account is disabled'],
    ['expired', 'expireAccount', 'Your account has expired'],
  ])
    test(`tells the owner that the account is ${state}, by passkey and by password`, async ({
      page,
      member,
    }) => {
      await samba[action](member)
      await signInByPasskey(page)
      await expectFailure(page, message)
      await signInByPassword(page, member.upn, member.password)
      await expectFailure(page, message)
    })

  test('refuses the password of a temporarily locked account, and accepts its passkey', async ({
    page,
    member,
  }) => {
    await samba.lockOut(member)
    await signInByPassword(page, member.upn, member.password)
    await expectFailure(page, 'do not match')
    await signInByPasskey(page)
    await expectSignedIn(page)
  })

  test('refuses the passkey until a must-change password is changed in the form', async ({
    page,
    member,
  }) => {
    await samba.requirePasswordChange(member)
    await signInByPasskey(page)
    await expectFailure(page, 'Your password has to be changed')
    await signInByPassword(page, `ACME\\${member.username}`, member.password)
    await expect(page.getByText('Choose a new password before you continue.')).toBeVisible()
    await expectAccessible(page)
    await submitNewPassword(page, 'short')
    await expectFailure(page, 'does not meet your company’s rules')
    await submitNewPassword(page, NEW_PASSWORD)
    await expectSignedIn(page)
    await signInByPasskey(page)
    await expectSignedIn(page)
  })

  test('accepts the passkey of an expired password, which is changed in the form', async ({
    page,
    member,
  }) => {
    await samba.expirePassword(member)
    await signInByPasskey(page)
    await expectSignedIn(page)
    await signInByPassword(page, member.upn, member.password)
    await expect(page.getByText('Your password has expired. Choose a new one.')).toBeVisible()
    await submitNewPassword(page, NEW_PASSWORD)
    await expectSignedIn(page)
  })

  test('keeps the account of a renamed and moved entry, by passkey and by password', async ({
    page,
    member,
  }) => {
    const { id } = await getSessionUser(page)
    const username = `${member.username}-2`
    const email = `${username}@acme.test`
    await samba.updateEntry(member.dn, { sAMAccountName: username, userPrincipalName: email, mail: email })
    await samba.runAsAdministrator((client) =>
      client.modifyDN(member.dn, `CN=${username},OU=Lists,${DOMAIN_DN}`),
    )
    await signInByPasskey(page)
    await expectSignedIn(page)
    expect(await getSessionUser(page)).toMatchObject({ id, username, email })
    await signInByPassword(page, member.username, member.password)
    await expectFailure(page, 'do not match')
    await signInByPassword(page, username, member.password)
    await expectSignedIn(page)
    expect(await getSessionUser(page)).toMatchObject({ id })
  })

  test('changes the domain password on the account page', async ({ page, member }) => {
    await getButton(page, 'Change password').click()
    await page.getByLabel('Current password', { exact: true }).fill(member.password)
    await page.getByLabel('New password', { exact: true }).fill(NEW_PASSWORD)
    await getButton(page, 'Save').click()
    await expect(page.getByText('Your password has been changed.')).toBeVisible()
    expect(await samba.tryBind({ dn: member.dn, password: NEW_PASSWORD })).toBe(true)
  })
})

test('an OpenLDAP user signs in, is signed out once deleted, and is told of an outage', async ({
  page,
  context,
  start,
}) => {
  const slapd = await startSlapd()
  try {
    await skipBackdrop(context)
    const { url } = await start(slapd.getPortalOptions({ url: slapd.startTlsUrl, recheckMinutes: 0.01 }))
    await page.goto(`${url}/account`)
    await signIn(page, { email: JOHN.username, password: 'not this one' })
    await expect(page.getByRole('alert')).toContainText('do not match')
    await signIn(page, { email: JOHN.username, password: JOHN.password })
    await expect(page.getByText(JOHN.name)).toBeVisible()
    await expect(page.getByText('kept in the company directory')).toBeVisible()

    await slapd.deleteEntry(JOHN.dn)
    await expect
      .poll(async () => (await page.request.get(`${url}/api/session`)).json())
      .toEqual({ user: null })
    await page.reload()
    await expect(getNameField(page)).toBeVisible()

    await slapd.kill()
    await signIn(page, JOHN)
    await expect(page.getByRole('alert')).toContainText('The company directory cannot be reached')
    await signIn(page, ADMIN)
    await expect(page).toHaveURL(`${url}/account`)
  } finally {
    await slapd.stop()
  }
})
