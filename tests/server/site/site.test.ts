import { readFileSync } from 'node:fs'
import { brotliDecompressSync, gunzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { createApp } from '../../../src/server/app.ts'
import { findRoutePatterns } from '../../../src/server/site/route-manifest.ts'
import { ANN, createTestClient, createTestPortal } from '../support/harness.ts'

const BUILD_FILES = {
  'app/assets/a-1.js': 'plain',
  'app/assets/a-1.js.br': 'brotli',
  'app/stills/a.webp': 'poster',
}

const readPageConfig = async (response) =>
  JSON.parse(/id="config"[^>]*>([^<]*)/.exec(await response.text())[1])

const routePatterns = findRoutePatterns('src/app').map((source) => new RegExp(source))

/** Returns a client of a portal that knows the app's routes, as the built server does. */
async function createClientWithRoutes(config) {
  const portal = await createTestPortal({ config })
  const app = createApp(portal, { getTemplate: () => readFileSync('index.html', 'utf8'), routePatterns })
  return createTestClient(app, { url: portal.url })
}

test('a route gets status 200, and any other path gets the app with status 404', async () => {
  const browser = await createClientWithRoutes()
  const statuses = {
    '/': 200,
    '/login?next=/a.b': 200,
    '/apps/': 200,
    '/setup': 200,
    '/studio': 200,
    '/nowhere/deep': 404,
  }
  for (const [path, status] of Object.entries(statuses)) {
    const response = await browser.get(path)
    expect([path, response.status, response.headers.get('cache-control')]).toEqual([path, status, 'no-cache'])
    expect(await readPageConfig(response)).toMatchObject({ brand: { name: 'Foyer' } })
  }
  expect((await browser.get('healthz')).status).toBe(200)
  expect((await (await createClientWithRoutes('studio: false')).get('studio')).status).toBe(404)
})

test("the server's config sections are not inlined in the page", async () => {
  const portal = await createTestPortal({ config: 'trustedProxies: [10.1.2.3]' })
  const config = await readPageConfig(await portal.browser().get('login'))
  expect(JSON.stringify(config)).not.toMatch(new RegExp(`10.1.2.3|idleHours|${portal.secret}`))
})

test('the page is compressed with an encoding that the client accepts', async () => {
  const browser = (await createTestPortal()).browser()
  const html = await (await browser.get('login')).text()
  for (const [acceptEncoding, encoding, decode] of [
    ['gzip, deflate, br', 'br', brotliDecompressSync],
    ['gzip, br;q=0', 'gzip', gunzipSync],
  ]) {
    const response = await browser.get('login', { 'accept-encoding': acceptEncoding })
    expect(response.headers.get('content-encoding')).toBe(encoding)
    expect(String(decode(await response.arrayBuffer()))).toBe(html)
  }
})

test('pages, files and the API have a strict content security policy', async () => {
  const browser = (
    await createTestPortal({
      config: 'url: https://login.example.com\ntrustedProxies: [127.0.0.1]',
      files: BUILD_FILES,
    })
  ).browser()
  for (const path of ['login', 'assets/a-1.js', 'api/session', 'api/nothing']) {
    const headers = Object.fromEntries((await browser.get(path)).headers)
    expect(headers['content-security-policy']).toMatch(
      /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
    )
    expect(headers['content-security-policy']).not.toContain('unsafe')
    expect(headers).toMatchObject({
      'x-content-type-options': 'nosniff',
      'strict-transport-security': 'max-age=31536000',
    })
  }
})

test('hashed files are precompressed and immutable, and others are cached for an hour', async () => {
  const browser = (await createTestPortal({ files: BUILD_FILES })).browser()
  const response = await browser.get('assets/a-1.js', { 'accept-encoding': 'gzip, br' })
  expect([await response.text(), response.headers.get('content-encoding')]).toEqual(['brotli', 'br'])
  expect(response.headers.get('cache-control')).toContain('immutable')
  expect(await (await browser.get('assets/a-1.js')).text()).toBe('plain')
  expect((await browser.get('stills/a.webp')).headers.get('cache-control')).toBe('public, max-age=3600')
})

test('a missing file gets a plain 404, and nothing outside the build is served', async () => {
  const browser = (await createTestPortal({ files: BUILD_FILES })).browser()
  for (const path of [
    'assets/gone.js',
    'favicon.ico',
    'index.html',
    'files/x.svg',
    '..%2ffoyer.yaml',
    'assets/..%2f..%2fdata/secret',
  ]) {
    const response = await browser.get(path)
    expect([path, response.status, await response.text()]).toEqual([path, 404, 'Not found'])
    expect(response.headers.get('cache-control')).toBe('no-store')
  }
})

test("the config's files are served at hashed URLs, support ranges, and cannot run a script", async () => {
  const portal = await createTestPortal({
    config: 'brand: { logo: my logo.svg }',
    files: { 'my logo.svg': '<svg>0123</svg>' },
  })
  const browser = portal.browser()
  const { brand } = await readPageConfig(await browser.get('login'))
  const response = await browser.get(brand.logo, { range: 'bytes=5-8' })
  expect([response.status, await response.text()]).toEqual([206, '0123'])
  expect(Object.fromEntries(response.headers)).toMatchObject({
    'content-type': expect.stringContaining('image/svg+xml'),
    'cache-control': expect.stringContaining('immutable'),
    'content-security-policy': expect.stringMatching(/script-src 'none'.*sandbox/),
  })
})

test('under a sub-path, pages, files and the API all work', async () => {
  const portal = await createTestPortal({
    config: 'url: https://example.com/auth/\ntrustedProxies: [127.0.0.1]',
    files: BUILD_FILES,
  })
  await portal.addUser()
  const browser = portal.browser()
  for (const path of ['/auth', '/auth/', '/auth/login']) {
    const response = await browser.get(path)
    expect([response.status, await response.text()]).toEqual([
      200,
      expect.stringContaining('<base href="/auth/"'),
    ])
  }
  expect(await (await browser.get('/auth/assets/a-1.js')).text()).toBe('plain')
  const clientWithRoutes = await createClientWithRoutes('url: http://localhost/auth/')
  expect((await clientWithRoutes.get('/authlogin')).status).toBe(404)
  await browser.signIn()
  expect(await browser.user()).toMatchObject(ANN)
})
