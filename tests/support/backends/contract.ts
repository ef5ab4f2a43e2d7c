import { expect, signIn, skipBackdrop, test } from '../browser.ts'
import { listen } from '../listen.ts'
import { ACCOUNT } from './account.ts'
import { handleCors } from './mock-apis.ts'

const DEEP_LINK = '/apps?tab=2&sort=name#last'

/** Calls the `fetch` of `useSignedIn()` in the page, and returns the HTTP status. */
export const fetchStatus = (page, url) =>
  page.evaluate(async (url) => (await (await window.getSignedIn()).fetch(url)).status, url)

export const getSignedInUser = (page) => page.evaluate(async () => (await window.getSignedIn()).user.value)

export const readBrowserStorage = (page) =>
  page.evaluate(() => ({ session: { ...sessionStorage }, local: { ...localStorage } }))

export const expectHomePage = (page) => expect(page.getByText('You are signed in as')).toBeVisible()

/**
 * Defines the browser tests that every backend must pass. `startSite()` starts a site and its backend, and returns:
 * - `url` and `stop()`;
 * - `guardedPath`, an API path that responds with 200 to ACCOUNT and with 401 otherwise;
 * - `expireSession(page)`, which ends the session on the backend's side;
 * - optionally `signIn(page, account)` and `confirmSignOut(page)`, if the form and the button are not enough.
 */
export function defineBackendContract(name, startSite) {
  test.describe(`the ${name} backend`, () => {
    let site
    const signInAs = (page, account = ACCOUNT) => (site.signIn ?? signIn)(page, account)
    const expectForm = (page) => expect(page).toHaveURL((url) => url.href.startsWith(`${site.url}/login`))

    test.beforeAll(async () => (site = await startSite()))
    test.afterAll(() => site?.stop())
    test.beforeEach(({ context }) => skipBackdrop(context))

    test('rejects a wrong password, accepts the right one, keeps the session across a reload, and signs out', async ({
      page,
    }) => {
      await page.goto(site.url + DEEP_LINK)
      await expectForm(page)
      await signInAs(page, { ...ACCOUNT, password: 'not the password' })
      await expect(page.getByRole('alert')).toHaveText(
        /match|incorrect|No active account|密码错误|not completed/i,
      )
      expect(await fetchStatus(page, site.guardedPath)).toBe(401)

      await page.reload()
      await signInAs(page)
      await expect(page).toHaveURL(site.url + DEEP_LINK)
      await page.reload()
      await expectHomePage(page)
      expect(await getSignedInUser(page)).toMatchObject({
        name: expect.any(String),
        groups: expect.any(Array),
      })
      expect(await fetchStatus(page, site.guardedPath)).toBe(200)

      const { session, local } = await readBrowserStorage(page)
      expect(JSON.stringify(session)).not.toContain('lanterns')
      expect(Object.keys(local)).toEqual(['foyer.backdrop'])

      await page.getByRole('button', { name: 'Sign out' }).click()
      await site.confirmSignOut?.(page)
      await expect(page).toHaveURL(/\/(login|signed-out)$/)
      await page.goto(`${site.url}/apps`)
      await expectForm(page)
      expect(await fetchStatus(page, site.guardedPath)).toBe(401)
    })

    test.describe(() => {
      // The content security policy would block the cross-origin request, and hide what the backend sends.
      test.use({ bypassCSP: true })

      test('sends credentials to no other origin, and after a 401 redirects to the form and back', async ({
        page,
      }) => {
        await page.goto(site.url + DEEP_LINK)
        await signInAs(page)
        await expectHomePage(page)

        const receivedHeaders = []
        const otherOrigin = await listen((request, response) => {
          receivedHeaders.push(Object.keys(request.headers))
          if (!handleCors(request, response)) response.writeHead(401).end()
        })
        expect(await fetchStatus(page, otherOrigin.url).finally(otherOrigin.stop)).toBe(401)
        expect(receivedHeaders).toHaveLength(1)
        expect(receivedHeaders[0].filter((header) => /authorization|cookie|token/.test(header))).toEqual([])
        await expect(page).toHaveURL(site.url + DEEP_LINK)

        await site.expireSession(page)
        expect(await fetchStatus(page, site.guardedPath)).toBe(401)
        await expectForm(page)
        await signInAs(page)
        await expect(page).toHaveURL(site.url + DEEP_LINK)
        expect(await fetchStatus(page, site.guardedPath)).toBe(200)
      })
    })
  })
}
