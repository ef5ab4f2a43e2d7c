// Apps without `cookieDomain`, through each proxy: a second domain, webhooks, preflights and access tokens.
import { execFile, execFileSync } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { getLaunchOptions } from '../../scripts/chromium.ts'
import { signInAsAdmin } from '../server/support/client.ts'
import { startEchoApp } from '../server/support/echo-app.ts'
import { ADMIN, findFreePort, startPortal } from '../server/support/portal.ts'
import { expect, signIn, skipBackdrop, test } from '../support/browser.ts'
import { listen } from '../support/listen.ts'
import { startGitea } from './support/gitea.ts'
import { DOMAIN, PROXY_NAMES, requestThroughProxy, startProxy } from './support/proxies.ts'

const PORTAL_HOST = `login.${DOMAIN}`
const GIT_HOST = `git.${DOMAIN}`
const ECHO_HOST = 'echo.second.test'
const ADMIN_NAME = 'Müller, 张三 (IT)'

const { args, ...launchOptions } = getLaunchOptions()
test.use({
  ignoreHTTPSErrors: true,
  launchOptions: {
    ...launchOptions,
    args: [
      ...args,
      '--no-proxy-server',
      '--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    ],
  },
})
test.beforeEach(({ context }) => skipBackdrop(context))

const GIT_ENV = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_TERMINAL_PROMPT: '0' }

/** Serves a repository with one commit, "First", from `directory`. `requestHeaders` lists the requests' headers. */
async function startGitServer(directory) {
  const runGit = (command) => execFileSync('git', command.split(' '), { cwd: directory, env: GIT_ENV })
  runGit('init --quiet --initial-branch main')
  runGit('-c user.name=Test -c user.email=test@example.com commit --quiet --allow-empty --message First')
  runGit('update-server-info')
  const requestHeaders = []
  const { server, port } = await listen(async ({ url, headers }, response) => {
    requestHeaders.push(headers)
    const content = await readFile(join(directory, '.git', url.split('?')[0])).catch(() => undefined)
    response.writeHead(content ? 200 : 404).end(content)
  })
  return { port, requestHeaders, stop: () => server.close().closeAllConnections() }
}

/** Clones `path` of GIT_HOST into `directory` through the proxy on `port`. Returns the last commit's subject. */
async function cloneRepository(directory, port, path, token) {
  const runGit = (...args) => promisify(execFile)('git', args, { cwd: directory, env: GIT_ENV })
  await runGit(
    ...['-c', 'http.sslVerify=false', '-c', `http.curloptResolve=${GIT_HOST}:${port}:127.0.0.1`],
    ...['clone', `https://anyone:${token}@${GIT_HOST}:${port}${path}`, 'clone'],
  )
  return (await runGit('-C', 'clone', 'log', '-1', '--format=%s')).stdout.trim()
}

async function createToken(client, appUrl) {
  const response = await client.post('api/account/access-tokens', { name: 'Test', appUrl, lifetimeDays: 1 })
  return (await response.json()).token
}

