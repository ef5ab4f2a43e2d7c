import { expect, expectBackdrop, signIn, skipBackdrop, test } from '../support/browser.ts'

const createConfig = (port) => `url: http://localhost:${port}/company/auth/
brand: { logo: ./logo.svg }`
const files = {
  'logo.svg': '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><rect width="1" height="1"/></svg>',
}

/** Collects the failed requests, and those outside the sub-path: Foyer serves these, but no proxy would forward them. */
function collectInvalidRequests(context, { url }) {
  const invalidRequests = []
  context.on('response', (response) => {
    const responseUrl = response.url()
    if (!responseUrl.startsWith(`${url}/`) || response.status() >= 400)
      invalidRequests.push(`${response.status()} ${responseUrl}`)
  })
  return invalidRequests
}

test('under a sub-path, a deep link leads through the form and survives a reload, in both languages', async ({
  page,
  context,
  start,
}) => {
  await skipBackdrop(context)
  const portal = await start({ config: createConfig, files })
  const invalidRequests = collectInvalidRequests(context, portal)
  const link = `${portal.url}/account?a=1&b=2`

  await page.goto(link)
  await signIn(page)
  await expect(page).toHaveURL(link)
  await page.getByRole('combobox', { name: 'Language' }).selectOption('zh-Hans')
  await page.reload({ waitUntil: 'networkidle' })
  await expect(page).toHaveURL(link)
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(/\p{sc=Han}/u)

  for (const path of ['apps', 'admin', 'studio?effect=none']) {
    await page.goto(`${portal.url}/${path}`, { waitUntil: 'networkidle' })
    await expect(page).toHaveURL((url) => url.href.startsWith(`${portal.url}/${path.split('?')[0]}`))
    const links = await page.locator('a[href]').evaluateAll((all) => all.map(({ href }) => href))
    invalidRequests.push(...links.filter((href) => !href.startsWith(`${portal.url}/`)))
  }
  expect(invalidRequests).toEqual([])
})

test('under a sub-path, the worker renders, even on a page several path segments deep', async ({
  page,
  context,
  start,
}) => {
  const portal = await start({ config: createConfig, files })
  const invalidRequests = collectInvalidRequests(context, portal)
  await page.goto(`${portal.url}/no/such/page?effect=wave&t=1`)
  await expectBackdrop(page, 'paused')
  expect(page.workers().map((worker) => worker.url())).toEqual([
    expect.stringContaining(`${portal.url}/assets/`),
  ])
  expect(invalidRequests).toEqual([`404 ${page.url()}`])
})

test('the sub-path without a trailing slash opens the landing page', async ({ page, context, start }) => {
  await skipBackdrop(context)
  const portal = await start({ config: createConfig, files })
  await page.goto(portal.url)
  await page.getByRole('link', { name: 'Sign in' }).click()
  await expect(page).toHaveURL(`${portal.url}/login`)
})
