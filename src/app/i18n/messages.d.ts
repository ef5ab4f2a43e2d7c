/** Generated from `src/locales` by `src/config/vite/messages.ts`. */
declare module 'virtual:messages' {
  /** The name of each locale in its own language, by BCP 47 tag. */
  export const localeNames: Record<string, string>
  /** The URL, relative to the page's <base>, under which `TAG/BUNDLE.json` is served. */
  export const bundleDirectory: string
  /** The compiled core bundle of the default locale. */
  export const defaultMessages: Record<string, object>
}

interface Window {
  /** The request for a core bundle that the preload script has started, by locale tag. */
  preloadedMessages?: Record<string, Promise<Response> | undefined>
}
