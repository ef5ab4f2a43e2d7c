import { serveStatic } from '@hono/node-server/serve-static'
import { Hono, type Context } from 'hono'
import type { ServerContext } from '../context.ts'
import { createSecurityHeaders } from '../http/headers.ts'

const CACHE_IMMUTABLE = 'public, max-age=31536000, immutable'
const CACHE_ONE_HOUR = 'public, max-age=3600'
/** Any file extension but .html: index.html is a template. */
const PUBLIC_FILE_PATH = /\.(?!html$)\w+$/

const createCacheHook = (cacheControl: string) => (_path: string, c: Context) =>
  c.header('Cache-Control', cacheControl)

/** Serves the logo, style sheet and media that foyer.yaml names, and no other file of their directory. */
export function createConfigFileRoutes({ files, url }: ServerContext) {
  // Vector editors write inline styles into an SVG. Opened as a document, it runs no script and has no origin.
  const setSecurityHeaders = createSecurityHeaders(url, {
    sandbox: [],
    scriptSrc: ["'none'"],
    styleSrc: ["'unsafe-inline'"],
  })
  const routes = new Hono()
  for (const [fileUrl, path] of files.paths)
    routes.get(
      `/${fileUrl}`,
      setSecurityHeaders,
      serveStatic({ path, onFound: createCacheHook(CACHE_IMMUTABLE) }),
    )
  return routes
}

/** Serves the build. Files in assets/ have content-hashed names; those copied from public/ do not. */
export function createAssetRoutes(buildDirectory: string) {
  const createHandler = (cacheControl: string) =>
    serveStatic({ root: buildDirectory, precompressed: true, onFound: createCacheHook(cacheControl) })
  const servePublicFile = createHandler(CACHE_ONE_HOUR)
  return (
    new Hono()
      .get('/assets/*', createHandler(CACHE_IMMUTABLE))
      // As a route pattern, this regular expression would force the whole app onto Hono's slower router.
      .get('*', (c, next) => (PUBLIC_FILE_PATH.test(c.req.path) ? servePublicFile(c, next) : next()))
  )
}
