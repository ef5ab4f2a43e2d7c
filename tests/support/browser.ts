import AxeBuilder from '@axe-core/playwright'
import { test as base, expect } from '@playwright/test'
import { ACCOUNT, startSite } from './site.ts'

export { expect }

/**
 * Playwright's `test`, with these fixtures:
 * - `portal`: a site with the default config, shared per worker. It is the `baseURL`.
 * - `start(options)`: starts a site for this test only. See `startSite`.
 * - `stopAfterTest(promise)`: awaits a service, and calls its `stop()` when the test ends.
 *
 * Any uncaught error or content security policy violation fails the test.
 */
export const test = base.extend({
  portal: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern
    async ({}, use) => {
      const portal = await startSite()
      await use(portal)
      await portal.stop()
    },
    { scope: 'worker' },
  ],
  baseURL: ({ portal }, use) => use(portal.url),
  // eslint-disable-next-line no-empty-pattern
  async stopAfterTest({}, use) {
    const services = []
    await use(async (starting) => services[services.push(await starting) - 1])
    await Promise.all(services.map((service) => service.stop()))
  },
  start: ({ stopAfterTest }, use) => use((options) => stopAfterTest(startSite(options))),
  async context({ context }, use) {
    const errors = []
    context.on('weberror', (event) => errors.push(event.error().message))
    context.on(
      'console',
      (message) => /Content.Security.Policy/i.test(message.text()) && errors.push(message.text()),
    )
    await use(context)
    expect(errors).toEqual([])
  },
})

/** Selects the effect `none`, which uses no GPU or CPU, for tests that are not about the backdrop. */
export const skipBackdrop = (context) =>
  context.addInitScript(() => origin !== 'null' && (localStorage['foyer.backdrop'] ??= '{"effect":"none"}'))

export const getNameField = (page) => page.getByLabel('E-mail or username')
export const getPasswordField = (page) => page.getByLabel('Password', { exact: true })
export const getSignInButton = (page) => page.getByRole('button', { name: 'Sign in', exact: true })

export async function signIn(page, { email, password } = ACCOUNT) {
  await getNameField(page).fill(email)
  await getPasswordField(page).fill(password)
  await getSignInButton(page).click()
}

export const expectBackdrop = (page, status) =>
  expect(page.locator('[data-backdrop]')).toHaveAttribute('data-backdrop', status)

export async function expectAccessible(page) {
  // The default mode opens a tab per check to reach cross-origin frames, and the app has none.
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze()
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`)).toEqual([])
}

/** Returns a screenshot of the backdrop, with the page content hidden. */
export async function captureBackdrop(page, options) {
  const setVisibility = (visibility) =>
    page.locator('.screen').evaluate((screen, value) => (screen.style.visibility = value), visibility)
  await setVisibility('hidden')
  const screenshot = await page.screenshot({ animations: 'disabled', ...options })
  await setVisibility('')
  return screenshot
}
