import { readFileSync } from 'node:fs'
import {
  expect,
  expectAccessible,
  getNameField,
  getPasswordField,
  signIn,
  getSignInButton,
  skipBackdrop,
  test,
} from '../../support/browser.ts'
import { ageSessions } from '../../server/support/age-sessions.ts'
import { signInAsAdmin } from '../../server/support/client.ts'
import { ADMIN } from '../../server/support/portal.ts'
import { dropNextResponse, getButton } from './support.ts'

const getRows = (page) => page.locator('.paginated-list').getByRole('listitem')
const getGroupsField = (page) => page.getByRole('textbox', { name: 'Groups' })
const getDialog = (page) => page.getByRole('dialog')

const APPS_CONFIG = `apps:
  - { name: Ledger, url: "http://localhost:1", groups: [finance] }
  - { name: Payroll, url: "http://localhost:2", groups: [payrol] }`

async function downloadExport(page) {
  const [download] = await Promise.all([page.waitForEvent('download'), getButton(page, 'Export CSV').click()])
  return readFileSync(await download.path(), 'utf8')
}

async function confirmAction(page, action) {
  await getButton(page, action).click()
  await expect(page.getByRole('button', { name: 'Cancel' })).toBeFocused()
  await getButton(page, action).click()
}

test.beforeEach(({ context }) => skipBackdrop(context))

test('paginates, searches and edits users, and lists each change in the audit log', async ({
  page,
  start,
}) => {
  const portal = await start()
  const client = await signInAsAdmin(portal)
  for (let index = 10; index < 40; index++)
    await client.post('api/admin/users', { name: `User ${index}`, email: `user${index}@example.com` })
  await client.post('api/admin/users', { name: '<b>Józef</b>', email: 'jk@example.com' })
  await page.goto(`${portal.url}/admin?tab=users`)
  await signIn(page)
  await expect(getRows(page)).toHaveCount(25)
  await getButton(page, 'Next').click()
  await expect(getRows(page)).toHaveCount(7)
  await expect(getRows(page).first()).toBeInViewport()
  await page.keyboard.press('Tab')
  await expect(page.getByLabel('Select all on this page')).toBeFocused()

  await page.getByLabel('Search users').fill('jozef')
  await expect(getRows(page)).toHaveText([/<b>Józef<\/b>/])
  await expectAccessible(page)
  await getRows(page).click()
  await getGroupsField(page).fill('finance，销售')
  await getButton(page, 'Save').click()
  await expect(getRows(page)).toContainText('finance, 销售')
  await confirmAction(page, 'Disable')
  await expect(getDialog(page)).toContainText('Disabled')
  await expectAccessible(page)
  await confirmAction(page, 'Delete')
  await expect(page.getByText('Nobody matches.')).toBeVisible()

  await page.getByLabel('Search users').clear()
  await page.getByLabel('State').selectOption('Admins')
  await expect(getRows(page)).toHaveCount(1)
  await getRows(page).click()
  await confirmAction(page, 'Remove admin rights')
  await expect(getDialog(page)).toContainText('This is the last admin')
  await page.keyboard.press('Escape')

  await page.emulateMedia({ colorScheme: 'dark' })
  await page.setViewportSize({ width: 320, height: 640 })
  await page.getByRole('link', { name: 'Audit log' }).click()
  await page.getByLabel('Person or IP address').fill('user 1')
  await getButton(page, 'User 12 · user12@example.com').click()
  await expect(getRows(page)).toHaveCount(2)
  await page.getByLabel('Person or IP address').fill('jk@example.com')
  await expect(getRows(page)).toHaveText([
    /User deleted/,
    /User disabled/,
    /Groups changed/,
    /Link issued/,
    /User created/,
  ])
  await expectAccessible(page)
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320)
  await page.getByLabel('Event', { exact: true }).selectOption('groups-changed')
  await expect(getRows(page)).toHaveCount(1)
  expect(await downloadExport(page)).toMatch(/^\ufeffat,.*\r\n.*"finance, 销售",.*\r\n$/)
  await page.getByLabel('To', { exact: true }).fill('2020-01-01')
  await expect(page.getByText('No events match.')).toBeVisible()
})

