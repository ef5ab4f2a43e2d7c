import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { BackendConfig } from '../shared/backend-schema.ts'
import type { PageConfig } from '../shared/page-config.ts'
import type { SignInMethods } from '../shared/sign-in.ts'
import type { LocalFiles } from './local-files.ts'
import { getBasePath, createPageConfig } from './public-schema.ts'
import { escapeHtml, renderPage } from './render-page.ts'
import type { StaticConfig } from './static-schema.ts'

function getSignInMethods(backend?: BackendConfig): SignInMethods {
  if (backend?.type === 'oidc') return { providers: [{ id: 'oidc', name: backend.name }] }
  if (backend?.type !== 'http') return { remember: false }
  return { remember: backend.token ? backend.remember : Boolean(backend.fields.remember) }
}

/** Returns the part of `config` that is inlined in the page. */
export const createStaticPageConfig = (config: StaticConfig): PageConfig => ({
  ...createPageConfig(config),
  signIn: getSignInMethods(config.backend),
  backend: config.backend,
})

/** The policy lists the backend's origins, so it is a <meta> tag: the host's headers do not depend on foyer.yaml. */
function createContentSecurityPolicy(backend?: BackendConfig) {
  const origins = [backend?.api, backend?.type === 'oidc' && backend.issuer, ...(backend?.connectTo ?? [])]
    .map(String)
    .filter((url) => URL.canParse(url))
    .map((url) => new URL(url).origin)
  return [
    "default-src 'self'",
    ["connect-src 'self' blob:", ...new Set(origins)].join(' '),
    "img-src 'self' blob: data:",
    "media-src 'self' blob:",
    "font-src 'self' data:",
    "object-src 'none'",
    "base-uri 'self'",
    "form-action 'self'",
  ].join('; ')
}

/** Renders `template`, a built index.html, into `outputDirectory`, and copies the `files` of foyer.yaml there. */
export function writeStaticPage(
  outputDirectory: string,
  template: string,
  config: StaticConfig,
  files: LocalFiles,
) {
  const policy = `<meta http-equiv="Content-Security-Policy" content="${escapeHtml(createContentSecurityPolicy(config.backend))}" />`
  const html = renderPage(template, createStaticPageConfig(config), getBasePath(config)).replace(
    /(<meta http-equiv[^>]*>)?<base /,
    () => `${policy}<base `,
  )
  // A host with no rewrite rules, such as GitHub Pages, serves 404.html for a deep link.
  for (const name of ['index.html', '404.html']) writeFileSync(join(outputDirectory, name), html)
  for (const [url, path] of files.paths) {
    mkdirSync(dirname(join(outputDirectory, url)), { recursive: true })
    copyFileSync(path, join(outputDirectory, url))
  }
}
