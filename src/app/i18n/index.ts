import { usePreferredLanguages } from '@vueuse/core'
// vue-i18n's translation-only distribution. The full one has the same API, and adds 7 KB to the first load.
import { createI18n } from 'petite-vue-i18n'
import { bundleDirectory, defaultMessages, localeNames } from 'virtual:messages'
import { computed, watch } from 'vue'
import { usePreference } from '@/app/composables/usePreference.ts'
import { CORE_BUNDLE, DEFAULT_LOCALE, selectLocale } from '@/shared/locale.ts'

/** The BCP 47 tag of each directory in `src/locales`. */
export const locales = Object.keys(localeNames)

const LOAD_TIMEOUT_MS = 20_000

export const i18n = createI18n({ legacy: false, locale: DEFAULT_LOCALE, fallbackLocale: DEFAULT_LOCALE })
i18n.global.setLocaleMessage(DEFAULT_LOCALE, defaultMessages)

/** Translates a key, as in `t('namespace.key', { name })`. It also works outside components. */
export const { t } = i18n.global

/** The tag of the locale on display, for `lang` and `Intl`. It changes once the messages have loaded. */
export const locale = computed<string>(() => i18n.global.locale.value)

/** Returns whether a message with `key` is loaded. */
export const te = (key: string) => Object.hasOwn(i18n.global.getLocaleMessage(locale.value), key)

const browserLanguages = usePreferredLanguages()
const storedLocale = usePreference('language', (stored) => selectLocale([stored], locales))

/** The visitor's choice, else the best match for the browser's languages, else English. Assign to choose. */
export const requestedLocale = computed({
  get: () => storedLocale.value ?? selectLocale(browserLanguages.value, locales) ?? DEFAULT_LOCALE,
  set: (tag) => (storedLocale.value = tag),
})

/** Returns the name of the locale `tag` in its own language. */
export const getLocaleName = (tag: string) => localeNames[tag] ?? tag

/** The bundles that any page has needed so far. A change of locale loads them all. */
const requiredBundles = new Set([CORE_BUNDLE])
/** Pending and completed loads, by `TAG/BUNDLE`. */
const loads = new Map([[`${DEFAULT_LOCALE}/${CORE_BUNDLE}`, Promise.resolve()]])

async function fetchBundle(tag: string, bundle: string) {
  const url = `${bundleDirectory}/${tag}/${bundle}.json`
  const preloaded = bundle === CORE_BUNDLE ? window.preloadedMessages?.[tag] : undefined
  if (preloaded) delete window.preloadedMessages
  const response = await (preloaded ?? fetch(url, { signal: AbortSignal.timeout(LOAD_TIMEOUT_MS) }))
  if (!response.ok) throw new Error(`Failed to load ${url}: HTTP ${response.status}`)
  i18n.global.mergeLocaleMessage(tag, await response.json())
}

function loadBundle(tag: string, bundle: string): Promise<void> {
  const key = `${tag}/${bundle}`
  const load =
    loads.get(key) ??
    fetchBundle(tag, bundle).catch((error: unknown) => {
      loads.delete(key)
      // Handled like a failed chunk: the file may have been replaced by an upgrade.
      dispatchEvent(new Event('vite:preloadError'))
      throw error
    })
  loads.set(key, load)
  return load
}

/** Loads the required bundles of `requestedLocale`, then displays it. On failure the current locale stays. */
async function applyRequestedLocale() {
  const tag = requestedLocale.value
  try {
    let bundleCount
    // A page can require a further bundle during the wait.
    do {
      bundleCount = requiredBundles.size
      await Promise.all([...requiredBundles].map((bundle) => loadBundle(tag, bundle)))
    } while (bundleCount < requiredBundles.size)
    if (tag === requestedLocale.value) i18n.global.locale.value = tag
  } catch (error) {
    console.warn(error)
  }
}

let localeChange = applyRequestedLocale()
watch(requestedLocale, () => (localeChange = applyRequestedLocale()), { flush: 'sync' })

/**
 * Loads `namespaces` in the visitor's locale, and in any locale chosen later. With no argument it waits
 * for the messages of the first load.
 * @throws If a namespace cannot be downloaded. A later call retries.
 */
export async function loadMessages(...namespaces: string[]): Promise<void> {
  for (const namespace of namespaces) requiredBundles.add(namespace)
  const loadAll = (tag: string) => Promise.all(namespaces.map((namespace) => loadBundle(tag, namespace)))
  await Promise.allSettled([localeChange, loadAll(requestedLocale.value)])
  await loadAll(locale.value)
}

/**
 * Wraps a lazy import so that `namespaces` load in parallel with it.
 * @example { path: '/orders', component: withMessages(() => import('./OrdersPage.vue'), 'orders') }
 */
export function withMessages<Module>(importModule: () => Promise<Module>, ...namespaces: string[]) {
  return async () => (await Promise.all([importModule(), loadMessages(...namespaces)]))[0]
}
