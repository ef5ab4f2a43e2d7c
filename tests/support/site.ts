// The site that the browser tests run against: Foyer's server if the project has one, else the static build.
import { existsSync } from 'node:fs'
import { ACCOUNT as MOCK_ACCOUNT } from './backends/account.ts'
import { startMockApi } from './backends/mock-apis.ts'
import { readRecipe } from './backends/recipes.ts'
import { serveSite, writeStaticSite } from './static-site.ts'

const serverSupportUrl = new URL('../server/support/portal.ts', import.meta.url)
const server = existsSync(serverSupportUrl) ? await import(serverSupportUrl.href) : undefined

/** Starts the static build, with a mock login API under /api. */
async function startStaticSite({ config = '', files } = {}) {
  const api = await startMockApi('vben')
  const backend = readRecipe('vben', { api: '/api' })
  const site = await serveSite(writeStaticSite({ config: `${config}\n${backend}`, files }), {
    proxy: { '/api': api.url },
  })
  return { url: site.url, stop: () => Promise.all([site.stop(), api.stop()]) }
}

/** An account that can sign in to the site. */
export const ACCOUNT = server?.ADMIN ?? MOCK_ACCOUNT

/**
 * Starts the site, and returns at least `{ url, stop }`. `options.config` is the text of foyer.yaml, and
 * `options.files` holds the files beside it, as { name: content }.
 */
export const startSite = server?.startPortal ?? startStaticSite
