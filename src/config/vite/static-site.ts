import { readFileSync } from 'node:fs'
import { join, posix, resolve } from 'node:path'
import { normalizePath, type CommonServerOptions, type Plugin } from 'vite'
import { ConfigError } from '../config-error.ts'
import { getBasePath } from '../public-schema.ts'
import { readConfig } from '../read-config.ts'
import { renderPage } from '../render-page.ts'
import { createStaticPageConfig, writeStaticPage } from '../static-page.ts'
import { createStaticSchema } from '../static-schema.ts'

function readStaticConfig() {
  try {
    return readConfig(createStaticSchema)
  } catch (error) {
    // Vite prints `stack`, in which the diagnostic would be hard to find.
    if (error instanceof ConfigError) error.stack = error.message
    throw error
  }
}

const getListenOptions = ({ port, host }: CommonServerOptions = {}) => ({
  port: port ?? Number(process.env.PORT ?? 3000),
  host: host ?? process.env.HOST,
})

/**
 * Builds, previews and serves the static site: inlines foyer.yaml in the page, and leaves out `src/app/portal`.
 * @throws ConfigError if foyer.yaml is invalid.
 */
export function createStaticSitePlugin(): Plugin {
  let site = readStaticConfig()

  return {
    name: 'foyer:static-site',
    // Options from the command line or a script take precedence.
    config: ({ base, preview, server }, { isPreview }) => ({
      base: isPreview && base === './' ? getBasePath(site.config) : base,
      preview: getListenOptions(preview),
      // By default Vite serves the whole project directory, including any secrets in it.
      server: { ...getListenOptions(server), fs: { allow: ['src', 'public', 'node_modules', 'index.html'] } },
    }),
    load: {
      filter: { id: /\/src\/app\/portal\/index\.ts$/ },
      handler: () => 'export const portal = undefined',
    },
    writeBundle({ dir = '' }) {
      writeStaticPage(dir, readFileSync(join(dir, 'index.html'), 'utf8'), site.config, site.files)
    },
    transformIndexHtml(html, { server }) {
      if (!server) return
      site = readStaticConfig()
      server.config.server.fs.allow.push(...[...site.files.paths.values()].map(normalizePath))
      return renderPage(html, createStaticPageConfig(site.config), '/')
    },
    configureServer({ middlewares, watcher, ws }) {
      const configPath = resolve(process.env.FOYER_CONFIG || 'foyer.yaml')
      watcher.add(configPath).on('change', (path) => path === configPath && ws.send({ type: 'full-reload' }))
      middlewares.use((request, _response, next) => {
        const path = site.files.paths.get(request.url?.slice(1) ?? '')
        if (path) request.url = encodeURI(posix.join('/@fs', normalizePath(path)))
        next()
      })
    },
  }
}
