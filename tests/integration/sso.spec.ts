import { getLaunchOptions } from '../../scripts/chromium.ts'
import { ageSessions } from '../server/support/age-sessions.ts'
import { signInAsAdmin } from '../server/support/client.ts'
import { ADMIN } from '../server/support/portal.ts'
import { expect, expectAccessible, signIn, skipBackdrop, test as base } from '../support/browser.ts'
import { findFreePort } from '../support/listen.ts'
import { GITEA_USER, startGitea } from './support/gitea.ts'
import { signInAtProvider, startProvider } from './support/oidc-provider.ts'

const test = base.extend({
  /** A portal and oidc-provider, which responds with 503 until `enableProvider` is called. */
  async sso({ context, start }, use) {
    await skipBackdrop(context)
    const provider = await startProvider()
    const portal = await start(provider.getPortalOptions({ allow: { domains: ['example.com'] } }))
    await use({ portal, url: portal.url, enableProvider: () => provider.registerPortal(portal.url) })
    await provider.stop()
  },
  async gitea({ context }, use) {
    await skipBackdrop(context)
    const gitea = await startGitea()
    await use(gitea)
    await gitea.stop()
  },
})

// By default, Playwright disables the back/forward cache.
test.use({ launchOptions: { ...getLaunchOptions(), ignoreDefaultArgs: ['--disable-back-forward-cache'] } })

const clickButton = (page, name) => page.getByRole('button', { name, exact: true }).click()
const clickProviderButton = (page) => clickButton(page, 'Continue with Acme ID')

async function grantAdminRole(portal, search) {
  const admin = await signInAsAdmin(portal)
  const { items } = await (await admin.get(`api/admin/users?search=${search}`)).json()
  await admin.post(`api/admin/users/${items[0].id}/make-admin`)
}

/** Starts an admin action that requires a recent sign-in. */
async function resetFactors(page, userName) {
  await page.getByRole('button', { name: userName }).click()
  await clickButton(page, 'Reset factors')
  await clickButton(page, 'Reset factors')
}

test('uses a provider that was down at startup once it is up, and keeps next', async ({ page, sso }) => {
  await page.goto(`${sso.url}/login?next=/account?a=1&b=2`)
  await clickProviderButton(page)
  await expect(page.getByRole('alert')).toContainText('That sign-in service cannot be reached')
  await expectAccessible(page)

  sso.enableProvider()
  await clickProviderButton(page)
  await signInAtProvider(page, 'olga')
  await expect(page).toHaveURL(`${sso.url}/account?a=1&b=2`)
  await expect(page.getByText('You sign in through Acme ID.')).toBeVisible()
})

test('keeps a next of 7,000 characters', async ({ page, sso }) => {
  sso.enableProvider()
  const next = `/account?a=${'x'.repeat(6970)}&b=2`
  await page.goto(`${sso.url}/login?${new URLSearchParams({ next })}`)
  await clickProviderButton(page)
  await signInAtProvider(page, 'olga')
  await expect(page).toHaveURL(sso.url + next)
})

test('shows a denial by the provider or by allow once, and keeps next', async ({ page, sso }) => {
  sso.enableProvider()
  await page.goto(`${sso.url}/login?next=/account`)
  await clickProviderButton(page)
  await clickButton(page, 'Refuse')
  await expect(page.getByRole('alert')).toContainText('That sign-in was not completed')

  await clickProviderButton(page)
  await signInAtProvider(page, 'guest')
  await expect(page.getByRole('alert')).toContainText('not allowed to sign in here')
  await page.reload()
  await expect(page.getByRole('alert')).toBeEmpty()
  await signIn(page, ADMIN)
  await expect(page).toHaveURL(`${sso.url}/account`)
})

test('keeps the form usable when it is restored from the back/forward cache', async ({
  page,
  context,
  sso,
}) => {
  sso.enableProvider()
  // Playwright cannot control a restored page, so a script in the page clicks the button.
  await context.addInitScript(() =>
    addEventListener('pageshow', ({ persisted }) => {
      if (persisted)
        [...document.querySelectorAll('button')].find((button) => /Acme ID/.test(button.textContent))?.click()
    }),
  )
  await page.goto(`${sso.url}/login`)
  await clickProviderButton(page)
  await expect(page.getByLabel('Account', { exact: true })).toBeVisible()
  const firstInteractionUrl = page.url()
  await page.evaluate(() => history.back())
  await expect.poll(() => page.url() !== firstInteractionUrl && page.url()).toMatch(/\/interaction\//)
})

test('makes the provider reauthenticate an admin, and returns to the admin page', async ({ page, sso }) => {
  sso.enableProvider()
  await page.goto(`${sso.url}/login`)
  await clickProviderButton(page)
  await signInAtProvider(page, 'olga')
  await expect(page).toHaveURL(`${sso.url}/apps`)
  await grantAdminRole(sso.portal, 'olga')
  ageSessions(sso.portal)

  await page.goto(`${sso.url}/admin?tab=users`)
  await resetFactors(page, /Ольга/)
  await clickProviderButton(page)
  // The provider has a session, so it shows its login page only because of max_age.
  await signInAtProvider(page, 'olga')
  await expect(page).toHaveURL(`${sso.url}/admin?tab=users`)
  const response = page.waitForResponse(/reset-factors/)
  await resetFactors(page, /Ольга/)
  expect((await response).status()).toBe(200)
})

test('signs in through Gitea, which cannot confirm an identity', async ({ page, start, gitea }) => {
  test.slow()
  await gitea.callApi('orgs', { username: 'finance' })
  const port = await findFreePort()
  const application = await gitea.callApi('user/applications/oauth2', {
    name: 'Foyer',
    confidential_client: true,
    redirect_uris: [`http://localhost:${port}/api/sso/gitea/callback`],
  })
  const provider = {
    id: 'gitea',
    name: 'Gitea',
    issuer: gitea.url,
    clientId: application.client_id,
    scopes: ['email', 'profile', 'groups'],
    groupsClaim: 'groups',
    allow: { groups: ['finance'] },
  }
  const portal = await start({
    config: `sso: ${JSON.stringify([provider])}`,
    env: { PORT: port, FOYER_SSO_GITEA_SECRET: application.client_secret },
  })
  await portal.command(['check'])

  await page.goto(`${portal.url}/login`)
  await clickButton(page, 'Continue with Gitea')
  await page.locator('#user_name').fill(GITEA_USER.username)
  await page.locator('#password').fill(GITEA_USER.password)
  await page.locator('#password').press('Enter')
  await page.locator('#authorize-app').click()
  await expect(page).toHaveURL(`${portal.url}/apps`)
  const { user } = await (await page.request.get(`${portal.url}/api/session`)).json()
  expect(user).toMatchObject({ email: GITEA_USER.email, groups: ['finance', 'finance:owners'] })

  // Gitea ignores max_age, and sends no auth_time.
  await grantAdminRole(portal, GITEA_USER.email)
  await page.goto(`${portal.url}/admin?tab=users`)
  await resetFactors(page, new RegExp(GITEA_USER.email))
  await clickButton(page, 'Continue with Gitea')
  await expect.poll(() => portal.output).toContain('the ID token has no auth_time')
  await expect(page.getByRole('alert').filter({ hasText: /sign in again/ })).toBeVisible()
})