test('reauthenticates for an invitation, whose copied link creates a user without admin rights', async ({
  page,
  context,
  start,
}) => {
  const portal = await start()
  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  await page.goto(`${portal.url}/admin?tab=users`)
  await signIn(page)
  await getButton(page, 'Invite').click()
  ageSessions(portal)
  await page.getByLabel('Name', { exact: true }).fill('Ann')
  await page.getByLabel('E-mail', { exact: true }).fill('ann@example.com')
  await expectAccessible(page)
  await getButton(page, 'Create the link').click()
  await getPasswordField(page).fill(ADMIN.password)
  await getSignInButton(page).click()
  await getButton(page, 'Copy the link').click()
  await expect(getDialog(page)).toContainText('Copied')

  // The admin is still signed in in this browser.
  await page.goto(await page.evaluate(() => navigator.clipboard.readText()))
  await page.getByLabel('New password', { exact: true }).fill(ADMIN.password)
  await getButton(page, 'Save password').click()
  await page.getByRole('link', { name: 'Sign in' }).click()
  await expect(getNameField(page)).toHaveValue('ann@example.com')
  await signIn(page, { ...ADMIN, email: 'ann@example.com' })
  await expect(page).toHaveURL(/apps$/)
  await page.goto(`${portal.url}/admin?tab=users`)
  await expect(page.getByRole('heading', { name: 'This page is for administrators' })).toBeVisible()
  await expectAccessible(page)
})

test('lets only an admin publish a backdrop from the studio, and unpublish it', async ({ page, start }) => {
  const portal = await start({ config: 'backdrop: { landing: { effect: none }, login: { effect: none } }' })
  const fetchLoginHtml = async () => (await fetch(`${portal.url}/login`)).text()
  const publishButton = page.getByRole('button', { name: 'Publish to everyone' })
  await page.goto(`${portal.url}/studio`)
  await getButton(page, 'Use this look').click()
  await expect(getDialog(page)).toBeVisible()
  await expect(publishButton).toHaveCount(0)

  await page.goto(`${portal.url}/admin?tab=look`)
  await signIn(page)
  await page.getByRole('link', { name: 'Open the studio' }).click()
  await page.getByRole('radio', { name: 'Dusk' }).check()
  await getButton(page, 'Use this look').click()
  await publishButton.click()
  await expect(getDialog(page)).toContainText('Published.')
  await expectAccessible(page)
  expect(await fetchLoginHtml()).toContain('"preset":"dusk"')
  await getButton(page, 'Go back to the file’s look').click()
  await expect(getDialog(page)).toContainText('Everyone sees the look from foyer.yaml.')
  expect(await fetchLoginHtml()).not.toContain('dusk')
})

test('discards a request that waits for reauthentication when the page is left', async ({ page, start }) => {
  const portal = await start()
  await page.goto(`${portal.url}/login`)
  await signIn(page)
  await page.getByRole('link', { name: 'Admin' }).click()
  await page.getByRole('link', { name: 'Users', exact: true }).click()
  ageSessions(portal)
  await getRows(page).getByRole('button').click()
  await confirmAction(page, 'Reset factors')
  await expect(getPasswordField(page)).toBeVisible()
  await page.goBack()
  await page.goBack()
  await page.getByRole('link', { name: 'Admin' }).click()
  await page.getByRole('link', { name: 'Users', exact: true }).click()
  await expect(getRows(page)).toHaveCount(1)
  await expect(getDialog(page)).toHaveCount(0)
})

