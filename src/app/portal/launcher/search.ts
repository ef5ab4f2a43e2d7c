import type { AppLink } from '@/shared/portal/apps.ts'

/** Removes case, diacritics and character width, so that `resume` and `ｒｅｓｕｍｅ` both match "Résumé". */
const normalizeText = (text: string) => text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase()

/** Returns `url` without its scheme and trailing slash. */
export const formatUrl = (url: string) => url.replace(/^https?:\/\/|\/$/g, '')

/**
 * Returns the `apps` whose name, description or URL contain every term of `query`.
 * Apps whose name starts with `query` come first; the order is otherwise preserved.
 */
export function searchApps(apps: AppLink[], query: string): AppLink[] {
  const normalizedQuery = normalizeText(query).trim()
  const terms = normalizedQuery.split(/\s+/)
  const matches = apps.filter(({ name, description = '', url }) => {
    const text = normalizeText(`${name} ${description} ${formatUrl(url)}`)
    return terms.every((term) => text.includes(term))
  })
  const isPrefixMatch = (app: AppLink) => normalizeText(app.name).startsWith(normalizedQuery)
  return [...matches.filter(isPrefixMatch), ...matches.filter((app) => !isPrefixMatch(app))]
}
