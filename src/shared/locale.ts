/** The locale whose messages replace missing translations. Its core bundle is part of the app's code. */
export const DEFAULT_LOCALE = 'en'

/** The message bundle that holds the namespaces of the first load. */
export const CORE_BUNDLE = 'core'

/** The `localStorage` key of the visitor's choice, which is stored as JSON. */
export const LOCALE_STORAGE_KEY = 'foyer.language'

/**
 * Returns the best of the `available` tags for the first of the `requested` tags that has a match: the same
 * tag, else the same language and script (`zh-TW` finds `zh-Hant`), else the same language.
 * The build copies this function's source into the preload script, so it must reference nothing outside itself.
 */
export function selectLocale(requested: readonly unknown[], available: string[]): string | undefined {
  const getLanguage = (tag: string) => tag.toLowerCase().split('-')[0]
  const getScript = (tag: string) => new Intl.Locale(tag).maximize().script
  for (const tag of requested.filter((value) => typeof value === 'string')) {
    const matches = available.filter((other) => getLanguage(other) === getLanguage(tag))
    if (matches.includes(tag)) return tag
    if (matches.length === 1) return matches[0]
    try {
      if (matches.length) return matches.find((other) => getScript(other) === getScript(tag)) ?? matches[0]
    } catch {
      // Intl.Locale rejects a malformed tag.
      continue
    }
  }
}