/** Starts a portal with the user Ann in `finance` and `staff`, and opens the admin page. */
async function openUserList({ page, start }) {
  const portal = await start({ config: APPS_CONFIG })
  const otherAdmin = await signInAsAdmin(portal)
  await otherAdmin.post('api/admin/users', {
    name: 'Ann',
    email: 'ann@example.com',
    groups: ['finance', 'staff'],
  })
  const fetchAnn = async () => (await (await otherAdmin.get('api/admin/users?search=ann')).json()).items[0]
  async function setGroups(groups) {
    const { id, version } = await fetchAnn()
    expect((await otherAdmin.post(`api/admin/users/${id}/groups`, { groups, version })).status).toBe(200)
  }
  await page.goto(`${portal.url}/admin?tab=users`)
  await signIn(page)
  const row = getRows(page).filter({ hasText: 'ann@example.com' })
  await expect(row).toContainText('finance, staff')
  return { otherAdmin, row, fetchAnn, setGroups }
}

test('loads the current user into the dialog, and shows a conflict on a stale save', async ({
  page,
  start,
}) => {
  const { row, fetchAnn, setGroups } = await openUserList({ page, start })
  const groupsField = getGroupsField(page)
  await setGroups(['staff'])
  await row.click()
  await expect(groupsField).toHaveValue('staff')
  await expect(row).not.toContainText('finance')

  await groupsField.fill('staff, wiki')
  await setGroups(['sales'])
  await getButton(page, 'Save').click()
  await expect(page.getByRole('alert')).toContainText('Someone else changed this user')
  await expect(groupsField).toHaveValue('sales')
  expect((await fetchAnn()).groups).toEqual(['sales'])

  await groupsField.fill('sales, wiki')
  await getButton(page, 'Save').click()
  await expect(getDialog(page)).toContainText('Done.')
  expect((await fetchAnn()).groups).toEqual(['sales', 'wiki'])
})

test('shows the saved state after a lost response, and a failure after a lost request', async ({
  page,
  start,
}) => {
  const { row } = await openUserList({ page, start })
  await row.click()
  await dropNextResponse(page, 'admin/users/*/disable')
  await confirmAction(page, 'Disable')
  await expect(getButton(page, 'Enable')).toBeVisible()
  await expect(row).toContainText('Disabled')

  await page.route('**/api/admin/users/*/enable', (route) => route.abort(), { times: 1 })
  await confirmAction(page, 'Enable')
  await expect(page.getByRole('alert')).toContainText('cannot be reached')
  await getButton(page, 'Cancel').click()

  await dropNextResponse(page, 'admin/users/*/delete')
  await confirmAction(page, 'Delete')
  await expect(getDialog(page)).toHaveCount(0)
  await expect(row).toHaveCount(0)
})

test('describes sign-in methods and failure causes in the audit log', async ({ page }) => {
  await page.goto('/admin?tab=audit')
  await signIn(page, { ...ADMIN, password: 'an incorrect password' })
  await expect(page.getByRole('alert')).toContainText('do not match')
  await signIn(page)
  await expect(getRows(page).nth(0)).toContainText('Signed inPassword')
  await expect(getRows(page).nth(1)).toContainText('Sign-in failedPassword · Wrong name or password')
})

const uploadCsv = (page, content) =>
  page
    .locator('[type=file]')
    .setInputFiles({ name: 'users.csv', mimeType: 'text/csv', buffer: Buffer.from(content) })

test('keeps the filter and page in the URL, and leaves a page whose last row is deleted', async ({
  page,
  context,
  start,
}) => {
  const portal = await start()
  const client = await signInAsAdmin(portal)
  for (let index = 10; index < 61; index++)
    await client.post('api/admin/users', { name: `User ${index}`, email: `user${index}@example.com` })
  await page.goto(`${portal.url}/admin?tab=users`)
  await signIn(page)
  await page.getByLabel('State').selectOption('Invited')
  await expect(page.getByText('51 users')).toBeVisible()
  await getButton(page, 'Next').click()
  await expect(page.getByText('Page 2')).toBeVisible()
  await getButton(page, 'Next').click()
  await expect(getRows(page)).toHaveText([/User 60/])

  await page.reload()
  await expect(page.getByLabel('State')).toHaveValue('invited')
  await getRows(page).getByRole('button').click()
  await confirmAction(page, 'Delete')
  await expect(page.getByText('Page 2')).toBeVisible()
  await expect(getRows(page).first()).toContainText('User 35')

  await page.getByLabel('Sort by').selectOption('Name, Z to A')
  await expect(getRows(page).first()).toContainText('User 59')
  await page.goBack()
  await expect(page.getByLabel('Sort by')).toHaveValue('')
  await expect(getRows(page).first()).toContainText('User 35')

  await page.getByRole('link', { name: 'Audit log' }).click()
  await page.getByLabel('Person or IP address').fill('12 user')
  await expect(getRows(page)).toHaveCount(2)
  const lines = (await downloadExport(page)).trim().split('\r\n')
  expect(lines).toEqual([
    expect.stringContaining('UTC'),
    ...Array(2).fill(expect.stringContaining('user12@')),
  ])

  await context.clearCookies()
  await getButton(page, 'Export CSV').click()
  await signIn(page)
  await expect(page.getByLabel('Person or IP address')).toHaveValue('12 user')
})