for (const name of PROXY_NAMES)
  test.describe(name, () => {
    let port, portal, admin, git, echo, proxy
    const getUrl = (host, path = '/') => `https://${host}:${port}${path}`
    const requestEcho = async (...args) =>
      JSON.parse((await requestThroughProxy(port, ECHO_HOST, ...args)).text)

    test.beforeAll(async () => {
      port = await findFreePort()
      portal = await startPortal({
        files: { 'repository/README': '' },
        config: `
          url: ${getUrl(PORTAL_HOST)}
          trustedProxies: [127.0.0.1]
          apps:
            - { name: Git, url: "${getUrl(GIT_HOST)}", accessTokens: true }
            - name: Echo
              url: ${getUrl(ECHO_HOST)}
              accessTokens: true
              publicPaths: [/hooks]
              headerEncoding: utf-8`,
      })
      await portal.command(['user', 'edit', ADMIN.email, '--name', ADMIN_NAME])
      admin = await signInAsAdmin(portal)
      git = await startGitServer(join(portal.baseDirectory, 'repository'))
      echo = await startEchoApp('echo')
      const upstreams = { 3000: portal.port, 8081: git.port, 8082: echo.port }
      proxy = await startProxy(name, port, upstreams, { hosts: { wiki: GIT_HOST, pay: ECHO_HOST } })
    })
    test.afterAll(() => Promise.all([proxy, portal, git, echo].map((server) => server?.stop())))

    test('an app on a second domain gets a cookie of its own, until its user signs out', async ({
      page,
      context,
    }) => {
      const link = getUrl(ECHO_HOST, `/a%20b?state=${'s'.repeat(6800)}#total`)
      await page.goto(link)
      await expect(page.getByText('continue to Echo')).toBeVisible()
      await signIn(page, ADMIN)
      await expect(page).toHaveURL(link)
      const fetchEcho = (init) => page.evaluate(async (init) => (await fetch('/', init)).json(), init)
      const { headers } = await fetchEcho({ headers: { authorization: 'Bearer own', 'remote-id': 'forged' } })
      expect(headers).toMatchObject({ 'remote-id': (await admin.user()).id, authorization: 'Bearer own' })
      expect(Buffer.from(headers['remote-name'], 'latin1').toString()).toBe(ADMIN_NAME)
      expect(headers.cookie ?? '').toBe('')
      expect(echo.requestedUrls.join()).not.toContain('_foyer')
      expect(await context.cookies(getUrl(GIT_HOST))).toEqual([])

      // A second app needs no second sign-in.
      const otherPage = await context.newPage()
      await otherPage.goto(getUrl(GIT_HOST, '/HEAD'))
      await expect(otherPage.getByText('refs/heads/main')).toBeVisible()

      await otherPage.goto(getUrl(PORTAL_HOST, '/healthz'))
      await otherPage.evaluate(() => fetch('/api/sign-out', { method: 'POST' }))
      expect(await page.evaluate(async () => (await fetch('/')).status)).toBe(401)
    })

    test('a webhook and a preflight reach the app with no identity', async () => {
      const forgedHeaders = { 'remote-user': 'root', 'remote-id': '1', 'foyer-access-token': '1' }
      const preflightHeaders = { origin: getUrl(GIT_HOST, ''), 'access-control-request-method': 'PUT' }
      const webhook = await requestEcho(
        '/hooks/push',
        { ...forgedHeaders, authorization: 'Basic b3duOg==' },
        { method: 'POST', body: '{}' },
      )
      expect(webhook).toMatchObject({ byteCount: 2, headers: { authorization: 'Basic b3duOg==' } })
      const preflight = await requestEcho(
        '/data',
        { ...forgedHeaders, ...preflightHeaders },
        { method: 'OPTIONS' },
      )
      for (const { headers } of [webhook, preflight])
        expect(Object.keys(headers).filter((name) => name.startsWith('remote') && headers[name])).toEqual([])

      const forgedMethod = {
        ...preflightHeaders,
        'x-forwarded-method': 'OPTIONS',
        'x-original-method': 'OPTIONS',
      }
      for (const path of ['/data', '/hooks/../data', '/hooks/%2e%2e/data'])
        expect((await requestThroughProxy(port, ECHO_HOST, path, forgedMethod)).statusCode, path).toBe(401)
    })

    test('git clone and a Bearer request work with a token, which the app does not receive', async () => {
      const { headers } = await requestEcho('/metrics', {
        authorization: `Bearer ${await createToken(admin, getUrl(ECHO_HOST))}`,
      })
      expect([headers['remote-email'], headers.authorization]).toEqual([ADMIN.email, undefined])

      const cloneWithToken = (token) => cloneRepository(portal.baseDirectory, port, '/', token)
      await expect(cloneWithToken(await createToken(admin, getUrl(ECHO_HOST)))).rejects.toThrow(
        'Authentication failed',
      )
      expect(await cloneWithToken(await createToken(admin, getUrl(GIT_HOST)))).toBe('First')
      expect(git.requestHeaders.at(-1)['remote-email']).toBe(ADMIN.email)
      expect(git.requestHeaders.at(-1).authorization).toBeUndefined()
    })
  })

const GITEA_CONFIG = `[security]
REVERSE_PROXY_AUTHENTICATION_USER = Remote-User
REVERSE_PROXY_AUTHENTICATION_EMAIL = Remote-Email
REVERSE_PROXY_AUTHENTICATION_FULL_NAME = Remote-Name
[service]
ENABLE_REVERSE_PROXY_AUTHENTICATION = true
ENABLE_REVERSE_PROXY_AUTHENTICATION_API = true
ENABLE_REVERSE_PROXY_AUTO_REGISTRATION = true
ENABLE_REVERSE_PROXY_EMAIL = true
ENABLE_REVERSE_PROXY_FULL_NAME = true
`

test('Gitea behind the gate reads a name in UTF-8, and serves a private repository for a token', async ({
  start,
  stopAfterTest,
}) => {
  const port = await findFreePort()
  const appUrl = `https://${GIT_HOST}:${port}/`
  const portal = await start({
    config: `
      url: https://${PORTAL_HOST}:${port}
      trustedProxies: [127.0.0.1]
      apps: [{ name: Gitea, url: "${appUrl}", accessTokens: true, headerEncoding: utf-8 }]`,
  })
  await portal.command(['user', 'edit', ADMIN.email, '--name', ADMIN_NAME, '--username', 'mueller'])
  const giteaPort = new URL((await stopAfterTest(startGitea({ extraConfig: GITEA_CONFIG }))).url).port
  const upstreams = { 3000: portal.port, 8081: giteaPort, 8082: giteaPort }
  await stopAfterTest(startProxy('nginx', port, upstreams, { hosts: { wiki: GIT_HOST } }))

  const token = await createToken(await signInAsAdmin(portal), appUrl)
  const { text } = await requestThroughProxy(
    port,
    GIT_HOST,
    '/api/v1/user/repos',
    { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
    { method: 'POST', body: JSON.stringify({ name: 'notes', private: true, auto_init: true }) },
  )
  expect(JSON.parse(text).owner).toMatchObject({ login: 'mueller', full_name: ADMIN_NAME })
  expect(await cloneRepository(portal.baseDirectory, port, '/mueller/notes.git', token)).toBe(
    'Initial commit',
  )
})
