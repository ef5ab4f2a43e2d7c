// `npm run dev`: the real server, with Vite's middleware in front of it on the same port.
import { readFile } from 'node:fs/promises'
import { createServer as createViteServer } from 'vite'
import { exitWithError } from './cli/exit.ts'
import { configureOutboundProxy } from './runtime/outbound-proxy.ts'
import { loadSecretFiles } from './runtime/secret-files.ts'
import { startServer, type FrontendFactory } from './start.ts'

const createViteFrontend: FrontendFactory = async ({ url, dataDirectory }, server) => {
  const vite = await createViteServer({
    appType: 'custom',
    base: url.pathname,
    server: {
      middlewareMode: true,
      hmr: { server },
      allowedHosts: [url.hostname],
      // By default Vite serves the whole project, including the database and the secret.
      fs: { allow: ['src', 'public', 'node_modules', 'index.html'] },
      watch: { ignored: [`${dataDirectory}/**`] },
    },
  })
  return {
    getTemplate: async () => vite.transformIndexHtml('/', await readFile('index.html', 'utf8')),
    // Vite injects <style> elements, and polls for a restart from a blob: worker.
    policyOverrides: { styleSrc: ["'self'", "'unsafe-inline'"], workerSrc: ["'self'", 'blob:'] },
    wrapListener: (next) => (request, response) =>
      vite.middlewares(request, response, () => next(request, response)),
    close: () => vite.close(),
  }
}

configureOutboundProxy(process.env)
  .then(() => loadSecretFiles(process.env))
  .then(() => startServer(createViteFrontend))
  .catch(exitWithError)