test('keeps unsaved groups across another action, and edits members on the group page', async ({
  page,
  start,
}) => {
  const { row, fetchAnn } = await openUserList({ page, start })
  await row.click()
  await expect(getDialog(page)).toContainText('Ledger Through the group finance')
  await expect(getDialog(page)).toContainText('Payroll No access without the group payrol')
  await getGroupsField(page).fill('sales; staff; fin')
  await getButton(page, 'Use finance').click()
  await confirmAction(page, 'End sessions')
  await expect(getDialog(page)).toContainText('Not saved yet')
  await getButton(page, 'Save').click()
  await expect(row).toContainText('sales')
  expect((await fetchAnn()).groups.toSorted()).toEqual(['finance', 'sales', 'staff'])
  await page.keyboard.press('Escape')

  await page.getByRole('link', { name: 'Groups' }).click()
  await expect(getRows(page).filter({ hasText: 'finance' })).toHaveText(/1 member\s*Local\s*Ledger/)
  await expectAccessible(page)
  await getRows(page).filter({ hasText: 'Configured, but empty' }).click()
  await expect(page.getByText('nobody is in it')).toBeVisible()
  await getButton(page, 'Add members').click()
  await getButton(page, 'Add Ann').click()
  await expect(page.getByText('nobody is in it')).toHaveCount(0)
  await expectAccessible(page)
  await page.keyboard.press('Escape')
  await page.getByLabel('Select Ann').check()
  await getButton(page, 'Remove from group').click()
  await getButton(getDialog(page), 'Remove from group').click()
  await expect(page.getByText('1 user was changed.')).toBeVisible()
  expect((await fetchAnn()).groups).not.toContain('payrol')
})

test('names the problems of a CSV file, and reauthenticates to import the corrected one', async ({
  page,
  start,
}) => {
  const portal = await start()
  await page.goto(`${portal.url}/admin?tab=users`)
  await signIn(page)
  await getButton(page, 'Import').click()
  await uploadCsv(page, Buffer.from('name,email\nJos\xe9,jose@example.com', 'latin1'))
  await expect(getDialog(page)).toContainText('the format “CSV UTF-8”')
  await uploadCsv(page, 'name,email\nAnn,ann@example.com\nBob,bob.example.com')
  await expect(page.getByRole('row').last()).toHaveText(
    /^3.*e-mail address is missing or invalid.*bob\.example/,
  )
  await expectAccessible(page)

  await uploadCsv(page, 'name,email\nAnn,ann@example.com\nBob,bob@example.com')
  ageSessions(portal)
  await getButton(page, 'Import 2 users').click()
  await getPasswordField(page).fill(ADMIN.password)
  await getSignInButton(page).click()
  await expect(page.getByText('Imported: 2 new, 0 changed.')).toBeVisible()
  await page.keyboard.press('Escape')
  await expect(getRows(page)).toHaveCount(3)

  const exportedCsv = await downloadExport(page)
  await getButton(page, 'Import').click()
  await uploadCsv(page, exportedCsv)
  await expect(getDialog(page)).toContainText('There is nothing to import.')
})
