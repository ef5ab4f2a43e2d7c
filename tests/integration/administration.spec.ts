import { readFileSync } from 'node:fs'
import { MAX_FAILURES_PER_ACCOUNT } from '../../src/server/auth/rate-limit.ts'
import { getButton } from '../e2e/portal/support.ts'
import { createHttpClient, getOutcome, PASSWORD } from '../server/support/client.ts'
import { expect, expectAccessible, signIn, skipBackdrop, test } from '../support/browser.ts'
import { JOHN, startSlapd } from './support/slapd.ts'

const LEDGER_URL = 'http://localhost:1/'
const CONFIG = `apps: [{ name: Ledger, url: "${LEDGER_URL}", groups: [finance] }]`
const MISSPELLED_EMAIL = 'mary.watsno@example.com'
const EMAIL = 'mary.watson@example.com'

/** 3,000 users, as a spreadsheet saves them. Ten are in the group `auditors`. */
const USERS_CSV = [
  '\ufeffName;Email;Groups',
  `Mary Jane Watsno;${MISSPELLED_EMAIL};auditors`,
  ...Array.from(
    { length: 2999 },
    (_, index) => `User ${index};user${index}@example.com;${index < 9 ? 'auditors' : 'staff'}`,
  ),
].join('\r\n')

const DEVICES = {
  desktop: { viewport: { width: 1440, height: 900 } },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
}

const getRows = (page) => page.locator('.paginated-list').getByRole('listitem')
const openTab = (page, name) => page.getByRole('link', { name, exact: true }).click()

async function expectNoHorizontalOverflow(page) {
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize().width)
}

/** Imports `USERS_CSV`, and returns the CSV file of invitation links. */
async function importUsers(page) {
  await openTab(page, 'Users')
  await getButton(page, 'Import').click()
  await page
    .locator('[type=file]')
    .setInputFiles({ name: 'users.csv', mimeType: 'text/csv', buffer: Buffer.from(USERS_CSV) })
  await page.getByLabel('Invitations for the new users').selectOption('links')
  await getButton(page, 'Import 3,000 users').click()
  await expect(page.getByText('Imported: 3,000 new, 0 changed.')).toBeVisible({ timeout: 60_000 })
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download the links' }).click(),
  ])
  await getButton(page, 'Close').click()
  await expect(page.getByText('3,001 users')).toBeVisible()
  return readFileSync(await download.path(), 'utf8')
}

