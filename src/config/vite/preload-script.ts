import { createHash } from 'node:crypto'
import { fileURLToPath } from 'node:url'
import { build, minifySync, type Plugin, type Rolldown } from 'vite'

const BACKDROP_SCRIPT_PATH = fileURLToPath(new URL('../../app/backdrop/preload-script.ts', import.meta.url))

/** The `api` of a plugin that adds code to the preload script. */
export interface PreloadScriptApi {
  getPreloadCode(): string
}

async function buildBackdropScript(workerUrl: string): Promise<string> {
  const [{ output }] = (await build({
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    define: { BACKDROP_WORKER_URL: JSON.stringify(workerUrl) },
    build: { write: false, lib: { entry: BACKDROP_SCRIPT_PATH, formats: ['iife'], name: 'preload' } },
  })) as [Rolldown.RolldownOutput]
  return output[0].code
}

/**
 * Adds one small script to the page, which starts other work while the app's entry is still downloading: the backdrop's
 * worker, and the code of each plugin that has a `PreloadScriptApi`. The content security policy forbids inlining it.
 */
export function createPreloadScriptPlugin(): Plugin {
  let plugins: readonly Plugin<Partial<PreloadScriptApi>>[]
  let tags = ''

  return {
    name: 'foyer:preload-script',
    apply: 'build',
    configResolved: (config) => void (plugins = config.plugins),
    async generateBundle(_options, bundle) {
      const workerUrl = Object.keys(bundle).find((name) => /^assets\/worker-[\w-]+\.js$/.test(name))
      const parts = plugins.map(({ api }) => api?.getPreloadCode?.() ?? '')
      if (workerUrl) parts.push(await buildBackdropScript(workerUrl))
      const source = minifySync('preload.js', parts.join(';\n')).code
      const fileName = `assets/preload-${createHash('sha256').update(source).digest('hex').slice(0, 8)}.js`
      this.emitFile({ type: 'asset', fileName, source })
      tags = `<script async src="./${fileName}"></script>`
      // Without this round trip saved, the worker would often arrive after the entry, and wait for the app to start.
      if (workerUrl) tags += `\n    <link rel="modulepreload" href="./${workerUrl}" />`
    },
    // Before the module script, so that it is requested first.
    transformIndexHtml: (html) => html.replace('<script type="module"', `${tags}\n    $&`),
  }
}
