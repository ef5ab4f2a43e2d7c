const FALLBACK_LOCALE = 'en'

interface Messages {
  [key: string]: string | Messages
}

/** Translates the messages of src/locales/TAG/portal/mail.json. */
export interface MailTranslator {
  /** The tag of the selected locale. */
  locale: string
  /** Formats the message at `key`. A key that the locale lacks falls back to English. */
  translate(key: string, parameters: Record<string, string>): string
}

/** Returns the locale's messages, or undefined if it has none. The build turns the import into a chunk per locale. */
const loadMessages = (locale: string): Promise<Messages | undefined> =>
  import(`../../locales/${locale}/portal/mail.json`, { with: { type: 'json' } }).then(
    (module) => module.default,
    () => undefined,
  )

/** Returns the tags that can serve `requestedLocale`, most specific first. `zh` and `zh-CN` include `zh-Hans`. */
function getCandidateLocales(requestedLocale: string): string[] {
  try {
    // Parsing also ensures that no candidate contains a path separator.
    const locale = new Intl.Locale(requestedLocale)
    const { language, script } = locale.maximize()
    return [locale.baseName, `${language}-${script}`, language]
  } catch {
    return []
  }
}

/** Returns a translator for the closest match of `requestedLocale`, or for English if there is none. */
export async function createMailTranslator(requestedLocale = FALLBACK_LOCALE): Promise<MailTranslator> {
  const { createCoreContext, translate } = await import('@intlify/core')
  const messages: Record<string, Messages> = {}
  for (const candidate of new Set([...getCandidateLocales(requestedLocale), FALLBACK_LOCALE])) {
    const candidateMessages = await loadMessages(candidate)
    if (candidateMessages) messages[candidate] = candidateMessages
  }
  const [locale = FALLBACK_LOCALE, ...fallbackLocale] = Object.keys(messages)
  const i18n = createCoreContext({
    locale,
    fallbackLocale,
    messages: messages as Record<string, Record<string, string>>,
    missingWarn: false,
    fallbackWarn: false,
  })
  return { locale, translate: (key, parameters) => String(translate(i18n, key, parameters)) }
}
