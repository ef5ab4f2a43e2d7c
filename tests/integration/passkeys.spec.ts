import {
  expect,
  expectAccessible,
  getNameField,
  getPasswordField,
  getSignInButton,
  signIn,
  skipBackdrop,
  test,
} from '../support/browser.ts'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ADMIN } from '../server/support/portal.ts'
import { ageSessions } from '../server/support/age-sessions.ts'
import { dropNextResponse, getButton, recordRequests, submitCode } from '../e2e/portal/support.ts'
import { addAuthenticator } from '../server/support/virtual-authenticator.ts'

/** Signs in with a password and adds a passkey on Chromium's virtual authenticator. */
async function setUpPasskey({ page, context, start }) {
  await skipBackdrop(context)
  const sendDeviceCommand = await addAuthenticator(page)
  const portal = await start({ config: 'passkeys: true' })
  const { url } = portal
  await page.goto(`${url}/account`)
  await signIn(page, ADMIN)
  await getButton(page, 'Add a passkey').click()
  await expect(page.getByText('The passkey has been added.')).toBeVisible()

  async function openForm(query = '') {
    await context.clearCookies()
    await page.goto(`${url}/login${query}`)
  }
  return { portal, url, openForm, sendDeviceCommand }
}

test('adds, renames and removes a passkey, which signs in by button and autofill without a code', async ({
  page,
  context,
  start,
}) => {
  const { url, openForm } = await setUpPasskey({ page, context, start })
  await getButton(page, 'Add a passkey').click()
  await expect(page.getByText('This device already has a passkey')).toBeVisible()
  await getButton(page, 'Rename').click()
  await expect(page.getByLabel('Name', { exact: true })).toHaveValue(/Chrome/)
  await page.getByLabel('Name', { exact: true }).fill('<b>Desk</b>')
  await getButton(page, 'Save').click()
  await expect(page.getByText('<b>Desk</b>')).toBeVisible()
  await expectAccessible(page)
  await getButton(page, 'Set up').click()
  await submitCode(page)
  await getButton(page, 'I have saved them').click()

  await openForm()
  await expect(getNameField(page)).toHaveAttribute('autocomplete', 'username webauthn')
  await expectAccessible(page)
  await getButton(page, 'Use a passkey').click()
  await expect(page).toHaveURL(`${url}/apps`)

  await openForm('?autofill&next=/account')
  await expect(page).toHaveURL(`${url}/account`)

  await getButton(page, 'Remove').click()
  await getButton(page.getByRole('dialog'), 'Remove').click()
  await expect(page.getByText('<b>Desk</b>')).toHaveCount(0)
  await openForm()
  await getButton(page, 'Use a passkey').click()
  await expect(page.getByRole('alert')).toContainText('No passkey was accepted')
})

test('rejects an assertion without user verification', async ({ page, context, start }) => {
  const { openForm, sendDeviceCommand } = await setUpPasskey({ page, context, start })
  await sendDeviceCommand('setResponseOverrideBits', { isBadUV: true })
  await openForm()
  const response = page.waitForResponse('**/api/sign-in/passkey')
  await getButton(page, 'Use a passkey').click()
  expect(await (await response).json()).toEqual({ kind: 'failure', code: 'passkey-failed' })
  await expect(page.getByRole('alert')).toContainText('No passkey was accepted')
})

const getPasskeyRows = (page) => page.getByRole('listitem').filter({ has: getButton(page, 'Rename') })

test('adds one passkey on a double click, and shows it if the response is lost', async ({
  page,
  context,
  start,
}) => {
  await skipBackdrop(context)
  await addAuthenticator(page)
  await page.goto(`${(await start({ config: 'passkeys: true' })).url}/account`)
  await signIn(page)
  const requests = recordRequests(page, 'account/passkeys/options')
  await dropNextResponse(page, 'account/passkeys/add')
  await getButton(page, 'Add a passkey').evaluate((button) => [button.click(), button.click()])
  await expect(page.getByText('The passkey has been added.')).toBeVisible()
  await expect(getPasskeyRows(page)).toHaveCount(1)
  expect(requests).toHaveLength(1)
})

test('lists passkeys during a password reset, and removes those that are not checked', async ({
  page,
  context,
  start,
}) => {
  const { portal, url, openForm, sendDeviceCommand } = await setUpPasskey({ page, context, start })
  await getButton(page, 'Rename').click()
  await page.getByLabel('Name', { exact: true }).fill('Unrecognized key')
  await getButton(page, 'Save').click()
  await expect(page.getByRole('dialog')).toHaveCount(0)
  await sendDeviceCommand('clearCredentials')
  await getButton(page, 'Add a passkey').click()
  await expect(getPasskeyRows(page)).toHaveCount(2)

  const { stdout } = await portal.command(['user', 'reset', ADMIN.email])
  await page.goto(url + /\/new-password#\S+/.exec(stdout)[0])
  await expect(page.getByRole('checkbox', { checked: false })).toHaveCount(2)
  await expectAccessible(page)
  await page.getByRole('checkbox', { name: /Chrome/ }).check()
  await page.getByLabel('New password', { exact: true }).fill('two otters share a stone')
  await getButton(page, 'Save password').click()
  await expect(page.getByText('1 passkey was removed.')).toBeVisible()

  await openForm('?next=/account')
  await getButton(page, 'Use a passkey').click()
  await expect(page).toHaveURL(`${url}/account`)
  await expect(getPasskeyRows(page)).toHaveText([/Chrome/])
})

test('succeeds if the user enrolls in TOTP inside the confirm-identity dialog', async ({
  page,
  context,
  start,
}) => {
  const { portal, openForm } = await setUpPasskey({ page, context, start })
  await openForm('?next=/account')
  await getButton(page, 'Use a passkey').click()
  await expect(getButton(page, 'Set up')).toBeVisible()
  // An open passkey session satisfies the new policy, so it stays valid without a TOTP key.
  writeFileSync(
    join(portal.baseDirectory, 'foyer.yaml'),
    'passkeys: true\nsecondFactor: { required: everyone }',
  )
  await portal.restart()
  ageSessions(portal)

  await getButton(page, 'Set up').click()
  await getPasswordField(page).fill(ADMIN.password)
  await getSignInButton(page).click()
  await submitCode(page)
  await getButton(page, 'I have saved them').click()
  await expect(page.getByText('10 left')).toBeVisible()
  await expect(page.getByRole('dialog')).toHaveCount(0)
  await expect(page.locator('.notice')).toHaveCount(0)
})
