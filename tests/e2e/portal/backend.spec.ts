import { ACCOUNT } from '../../support/backends/account.ts'
import { defineBackendContract } from '../../support/backends/contract.ts'
import { findFreePort } from '../../support/listen.ts'
import { startPortal } from '../../server/support/portal.ts'
import { buildAppOnce, writeStaticSite, serveSite } from '../../support/static-site.ts'

// The contract needs a build with its probe script, so a static server serves the pages and proxies the API.
defineBackendContract('portal', async () => {
  const pages = writeStaticSite({ app: buildAppOnce('production') })
  const port = await findFreePort()
  const portal = await startPortal({ config: `url: http://127.0.0.1:${port}`, admin: ACCOUNT })
  const site = await serveSite(pages, { port, proxy: { '/api': `http://127.0.0.1:${portal.port}` } })
  return {
    url: site.url,
    guardedPath: 'api/apps',
    expireSession: (page) =>
      page.request.post(`${site.url}/api/sign-out`, { data: {}, headers: { origin: site.url } }),
    stop: () => Promise.all([site.stop(), portal.stop()]),
  }
})
