import type { Plugin } from 'vite'

const LAZY_QUERY = '?lazy'

/**
 * VueUse is one module, and a bundler puts a module in one chunk: whatever any page imports from it would be
 * in the first load. This plugin gives the files that match `lazyImporters` a second, separately tree-shaken
 * instance of it.
 */
export const createLazyVueUsePlugin = (lazyImporters: RegExp): Plugin => ({
  name: 'foyer:lazy-vueuse',
  apply: 'build',
  enforce: 'pre',
  resolveId: {
    filter: { id: /^@vueuse\/(core|shared)$/ },
    async handler(source, importer = '', options) {
      if (!importer.endsWith(LAZY_QUERY) && !lazyImporters.test(importer)) return
      const resolved = await this.resolve(source, importer, options)
      return resolved && { ...resolved, id: resolved.id + LAZY_QUERY }
    },
  },
})
