import { expect, expectAccessible, getNameField, signIn, skipBackdrop, test } from '../support/browser.ts'

test.beforeEach(({ context }) => skipBackdrop(context))

const displays = {
  'light, on a desktop': { colorScheme: 'light' },
  'dark, at 320 px': { colorScheme: 'dark', viewport: { width: 320, height: 568 } },
  'forced colors, at 32:9': { forcedColors: 'active', viewport: { width: 1920, height: 540 } },
}

for (const [display, options] of Object.entries(displays)) {
  test.describe(display, () => {
    test.use(options)

    test('pages have no axe violation and no horizontal overflow', async ({ page }) => {
      async function checkPage() {
        await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
        await expectAccessible(page)
        expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth)).toBe(0)
      }
      for (const path of ['/', '/nowhere', '/login']) {
        await page.goto(path)
        await checkPage()
      }
      await signIn(page, { email: `nobody-${Date.now()}`, password: 'wrong' })
      await expect(page.getByRole('alert')).not.toBeEmpty()
      await checkPage()
      await signIn(page)
      await expect(page).toHaveURL('/apps')
      await checkPage()
      await page.getByRole('button', { name: 'Backdrop', exact: true }).click()
      await expect(page.getByRole('radio', { name: 'Clouds' })).toBeVisible()
      await checkPage()
    })
  })
}

test.describe('a browser set to Chinese', () => {
  test.use({ locale: 'zh-CN' })

  test('gets Chinese, and a switch to English is remembered', async ({ page }) => {
    await page.goto('/login')
    await expect(page.getByRole('heading')).toHaveText('登录')
    await expect(page.locator('html')).toHaveAttribute('lang', 'zh-Hans')
    await page.getByLabel('语言').selectOption('English')
    await page.reload()
    await expect(page).toHaveTitle('Sign in · Foyer')
  })

  test("requests its messages once, without waiting for the app's code", async ({ page }) => {
    const messageRequests = []
    page.on(
      'request',
      (request) => request.url().includes('/locales-') && messageRequests.push(request.url()),
    )
    const preloaded = page.waitForRequest('**/zh-Hans/core.json')
    await page.route('**/assets/index-*.js', (route) => preloaded.then(() => route.continue()))
    await page.goto('/login')
    await expect(page.getByRole('heading')).toHaveText('登录')
    expect(messageRequests).toHaveLength(1)
  })

  test('gets the form in English if its messages fail to load', async ({ page }) => {
    await page.route('**/zh-Hans/core.json', (route) => route.fulfill({ status: 502 }))
    await page.goto('/login')
    await expect(getNameField(page)).toBeVisible()
    await expect(page.locator('html')).toHaveAttribute('lang', 'en')
  })
})

test('a stored language of "zh" selects Simplified Chinese', async ({ page }) => {
  await page.addInitScript(() => (localStorage['foyer.language'] = '"zh"'))
  await page.goto('/login')
  await expect(page.getByLabel('语言')).toHaveValue('zh-Hans')
})

test('a brand name that contains markup is shown as text', async ({ page, start }) => {
  const name = '</script><b>A&B $&'
  const { url } = await start({ config: `brand: { name: "${name}" }` })
  await page.goto(url)
  await expect(page.getByRole('heading')).toHaveText(name)
  await expect(page).toHaveTitle(name)
  await page.getByRole('link', { name: 'Sign in' }).click()
  await expect(page.getByText(name)).toBeVisible()
  await expect(page.locator('b')).toHaveCount(0)
})

test("the form uses the brand's logo, accent and style sheet", async ({ page, start }) => {
  const { url } = await start({
    config: 'brand: { name: Acme, logo: ./logo.svg, accent: "#7f1d1d", css: ./acme.css }',
    files: {
      'logo.svg':
        '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><rect width="90" height="30"/></svg>',
      'acme.css': ':root { --radius: 2px }',
    },
  })
  await page.goto(`${url}/login`)
  await expect(page.getByRole('img', { name: 'Acme' })).toHaveJSProperty('naturalWidth', 90)
  await expect(page.locator('.button.primary')).toHaveCSS('background-color', 'rgb(127, 29, 29)')
  await expect(getNameField(page)).toHaveCSS('border-radius', '2px')
})