for (const [deviceName, device] of Object.entries(DEVICES))
  test.describe(deviceName, () => {
    test.use(device)

    test('imports 3,000 users, corrects one, adds ten to a group and lifts a lockout', async ({
      page,
      context,
      browser,
      start,
    }) => {
      const portal = await start({ config: CONFIG })
      await skipBackdrop(context)
      await page.goto(`${portal.url}/admin`)
      await signIn(page)
      const linksCsv = await importUsers(page)

      await using userContext = await browser.newContext({ ...device, locale: 'en-GB' })
      await skipBackdrop(userContext)
      const userPage = await userContext.newPage()
      const requestGate = () =>
        userPage.request.get(`${portal.url}/gate/auth-request`, { headers: { 'x-original-url': LEDGER_URL } })
      const linkRow = linksCsv.split('\n').find((line) => line.includes(MISSPELLED_EMAIL))
      await userPage.goto(/http[^,"\s]+/.exec(linkRow)[0])
      await userPage.getByLabel('New password', { exact: true }).fill(PASSWORD)
      await getButton(userPage, 'Save password').click()
      await userPage.getByRole('link', { name: 'Sign in' }).click()
      await signIn(userPage, { email: MISSPELLED_EMAIL, password: PASSWORD })
      await expect(userPage).toHaveURL(/apps$/)
      expect((await requestGate()).status()).toBe(403)

      await page.getByLabel('Search users').fill('Watsno, Mary')
      await expect(getRows(page)).toHaveCount(1)
      await getRows(page).getByRole('button').click()
      await page.getByLabel('Name', { exact: true }).fill('Mary Jane Watson')
      await page.getByLabel('E-mail', { exact: true }).fill(EMAIL)
      await getButton(page, 'Save').click()
      await expect(page.getByText('Done.')).toBeVisible()
      await getButton(page, 'Close').click()

      await page.getByLabel('Search users').fill('auditors')
      await expect(getRows(page)).toHaveCount(10)
      await page.getByLabel('Select all on this page').check()
      await expectNoHorizontalOverflow(page)
      await getButton(page, 'Add to group').click()
      await getButton(page, 'Use finance').click()
      await getButton(page.getByRole('dialog'), 'Add to group').click()
      await expect(page.getByText('10 users were changed.')).toBeVisible()

      await userPage.reload()
      await expect(userPage.getByRole('link', { name: /Ledger/ })).toBeVisible()
      await expect(userPage.getByRole('main')).toContainText('Mary Jane Watson')
      expect((await requestGate()).headers()).toMatchObject({
        'remote-name': 'Mary Jane Watson',
        'remote-email': EMAIL,
        'remote-groups': expect.stringContaining('finance'),
      })

      await userContext.clearCookies()
      const client = createHttpClient(portal)
      for (let attempt = 0; attempt < MAX_FAILURES_PER_ACCOUNT; attempt++)
        expect(await getOutcome(client.signIn(EMAIL, 'an incorrect password'))).toBe('wrong-credentials')
      await userPage.goto(`${portal.url}/login`)
      await signIn(userPage, { email: EMAIL, password: PASSWORD })
      await expect(userPage.getByRole('alert')).toContainText('Too many')

      await openTab(page, 'Overview')
      await expect(page.locator('figcaption')).toContainText(/2 Sign-ins\s*1[01] Failures/)
      await expectNoHorizontalOverflow(page)
      await expectAccessible(page)
      await getButton(page, 'Unlock Mary Jane Watson').click()
      await expect(page.getByText('Nobody is locked out.')).toBeVisible()
      await signIn(userPage, { email: EMAIL, password: PASSWORD })
      await expect(userPage).toHaveURL(/apps$/)
      expect((await requestGate()).ok()).toBe(true)

      await openTab(page, 'Audit log')
      for (const text of [
        /Lockout lifted.*mary\.watson@/,
        /Groups changed.*finance.*mary\.watson@/,
        /Name changed.*Mary Jane Watsno → Mary Jane Watson/,
        /Address or username changed.*mary\.watsno@example\.com → mary\.watson@/,
        /Users imported.*3000 new, 0 changed/,
      ]) {
        await page.getByLabel('Event', { exact: true }).selectOption(text.source.split('.*')[0])
        await expect(getRows(page).filter({ hasText: text })).toHaveCount(1)
      }
    })
  })

test('marks a user who has left the directory, and shows the health of the directory', async ({
  page,
  context,
  start,
  stopAfterTest,
}) => {
  const slapd = await stopAfterTest(startSlapd())
  const portal = await start(slapd.getPortalOptions({ url: slapd.startTlsUrl, recheckMinutes: 0.01 }))
  const client = createHttpClient(portal)
  expect(await getOutcome(client.signIn(JOHN.username, JOHN.password))).toBe('signed-in')
  await slapd.deleteEntry(JOHN.dn)
  await expect.poll(client.user).toBeNull()

  await skipBackdrop(context)
  await page.goto(`${portal.url}/admin`)
  await signIn(page)
  await expect(page.getByRole('listitem').filter({ hasText: 'Directory' })).toContainText('Reachable')
  await page.getByRole('link', { name: 'Left the directory 1' }).click()
  await expect(getRows(page)).toContainText([JOHN.name])
  await expect(getRows(page)).toContainText('Left the directory')
  await getRows(page).getByRole('button').click()
  await expect(page.getByRole('textbox', { name: 'Groups' })).not.toBeEditable()
  await expect(getButton(page, 'Save')).toHaveCount(0)
})
