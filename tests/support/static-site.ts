import { execFileSync } from 'node:child_process'
import { chmodSync, cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { preview } from 'vite'
import { getBasePath } from '../../src/config/public-schema.ts'
import { readConfig } from '../../src/config/read-config.ts'
import { writeStaticPage } from '../../src/config/static-page.ts'
import { createStaticSchema } from '../../src/config/static-schema.ts'

const temporaryRoot = mkdtempSync(join(tmpdir(), 'foyer-static-'))
// When root starts nginx, its workers run as the user `nobody`.
chmodSync(temporaryRoot, 0o755)
process.on('exit', () => rmSync(temporaryRoot, { recursive: true, force: true }))

/** Creates a directory with `files`, given as { name: content }. It is deleted when the process exits. */
export function createScratchDirectory(files = {}) {
  const directory = mkdtempSync(join(temporaryRoot, 'part-'))
  chmodSync(directory, 0o755)
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content)
  return directory
}

const writeConfigFile = (config, files) =>
  join(createScratchDirectory({ ...files, 'foyer.yaml': config }), 'foyer.yaml')

/** Builds the app with an empty config, once per Vite `mode` and process. Returns the output directory. */
export function buildAppOnce(mode) {
  const outputDirectory = join(temporaryRoot, mode)
  // Vite's per-project build lock is not needed, because each worker has its own output directory.
  const command = `node_modules/vite/bin/vite.js build --bypass-lock -c tests/support/probe.config.ts --mode ${mode}`
  if (!existsSync(outputDirectory))
    execFileSync(process.execPath, [...command.split(' '), '--outDir', outputDirectory], {
      env: { ...process.env, NODE_ENV: 'production', FOYER_CONFIG: writeConfigFile('') },
      stdio: 'pipe',
    })
  return outputDirectory
}

/** Writes the static site for the foyer.yaml text `config`, reusing the build `app`. Returns `{ root, base }`. */
export function writeStaticSite({ config: yaml = '', files: contents, app = buildAppOnce('static') }) {
  const { config, files } = readConfig(createStaticSchema, { FOYER_CONFIG: writeConfigFile(yaml, contents) })
  const [root, base] = [createScratchDirectory(), getBasePath(config)]
  cpSync(app, join(root, base), { recursive: true })
  writeStaticPage(join(root, base), readFileSync(join(app, 'index.html'), 'utf8'), config, files)
  return { root, base }
}

/** Serves the directory `root`. `proxy` maps a path prefix to an upstream URL. */
export async function serveSite({ root }, { port = 0, proxy } = {}) {
  function serveBrotli(request, _response, next) {
    if (existsSync(join(root, `${request.url}.br`))) request.url += '.br'
    next()
  }
  const server = await preview({
    configFile: false,
    logLevel: 'silent',
    build: { outDir: root },
    preview: { host: '127.0.0.1', port, proxy, cors: false },
    plugins: [
      { name: 'brotli', configurePreviewServer: ({ middlewares }) => void middlewares.use(serveBrotli) },
    ],
  })
  return { url: server.resolvedUrls.local[0].slice(0, -1), stop: () => server.close() }
}
