import { createHash } from 'node:crypto'
import { globSync, readFileSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { baseCompile } from '@intlify/message-compiler'
import { normalizePath, type Plugin } from 'vite'
import { CORE_BUNDLE, DEFAULT_LOCALE, LOCALE_STORAGE_KEY, selectLocale } from '../../shared/locale.ts'
import type { PreloadScriptApi } from './preload-script.ts'

const MODULE_ID = 'virtual:messages'
const RESOLVED_MODULE_ID = `\0${MODULE_ID}`
/** The namespaces of the first load. They form one bundle; each other namespace is a bundle of its own. */
const CORE_NAMESPACES = ['common', 'pages', 'signIn', 'failure', 'backdrop', 'portal']
const LOCALES_DIRECTORY = 'src/locales'
const LANGUAGE_TAG_PATTERN = /^[a-z]{2,3}(-[a-zA-Z\d]{2,8})*$/
const DEV_DIRECTORY = 'assets/locales-dev'

export interface MessagesOptions {
  /** Whether to include `TAG/portal/*.json`. */
  includePortal: boolean
  /** Default: `src/locales`. */
  directory?: string
}

/** Returns the strings in the JSON `value` as [dotted key, message] pairs. */
function flattenMessages(value: unknown, key: string): [string, string][] {
  if (typeof value === 'string') return [[key, value]]
  if (typeof value !== 'object' || !value) throw new TypeError(`${key} must be a string, not ${value}`)
  return Object.entries(value).flatMap(([name, child]) => flattenMessages(child, `${key}.${name}`))
}

/**
 * Reads the browser's messages, by locale tag and then by dotted key. The keys in `TAG/NAME.json` and
 * `TAG/portal/NAME.json` start with the namespace `NAME`.
 * @throws Error naming the file, if it is invalid or its directory is not a language tag.
 */
function readMessages({ includePortal, directory = LOCALES_DIRECTORY }: MessagesOptions) {
  const locales: Record<string, Record<string, string>> = {}
  for (const file of globSync(['*/*.json', '*/portal/*.json'], { cwd: directory })
    .map(normalizePath)
    .sort()) {
    const path = join(directory, file)
    const tag = file.slice(0, file.indexOf('/'))
    const namespace = basename(file, '.json')
    if (!LANGUAGE_TAG_PATTERN.test(tag))
      throw new Error(`${path}: "${tag}" is not a language tag, such as de or pt-BR`)
    // Only the server renders mail.
    if (file.includes('/portal/') && (!includePortal || namespace === 'mail')) continue
    try {
      const entries = flattenMessages(JSON.parse(readFileSync(path, 'utf8')), namespace)
      locales[tag] = { ...locales[tag], ...Object.fromEntries(entries) }
    } catch (cause) {
      throw new Error(`${path} is not valid JSON of messages: ${(cause as Error).message}`, { cause })
    }
  }
  return locales
}

/** Compiles `message` to vue-i18n's AST, so that the browser needs neither the compiler nor `eval`. */
function compileMessage(message: string, name: string): object {
  return baseCompile(message, {
    jit: true,
    minify: true,
    location: false,
    onError(error) {
      throw new Error(`Message ${name} ("${message}") is not valid vue-i18n syntax: ${error.message}`)
    },
  }).ast
}

/**
 * Compiles every locale into bundles, keyed by `TAG/BUNDLE.json`. A key that a locale lacks is filled in
 * from English here, so the fallback costs no second request.
 * @throws Error naming the key, if a message has a syntax error.
 */
export function createMessageBundles(options: MessagesOptions) {
  const locales = readMessages(options)
  const bundles: Record<string, Record<string, object>> = {}
  for (const [tag, translations] of Object.entries(locales))
    for (const [key, message] of Object.entries({ ...locales[DEFAULT_LOCALE], ...translations })) {
      const namespace = key.slice(0, key.indexOf('.'))
      const bundleName = CORE_NAMESPACES.includes(namespace) ? CORE_BUNDLE : namespace
      const bundle = (bundles[`${tag}/${bundleName}.json`] ??= {})
      bundle[key] = compileMessage(message, `${tag}.${key}`)
    }
  return { tags: Object.keys(locales), bundles }
}

/**
 * Returns code for the preload script, which requests the visitor's core bundle while the app's own code is
 * still downloading.
 */
const createPreloadCode = (tags: string[], bundleDirectory: string) => `{
let stored
try { stored = JSON.parse(localStorage.getItem('${LOCALE_STORAGE_KEY}')) } catch {}
const tag = (${selectLocale})([stored, ...navigator.languages], ${JSON.stringify(tags)})
if (tag && tag !== '${DEFAULT_LOCALE}')
  window.preloadedMessages = { [tag]: fetch('${bundleDirectory}/' + tag + '/${CORE_BUNDLE}.json') }
}`

/** Returns the name of `tag` in its own language. In a browser, `Intl.DisplayNames` would delay the form by 50 ms. */
function getLocaleName(tag: string) {
  const name = new Intl.DisplayNames(tag, { type: 'language' }).of(tag) ?? tag
  return name.charAt(0).toLocaleUpperCase(tag) + name.slice(1)
}

const hashContent = (content: string) => createHash('sha256').update(content).digest('hex').slice(0, 8)

/**
 * Provides `virtual:messages` (see `src/app/i18n/messages.d.ts`) and writes the bundles. Their URLs follow
 * from one directory name, so a further locale adds only its tag and name to the first load.
 */
export function createMessagesPlugin(options: MessagesOptions): Plugin<PreloadScriptApi> {
  let bundleDirectory = DEV_DIRECTORY
  let preloadCode = ''

  return {
    name: 'foyer:messages',
    api: { getPreloadCode: () => preloadCode },
    config: () => ({
      define: {
        __VUE_I18N_FULL_INSTALL__: false,
        __VUE_I18N_LEGACY_API__: false,
        __INTLIFY_DROP_MESSAGE_COMPILER__: true,
        __INTLIFY_PROD_DEVTOOLS__: false,
      },
      resolve: { alias: { 'petite-vue-i18n': 'petite-vue-i18n/dist/petite-vue-i18n.runtime.mjs' } },
    }),
    resolveId: (id) => (id === MODULE_ID ? RESOLVED_MODULE_ID : undefined),
    load(id) {
      if (id !== RESOLVED_MODULE_ID) return
      const { tags, bundles } = createMessageBundles(options)
      if (this.environment.mode === 'build') {
        bundleDirectory = `assets/locales-${hashContent(JSON.stringify(bundles))}`
        for (const [path, bundle] of Object.entries(bundles))
          this.emitFile({
            type: 'asset',
            fileName: `${bundleDirectory}/${path}`,
            source: JSON.stringify(bundle),
          })
        preloadCode = createPreloadCode(tags, bundleDirectory)
      }
      return `export const localeNames = ${JSON.stringify(Object.fromEntries(tags.map((tag) => [tag, getLocaleName(tag)])))}
export const bundleDirectory = ${JSON.stringify(bundleDirectory)}
export const defaultMessages = ${JSON.stringify(bundles[`${DEFAULT_LOCALE}/${CORE_BUNDLE}.json`])}`
    },
    configureServer({ middlewares, moduleGraph, watcher, ws }) {
      middlewares.use((request, response, next) => {
        const path = request.url?.split(`/${DEV_DIRECTORY}/`)[1]
        if (!path) return next()
        const bundle = createMessageBundles(options).bundles[path]
        response
          .writeHead(bundle ? 200 : 404, { 'Content-Type': 'application/json' })
          .end(JSON.stringify(bundle))
      })
      watcher.on('all', (_event, path) => {
        const module = moduleGraph.getModuleById(RESOLVED_MODULE_ID)
        if (!module || !path.startsWith(resolve(options.directory ?? LOCALES_DIRECTORY))) return
        moduleGraph.invalidateModule(module)
        ws.send({ type: 'full-reload' })
      })
    },
  }
}
