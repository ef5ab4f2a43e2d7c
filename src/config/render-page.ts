import { createPlaceholder } from '../shared/backdrop-placeholder.ts'
import type { PageConfig } from '../shared/page-config.ts'

/** Escapes `text` for HTML content and double-quoted attributes. */
export const escapeHtml = (text: string) =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`)

/** Returns `template` (index.html) with `basePath`, the brand's title and style sheet, and `config` as JSON. */
export function renderPage(template: string, config: PageConfig, basePath: string): string {
  const { brand, backdrop } = config
  const placeholders = {
    landing: createPlaceholder(backdrop.landing, brand),
    login: createPlaceholder(backdrop.login, brand),
  }
  const json = JSON.stringify({ ...config, placeholders }).replaceAll('<', '\\u003c')
  const styleSheetLink = brand.css ? `<link rel="stylesheet" href="${escapeHtml(brand.css)}" />` : ''
  // Each replacement is a function, because a replacement string would interpret `$&`.
  return template
    .replace(/<base href="[^"]*"/, () => `<base href="${escapeHtml(basePath)}"`)
    .replace(/<title>[^<]*/, () => `<title>${escapeHtml(brand.name)}`)
    .replace(/(<script id="config"[^>]*>)[^<]*/, (_, openingTag) => openingTag + json)
    .replace('</head>', (closingTag) => styleSheetLink + closingTag)
}
