import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { preview, type Connect, type Plugin } from 'vite'
import { renderPage } from '../src/config/render-page.ts'
import type { PageConfig } from '../src/shared/page-config.ts'

/** A style sheet for Playwright's `screenshot` that hides everything over the backdrop. */
export const hideUiStyle = '.screen { visibility: hidden }'

/**
 * Serves the build on a free loopback port, without an API, for scripts that only view the pages.
 * Changes to the returned `backdrop` apply from the next page load.
 */
export async function servePages() {
  const backdrop: PageConfig['backdrop'] = {
    landing: { effect: 'crt' },
    login: { effect: 'clouds' },
    visitorsMayChoose: true,
  }

  const servePage: Connect.NextHandleFunction = (request, response, next) => {
    if (!request.headers.accept?.includes('text/html')) return next()
    const config = { brand: { name: 'Foyer', accent: '#3b82f6' }, backdrop, studio: true }
    response.setHeader('content-type', 'text/html; charset=utf-8').end(renderPage(template, config, '/'))
  }
  const pagePlugin: Plugin = {
    name: 'foyer:serve-pages',
    configurePreviewServer: ({ middlewares }) => void middlewares.use(servePage),
  }
  const server = await preview({
    base: '/',
    plugins: [pagePlugin],
    preview: { host: '127.0.0.1', port: 0 },
    logLevel: 'warn',
  })
  // A static build has a CSP in a <meta> tag, which would block `hideUiStyle`.
  const indexPath = join(server.config.build.outDir, 'index.html')
  const template = readFileSync(indexPath, 'utf8').replace(/<meta http-equiv[^>]*>/, '')
  return { backdrop, url: server.resolvedUrls?.local[0] as string, close: () => server.close() }
}
