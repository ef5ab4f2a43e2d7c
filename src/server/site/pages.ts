import { brotliCompressSync, constants, gzipSync } from 'node:zlib'
import { Hono, type Context } from 'hono'
import { accepts } from 'hono/accepts'
import { createPageConfig } from '../../config/public-schema.ts'
import { renderPage } from '../../config/render-page.ts'
import type { SignInMethods } from '../../shared/sign-in.ts'
import type { Config } from '../config/schema.ts'
import type { ServerContext } from '../context.ts'
import type { Frontend } from './frontend.ts'
import { createBackdropCache } from './published-backdrops.ts'

/** A request for a missing script or image must not get HTML. */
const FILE_PATH = /^\/(assets|files)\/|\.\w+$/
const STUDIO_PATH = /^\/studio\/?$/i

/** Above this length, Brotli's maximum quality blocks the event loop for up to a second. */
const MAX_LENGTH_FOR_BEST_QUALITY = 20_000
const FAST_BROTLI_QUALITY = 5

type EncodedPage = ReturnType<typeof encodePage>

/** Serves index.html for every path that is not a file. A path that matches no route of the app gets status 404. */
export function createPageRoutes(context: ServerContext, frontend: Frontend) {
  const { config, url } = context
  const getPublishedBackdrops = createBackdropCache(context)
  let cache: { template: string; backdrops: unknown; page: EncodedPage } | undefined

  /** Renders and compresses the page only when its inputs have changed. */
  async function getPage() {
    const [template, backdrops] = await Promise.all([frontend.getTemplate(), getPublishedBackdrops()])
    if (cache?.template !== template || cache.backdrops !== backdrops) {
      const backdrop = { ...config.backdrop, ...backdrops }
      const pageConfig = { ...createPageConfig(config), backdrop, signIn: getSignInMethods(config) }
      cache = { template, backdrops, page: encodePage(renderPage(template, pageConfig, url.pathname)) }
    }
    return cache.page
  }

  function isRoute(path: string) {
    if (!config.studio && STUDIO_PATH.test(path)) return false
    return frontend.routePatterns?.some((pattern) => pattern.test(path)) ?? true
  }

  return new Hono().get('*', async (c) => {
    if (FILE_PATH.test(c.req.path)) return c.text('Not found', 404, { 'Cache-Control': 'no-store' })
    const page = await getPage()
    const encoding = negotiateEncoding(c)
    if (encoding !== 'identity') c.header('Content-Encoding', encoding)
    return c.body(new Uint8Array(page[encoding]), isRoute(c.req.path) ? 200 : 404, {
      'Content-Type': 'text/html; charset=utf-8',
      'Cache-Control': 'no-cache',
      Vary: 'Accept-Encoding',
    })
  })
}

/** The result is inlined in the page, so it is public. */
const getSignInMethods = ({ mail, passkeys, sso }: Config): SignInMethods => ({
  reset: Boolean(mail),
  passkeys,
  providers: sso.map(({ id, name }) => ({ id, name })),
})

function encodePage(html: string) {
  const quality =
    html.length < MAX_LENGTH_FOR_BEST_QUALITY ? constants.BROTLI_MAX_QUALITY : FAST_BROTLI_QUALITY
  return {
    br: brotliCompressSync(html, { params: { [constants.BROTLI_PARAM_QUALITY]: quality } }),
    gzip: gzipSync(html),
    identity: Buffer.from(html),
  }
}

/** Prefers Brotli whatever the client's order, because browsers list gzip first. */
const negotiateEncoding = (c: Context) =>
  accepts(c, {
    header: 'Accept-Encoding',
    supports: ['br', 'gzip'],
    default: 'identity',
    match: (accepted, { supports }) =>
      supports.find((name) => accepted.some(({ type, q }) => type === name && q > 0)) ?? 'identity',
  }) as keyof EncodedPage
