// Sites for the backend contract. The option `host(site, { port })` serves the files, and returns `{ url, stop }`.
import { expect, signIn } from '../browser.ts'
import { findFreePort } from '../listen.ts'
import { writeStaticSite, serveSite } from '../static-site.ts'
import { STEP_ANSWER, startMockApi } from './mock-apis.ts'
import { startOidcProvider } from './oidc-provider.ts'
import { readRecipe } from './recipes.ts'

export async function submitAnswer(page, text) {
  await page.locator('[name=answer]').fill(text)
  await page.getByRole('button', { name: 'Verify' }).click()
}

/** Signs in to an API that has a step. The step is absent if the API has already rejected the password. */
async function signInWithStep(page, account) {
  await signIn(page, account)
  const step = page.locator('[name=answer]')
  await expect(step.or(page.getByRole('alert').getByText(/./)).first()).toBeVisible()
  if (await step.isVisible()) await submitAnswer(page, STEP_ANSWER)
}

const MOCK_API_OPTIONS = {
  Laravel: { guardedPath: 'api/user', signIn: signInWithStep },
  'Spring Security': { guardedPath: 'me' },
  RuoYi: { guardedPath: 'getInfo', signIn: signInWithStep },
  vben: { guardedPath: 'user/info', basePath: '/api' },
}

export const MOCK_API_NAMES = Object.keys(MOCK_API_OPTIONS)

/** Serves the static site for `config`. The returned `stop` also stops `backend`. */
export async function startSiteWithBackend(backend, config, { host = serveSite, port } = {}) {
  const site = await host(writeStaticSite({ config }), { port })
  return { ...backend, backend, url: site.url, stop: () => Promise.all([site.stop(), backend.stop()]) }
}

export async function startSiteWithMockApi(name, { host, overrides, ...options } = {}) {
  const { basePath = '', ...contractOptions } = MOCK_API_OPTIONS[name]
  const api = await startMockApi(name, options)
  return startSiteWithBackend(
    { ...api, ...contractOptions },
    readRecipe(name, { api: api.url + basePath, ...overrides }),
    { host },
  )
}

export async function startSiteWithProvider({ host, path = '', ...options } = {}) {
  const port = await findFreePort()
  const url = `http://127.0.0.1:${port}${path}`
  const { issuer, api, ...provider } = await startOidcProvider(url, options)
  const contractOptions = {
    guardedPath: 'orders',
    async signIn(page, { email, password }) {
      await page.getByRole('button', { name: /^Continue with/ }).click()
      await page.getByLabel('Account').fill(email)
      await page.getByLabel('Secret').fill(password)
      await page.getByRole('button', { name: 'Enter' }).click()
    },
    confirmSignOut: (page) => page.getByRole('button', { name: 'Leave' }).click(),
  }
  const config = `url: ${url}\n${readRecipe('OpenID Connect', { issuer, api })}`
  return startSiteWithBackend({ ...provider, ...contractOptions }, config, { host, port })
}
