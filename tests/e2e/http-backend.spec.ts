import { ACCOUNT } from '../support/backends/account.ts'
import {
  expectHomePage,
  fetchStatus,
  readBrowserStorage,
  getSignedInUser,
} from '../support/backends/contract.ts'
import { STEP_ANSWER } from '../support/backends/mock-apis.ts'
import { submitAnswer, startSiteWithMockApi } from '../support/backends/sites.ts'
import { expect, getNameField, signIn, skipBackdrop, test } from '../support/browser.ts'
import { listen } from '../support/listen.ts'

test.beforeEach(({ context }) => skipBackdrop(context))

test('a token is shared between tabs only if the config allows it and the visitor opts in', async ({
  page,
  context,
  stopAfterTest,
}) => {
  const defaultSite = await stopAfterTest(startSiteWithMockApi('vben'))
  await page.goto(`${defaultSite.url}/login`)
  await expect(getNameField(page)).toBeVisible()
  await expect(page.getByRole('checkbox')).toHaveCount(0)

  const { url } = await stopAfterTest(startSiteWithMockApi('vben', { overrides: { remember: true } }))
  const otherTab = await context.newPage()
  for (const remember of [false, true]) {
    await page.goto(`${url}/login`)
    await page.getByLabel('Keep me signed in').setChecked(remember)
    await signIn(page, ACCOUNT)
    await expectHomePage(page)
    await otherTab.goto(`${url}/apps`)
    await expect(otherTab.getByRole('heading')).toHaveText(remember ? 'Hello, Member' : 'Sign in')
    await page.getByRole('button', { name: 'Sign out' }).click()
    await expect(getNameField(page)).toBeVisible()
    expect(JSON.stringify(await readBrowserStorage(page))).not.toContain('foyer.tokens')
  }
})

test("a wrong answer replaces the captcha, and the user is read from the recipe's JSON paths", async ({
  page,
  stopAfterTest,
}) => {
  const { url } = await stopAfterTest(startSiteWithMockApi('RuoYi'))
  await page.goto(`${url}/login`)
  await signIn(page, ACCOUNT)
  await expect(page.getByRole('img', { name: /distorted/ })).toHaveJSProperty('naturalWidth', 1)
  await submitAnswer(page, '1')
  await expect(page.getByRole('alert')).toHaveText('验证码错误')
  await submitAnswer(page, STEP_ANSWER)
  await expectHomePage(page)
  const { email } = ACCOUNT
  expect(await getSignedInUser(page)).toEqual({
    name: 'Member',
    username: email,
    email,
    groups: ['common'],
    admin: false,
  })
})

test('a disabled captcha is skipped, and sign-in works with sessionStorage blocked', async ({
  page,
  stopAfterTest,
}) => {
  const { url } = await stopAfterTest(startSiteWithMockApi('RuoYi', { captchaEnabled: false }))
  await page.addInitScript(() =>
    Object.defineProperty(window, 'sessionStorage', { get: () => JSON.parse('blocked') }),
  )
  await page.goto(`${url}/login`)
  await signIn(page, ACCOUNT)
  await expectHomePage(page)
  expect(await fetchStatus(page, 'getInfo')).toBe(200)
})

test('a rate limit shows its delay, a pending code grants no access, and a code may contain a space', async ({
  page,
  stopAfterTest,
}) => {
  const { url } = await stopAfterTest(startSiteWithMockApi('Laravel'))
  await page.goto(`${url}/login`)
  await signIn(page, { ...ACCOUNT, email: 'throttled' })
  await expect(page.getByRole('alert')).toContainText('in 42 seconds')
  await signIn(page, ACCOUNT)
  await submitAnswer(page, '000000')
  await expect(page.getByRole('alert')).toContainText('That code is wrong')
  expect(await fetchStatus(page, 'api/user')).toBe(401)
  await submitAnswer(page, STEP_ANSWER.replace(/.../, '$& '))
  await expectHomePage(page)
})

test('sign-in fails with the cause if the API is down or responds with HTML', async ({
  page,
  stopAfterTest,
}) => {
  for (const name of ['vben', 'Spring Security']) {
    const site = await stopAfterTest(startSiteWithMockApi(name))
    await site.backend.stop()
    await page.goto(`${site.url}/login`)
    for (const status of [undefined, 200, 502]) {
      const headers = { 'access-control-allow-origin': site.url, 'access-control-allow-credentials': 'true' }
      if (status)
        await page.route(`${site.backend.url}/**`, (route) => route.fulfill({ status, headers, body: '<p>' }))
      await page.reload()
      await signIn(page, ACCOUNT)
      await expect(page.getByRole('alert')).toContainText(
        status === 502 ? 'server has a problem' : 'cannot be reached',
      )
    }
  }
})

test("reports blocked cookies if the browser drops the API's session cookie", async ({
  page,
  stopAfterTest,
}) => {
  const site = await stopAfterTest(startSiteWithMockApi('Laravel'))
  const headers = { 'access-control-allow-origin': site.url, 'access-control-allow-credentials': 'true' }
  await page.route(`${site.backend.url}/login`, (route) =>
    route.fulfill({ headers, json: { two_factor: false } }),
  )
  await page.goto(`${site.url}/login`)
  await signIn(page, ACCOUNT)
  await expect(page.getByRole('alert')).toContainText('Allow cookies')
})

test('a cookie session survives a 500 from the user endpoint', async ({ page, stopAfterTest }) => {
  const site = await stopAfterTest(startSiteWithMockApi('Spring Security'))
  await page.goto(`${site.url}/login`)
  await signIn(page, ACCOUNT)
  await expectHomePage(page)

  const headers = { 'access-control-allow-origin': site.url, 'access-control-allow-credentials': 'true' }
  await page.route(`${site.backend.url}/me`, (route) => route.fulfill({ status: 500, headers }), { times: 1 })
  await page.reload()
  await expect(page.getByRole('alert')).toContainText('server has a problem')
  await page.getByRole('button', { name: 'Try again' }).click()
  await expectHomePage(page)
})

test('the static site shows no form inside a frame', async ({ page, stopAfterTest }) => {
  const { url } = await stopAfterTest(startSiteWithMockApi('vben'))
  const embedder = await stopAfterTest(
    listen((_request, response) =>
      response.setHeader('content-type', 'text/html').end(`<iframe src="${url}/login"></iframe>`),
    ),
  )
  await page.goto(embedder.url)
  const frame = page.frameLocator('iframe')
  await expect(frame.getByRole('link', { name: 'Open in a new tab' })).toHaveAttribute('href', `${url}/login`)
  await expect(frame.locator('form, input')).toHaveCount(0)
})
