import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { ageSessions } from '../server/support/age-sessions.ts'
import { createAuthenticator } from '../server/support/authenticator.ts'
import {
  expect,
  expectAccessible,
  getNameField,
  getPasswordField,
  signIn,
  skipBackdrop,
  test,
} from '../support/browser.ts'
import { ADMIN } from '../server/support/portal.ts'
import {
  dropNextResponse,
  getButton,
  getCodeField,
  readTotpKey,
  recordRequests,
  submitCode,
} from '../e2e/portal/support.ts'

test.beforeEach(({ context }) => skipBackdrop(context))

test('enrolls at sign-in, then rejects a wrong code and accepts a pasted code and a recovery code', async ({
  page,
  context,
  start,
}) => {
  const { url } = await start({ config: 'secondFactor: { required: everyone }' })
  const codeField = getCodeField(page)
  await page.goto(`${url}/login?next=/account`)
  await signIn(page, ADMIN)
  await expect(page.getByRole('img', { name: /QR code/ })).toBeVisible()
  await expect(codeField).toBeFocused()
  await expectAccessible(page)
  const authenticator = createAuthenticator(await readTotpKey(page))

  const otherTab = await context.newPage()
  await otherTab.goto(`${url}/apps`)
  await expect(otherTab).toHaveURL(/\/login\?/)
  await expect(getCodeField(otherTab)).toBeVisible()
  await otherTab.close()

  await codeField.fill(await authenticator.next())
  await codeField.press('Enter')
  await expect(page.getByRole('heading', { name: 'Save your recovery codes' })).toBeFocused()
  await expectAccessible(page)
  const [recoveryCode] = await page.getByRole('listitem').allTextContents()
  const download = page.waitForEvent('download')
  await page.getByRole('link', { name: 'Download' }).click()
  expect((await download).suggestedFilename()).toBe('recovery-codes.txt')
  await getButton(page, 'I have saved them').click()
  await expect(page).toHaveURL(`${url}/account`)
  await expect(page.getByText('Your organisation requires it.')).toBeVisible()

  async function openCodeStep() {
    await context.clearCookies()
    await page.goto(`${url}/login`)
    await signIn(page)
    await expect(codeField).toBeFocused()
  }
  await openCodeStep()
  await expect(codeField).toHaveAttribute('autocomplete', 'one-time-code')
  await codeField.fill('000000')
  await codeField.press('Enter')
  await expect(page.getByRole('alert')).toContainText('That code is wrong')
  await expect(codeField).toBeFocused()
  await expectAccessible(page)
  await page.keyboard.insertText((await authenticator.next()).replace(/^.../, '$& '))
  await codeField.press('Enter')
  await expect(page).toHaveURL(`${url}/apps`)

  await openCodeStep()
  await getButton(page, 'Use a recovery code').click()
  await page.getByLabel('Recovery code').fill(recoveryCode)
  await getButton(page, 'Verify').click()
  await expect(page).toHaveURL(`${url}/apps`)

  await openCodeStep()
  await getButton(page, 'Back').click()
  await expect(getNameField(page)).toBeFocused()
  await signIn(page)
  await expect(codeField).toBeFocused()
  await context.clearCookies()
  await codeField.fill('123456')
  await codeField.press('Enter')
  await expect(page.getByRole('alert')).toContainText('That took too long')
  await expect(getNameField(page)).toBeVisible()
})

const REQUIRE_MFA = 'secondFactor: { required: everyone }'

const getUnsavedCodesPrompt = (page) => page.getByText('You have not saved your recovery codes.')

/** Moves the expiry of every challenge `minutes` earlier, as if that time had passed. */
function backdateChallenges({ baseDirectory }, minutes) {
  using database = new DatabaseSync(join(baseDirectory, 'data/foyer.db'), { timeout: 5000 })
  database.exec(
    `update challenge set expiresAt = strftime('%Y-%m-%dT%H:%M:%fZ', expiresAt, '-${minutes} minutes')`,
  )
}

test('continues from /setup to enrollment, whose key survives a reload and a timeout', async ({
  page,
  start,
}) => {
  const portal = await start({ config: REQUIRE_MFA, admin: false })
  await page.goto(portal.setupLink)
  await page.getByLabel('Your name').fill('Ann')
  await page.getByLabel('E-mail').fill(ADMIN.email)
  await getPasswordField(page).fill(ADMIN.password)
  await getButton(page, 'Create account').click()
  const key = await readTotpKey(page)

  await page.reload()
  expect(await readTotpKey(page)).toBe(key)

  backdateChallenges(portal, 31)
  await page.reload()
  await signIn(page)
  expect(await readTotpKey(page)).toBe(key)
  await submitCode(page)
  await getButton(page, 'I have saved them').click()
  await expect(page.getByRole('heading', { name: 'Hello, Ann' })).toBeVisible()
  await expect(getUnsavedCodesPrompt(page)).toHaveCount(0)
})

