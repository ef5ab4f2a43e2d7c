import { ACCOUNT } from '../support/backends/account.ts'
import { expectHomePage, fetchStatus, getSignedInUser } from '../support/backends/contract.ts'
import { startSiteWithProvider } from '../support/backends/sites.ts'
import { expect, skipBackdrop, test } from '../support/browser.ts'

const getProviderButton = (page) => page.getByRole('button', { name: 'Continue with Acme ID' })

test.beforeEach(({ context }) => skipBackdrop(context))

test('an expired token is renewed without a redirect, and sign-out ends the session at the provider', async ({
  page,
  stopAfterTest,
}) => {
  const site = await stopAfterTest(startSiteWithProvider())
  await page.goto(`${site.url}/login`)
  await site.signIn(page, ACCOUNT)
  await expectHomePage(page)
  expect(await getSignedInUser(page)).toMatchObject({
    name: 'Member',
    email: ACCOUNT.email,
    groups: ['finance'],
  })
  await site.expireAccessTokens()
  expect(await fetchStatus(page, site.guardedPath)).toBe(200)

  await page.getByRole('button', { name: 'Sign out' }).click()
  await site.confirmSignOut(page)
  await getProviderButton(page).click()
  await expect(page.getByLabel('Secret')).toBeVisible()
  await page.goBack()
  await expect(getProviderButton(page)).toHaveAttribute('aria-disabled', 'false')
})

test('with no refresh token, the session ends when the token does', async ({ page, stopAfterTest }) => {
  const site = await stopAfterTest(startSiteWithProvider({ refresh: false }))
  await page.goto(`${site.url}/login`)
  await site.signIn(page, ACCOUNT)
  await expectHomePage(page)
  await page.clock.setFixedTime(Date.now() + 2 * 3600_000)
  await page.reload()
  await expect(getProviderButton(page)).toBeVisible()
})

test('rejects an authorization response with another state, and reports an unreachable provider', async ({
  page,
  stopAfterTest,
}) => {
  const site = await stopAfterTest(startSiteWithProvider())
  await page.goto(`${site.url}/login`)
  await getProviderButton(page).click()
  await expect(page.getByLabel('Secret')).toBeVisible()
  await page.goto(`${site.url}/login?code=made-up&state=another`)
  await expect(page.getByRole('alert')).toContainText('not completed')
  await expect(page).toHaveURL(`${site.url}/login`)

  await site.backend.stop()
  await getProviderButton(page).click()
  await expect(page.getByRole('alert')).toContainText('cannot be reached')
})
