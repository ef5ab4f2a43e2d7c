import { existsSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import vue from '@vitejs/plugin-vue'
import { defineConfig } from 'vite'
import { backdropWorkerOptions } from './src/config/vite/backdrop-worker.ts'
import { createPrecompressPlugin } from './src/config/vite/precompress.ts'
import { createPreloadScriptPlugin } from './src/config/vite/preload-script.ts'
import { createStaticSitePlugin } from './src/config/vite/static-site.ts'
import { createLazyVueUsePlugin } from './src/config/vite/lazy-vueuse.ts'
import { createMessagesPlugin } from './src/config/vite/messages.ts'

const resolvePath = (path: string) => fileURLToPath(new URL(path, import.meta.url))

export default defineConfig(({ mode }) => {
  const isStatic = mode === 'static' || !existsSync(resolvePath('src/server/main.ts'))

  return {
    // URLs are relative to the page's <base>, so one build serves any sub-path.
    base: './',
    plugins: [
      vue({ features: { optionsAPI: false } }),
      createMessagesPlugin({ includePortal: !isStatic }),
      createLazyVueUsePlugin(/\/src\/app\/(studio|portal\/(account|admin))\//),
      createPreloadScriptPlugin(),
      createPrecompressPlugin(),
      isStatic && createStaticSitePlugin(),
    ],
    resolve: { alias: { '@': resolvePath('src') } },
    worker: backdropWorkerOptions,
    build: {
      outDir: isStatic ? 'dist/static' : 'dist/app',
      modulePreload: { polyfill: false },
      // The content security policy allows no data: URL as a script.
      assetsInlineLimit: 0,
      // For three.js, which only the worker loads.
      chunkSizeWarningLimit: 700,
    },
  }
})
