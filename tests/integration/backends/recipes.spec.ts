// Each recipe of docs/backends.md, in the static build, served by nginx.
import { defineBackendContract, expectHomePage, fetchStatus } from '../../support/backends/contract.ts'
import { ACCOUNT } from '../../support/backends/account.ts'
import { readRecipe } from '../../support/backends/recipes.ts'
import {
  MOCK_API_NAMES,
  startSiteWithBackend,
  startSiteWithMockApi,
  startSiteWithProvider,
} from '../../support/backends/sites.ts'
import { expect, signIn, skipBackdrop, test } from '../../support/browser.ts'
import { findFreePort } from '../../support/listen.ts'
import { startNginx, startPythonApi } from './services.ts'

const TWO_DAYS_IN_MINUTES = 2 * 24 * 60

async function startSiteWithPythonApi(heading, file, { basePath = '', guardedPath }) {
  const port = await findFreePort()
  const api = await startPythonApi(file, `http://127.0.0.1:${port}`)
  const backend = { ...api, guardedPath, expireSession: () => api.advanceClock(TWO_DAYS_IN_MINUTES) }
  return startSiteWithBackend(backend, readRecipe(heading, { api: api.url + basePath }), {
    host: startNginx,
    port,
  })
}

const startDjangoSite = () =>
  startSiteWithPythonApi('Django REST SimpleJWT', 'django_api.py', {
    basePath: '/api',
    guardedPath: 'orders/',
  })

defineBackendContract('Django REST SimpleJWT', startDjangoSite)
defineBackendContract('FastAPI', () =>
  startSiteWithPythonApi('FastAPI', 'fastapi_api.py', { guardedPath: '/users/me' }),
)
defineBackendContract('oidc-provider', () => startSiteWithProvider({ host: startNginx, path: '/portal' }))
for (const name of MOCK_API_NAMES)
  defineBackendContract(`${name} (mock)`, () => startSiteWithMockApi(name, { host: startNginx }))

test('SimpleJWT: concurrent requests with an expired token share one refresh, and sign-out revokes it', async ({
  page,
  context,
  stopAfterTest,
}) => {
  const site = await stopAfterTest(startDjangoSite())
  await skipBackdrop(context)
  await page.goto(`${site.url}/login`)
  await signIn(page, ACCOUNT)
  await expectHomePage(page)

  const refreshes = []
  page.on('response', (response) => response.url().endsWith('/refresh/') && refreshes.push(response))
  await site.advanceClock(10)
  expect(await Promise.all([1, 2, 3].map(() => fetchStatus(page, 'orders/')))).toEqual([200, 200, 200])
  expect(refreshes).toHaveLength(1)

  const { refresh } = await refreshes[0].json()
  await page.getByRole('button', { name: 'Sign out' }).click()
  await expect(page).toHaveURL(`${site.url}/login`)
  expect((await page.request.post(refreshes[0].url(), { data: { refresh } })).status()).toBe(401)
})
