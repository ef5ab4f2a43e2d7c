import { execFileSync } from 'node:child_process'
import { globSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { effectIds } from '../../src/backdrop/effects/index.ts'
import { expect, expectAccessible, expectBackdrop, signIn, test } from '../support/browser.ts'
import { createScratchDirectory } from '../support/static-site.ts'
import { startNginx } from './backends/services.ts'

const LOGO =
  '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="30"><rect width="90" height="30"/></svg>'

function buildStaticSite(config) {
  const root = createScratchDirectory()
  const FOYER_CONFIG = join(createScratchDirectory({ 'foyer.yaml': config, 'logo.svg': LOGO }), 'foyer.yaml')
  execFileSync('npm', ['run', '--ignore-scripts', 'build:static', '--', '--outDir', join(root, 'portal')], {
    env: { ...process.env, FOYER_CONFIG },
    stdio: 'pipe',
  })
  return { root, base: '/portal/' }
}

test('a config that needs the server fails the build with the reason', () => {
  expect(() => buildStaticSite('directory: { url: "ldaps://ldap.example.com" }')).toThrow(
    /foyer.yaml:1: directory: needs Foyer's server, because a static site cannot talk to an LDAP directory/,
  )
})

test.describe('under a sub-path, with no backend', () => {
  let outputDirectory, site

  test.beforeAll(async () => {
    const built = buildStaticSite('url: https://example.com/portal\nbrand: { name: Acme, logo: ./logo.svg }')
    outputDirectory = join(built.root, built.base)
    site = await startNginx(built)
  })
  test.afterAll(() => site?.stop())

  test('the form reports the missing backend and rejects a sign-in', async ({ page }) => {
    await page.goto(`${site.url}/apps?effect=none`)
    await expect(page.getByRole('alert')).toContainText('this site has no backend')
    await expect(page.getByRole('img', { name: 'Acme' })).toHaveJSProperty('naturalWidth', 90)
    await expectAccessible(page)
    await signIn(page)
    await page.getByLabel('Language').selectOption('简体中文')
    await expect(page.getByRole('alert')).toContainText('尚未配置后端')
    await expect(page).toHaveURL(/\/portal\/login\?/)
  })

  test('every effect and the studio render', async ({ page }) => {
    await page.setViewportSize({ width: 640, height: 480 })
    for (const effect of effectIds.filter((id) => id !== 'none')) {
      await page.goto(`${site.url}/?effect=${effect}&t=3`)
      await expectBackdrop(page, 'paused')
    }
    await page.goto(`${site.url}/studio`)
    await expectBackdrop(page, 'live')
  })

  test("the build has none of the portal's pages, code or messages", async ({ page }) => {
    for (const path of ['account', 'admin', 'setup']) {
      await page.goto(`${site.url}/${path}?effect=none`)
      await expect(page.getByRole('heading')).toHaveText('Page not found')
    }
    const scripts = readdirSync(join(outputDirectory, 'assets')).filter((name) => name.endsWith('.js'))
    expect(scripts.filter((name) => /^(Account|Admin|Setup|portal-)/.test(name))).toEqual([])
    expect(
      scripts.filter((name) =>
        /[`'"]api\//.test(readFileSync(join(outputDirectory, 'assets', name), 'utf8')),
      ),
    ).toEqual([])
    expect(globSync('assets/locales-*/en/{account,admin,mail}.json', { cwd: outputDirectory })).toEqual([])
  })

  test('the page is not cached, assets are, and a missing asset returns 404', async ({ request }) => {
    const page = await request.get(`${site.url}/login`)
    expect(page.headers()).toMatchObject({ 'cache-control': 'no-cache', 'x-content-type-options': 'nosniff' })
    expect(page.headers()['content-security-policy']).toContain("frame-ancestors 'none'")
    const script = await request.get(`${site.url}/${/assets\/index-[\w-]+\.js/.exec(await page.text())}`)
    expect(script.headers()).toMatchObject({
      'cache-control': 'max-age=315360000',
      'content-encoding': 'gzip',
    })
    expect((await request.get(`${site.url}/assets/gone.js`)).status()).toBe(404)
  })
})