test('keeps the key on /account after a double click, reopening, a reload and 11 minutes', async ({
  page,
  start,
}) => {
  const portal = await start()
  await page.goto(`${portal.url}/account`)
  await signIn(page)
  const requests = recordRequests(page, 'account/second-factor/start')
  await getButton(page, 'Set up').evaluate((button) => [button.click(), button.click()])
  const key = await readTotpKey(page)
  expect(requests).toHaveLength(1)

  await page.keyboard.press('Escape')
  await getButton(page, 'Set up').click()
  expect(await readTotpKey(page)).toBe(key)
  await page.reload()
  await getButton(page, 'Set up').click()
  expect(await readTotpKey(page)).toBe(key)

  ageSessions(portal)
  backdateChallenges(portal, 11)
  await submitCode(page)
  await getPasswordField(page).fill(ADMIN.password)
  await getPasswordField(page).press('Enter')
  await expect(page.getByRole('heading', { name: 'Save your recovery codes' })).toBeVisible()
})

test('prompts for recovery codes after Escape and a reload, until they are saved', async ({
  page,
  start,
}) => {
  const { url } = await start()
  await page.goto(`${url}/account`)
  await signIn(page)
  await getButton(page, 'Set up').click()
  await submitCode(page)
  const codeItems = page.getByRole('dialog').getByRole('listitem')
  await expect(codeItems).toHaveCount(10)
  const firstCodes = await codeItems.allTextContents()
  // Browsers ignore a dialog's `cancel` handler on the second Escape.
  await page.keyboard.press('Escape')
  await page.keyboard.press('Escape')
  await expect(codeItems).toHaveText(firstCodes)

  const dialogTypes = []
  page.on('dialog', (dialog) => dialogTypes.push(dialog.type()) && dialog.accept())
  await page.reload()
  expect(dialogTypes).toEqual(['beforeunload'])
  await expect(getUnsavedCodesPrompt(page)).toBeVisible()
  await page.getByRole('link', { name: 'Apps' }).click()
  await expect(page.getByRole('heading', { name: /^Hello/ })).toBeVisible()
  await expectAccessible(page)

  await getButton(page, 'Get codes to save').click()
  await expect(codeItems).toHaveCount(10)
  expect(await codeItems.allTextContents()).not.toContain(firstCodes[0])
  await getButton(page, 'I have saved them').click()
  await expect(getUnsavedCodesPrompt(page)).toHaveCount(0)
  await page.reload()
  await expect(page.getByRole('heading', { name: /^Hello/ })).toBeVisible()
  await expect(getUnsavedCodesPrompt(page)).toHaveCount(0)
})

test('prompts for recovery codes after a reload during sign-in, then opens the app', async ({
  page,
  start,
}) => {
  const deepLink = 'http://localhost:8081/page?a=1#section'
  const { url } = await start({
    config: (port) =>
      `${REQUIRE_MFA}\nurl: http://localhost:${port}/\napps: [{ name: Wiki, url: "http://localhost:8081" }]`,
  })
  await page.route('http://localhost:8081/**', (route) => route.fulfill({ body: 'Wiki' }))
  page.on('dialog', (dialog) => dialog.accept())
  await page.goto(`${url}/login?${new URLSearchParams({ next: deepLink })}`)
  await signIn(page)
  await submitCode(page)
  await expect(getButton(page, 'I have saved them')).toBeVisible()

  await page.reload()
  await expect(page.getByRole('link', { name: 'Continue to Wiki' })).toHaveAttribute('href', deepLink)
  await getButton(page, 'Get codes to save').click()
  await getButton(page, 'I have saved them').click()
  await expect(page).toHaveURL(deepLink)
})

test('shows the enrollment and prompts for recovery codes if the response is lost', async ({
  page,
  context,
  start,
}) => {
  const { url } = await start()
  await page.goto(`${url}/account`)
  await signIn(page)
  await getButton(page, 'Set up').click()
  await dropNextResponse(page, 'account/second-factor/confirm')
  const authenticator = await submitCode(page)
  await expect(page.getByText('10 left')).toBeVisible()
  await expect(page.getByRole('dialog')).toHaveCount(0)
  await expect(getUnsavedCodesPrompt(page)).toBeVisible()

  await context.clearCookies()
  await page.reload()
  await signIn(page)
  await dropNextResponse(page, 'sign-in/code')
  await submitCode(page, authenticator)
  await expect(page).toHaveURL(`${url}/account`)
})
