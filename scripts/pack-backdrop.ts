// `npm run pack:backdrop` builds src/backdrop as the npm package foyer-backdrop: dist/foyer-backdrop-VERSION.tgz.
import { execSync } from 'node:child_process'
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import vue from '@vitejs/plugin-vue'
import { build } from 'vite'
import { effectIds, type EffectId } from '../src/backdrop/effects/index.ts'
import { getPresetIds, hasScene } from '../src/backdrop/effects/resolve-config.ts'
import { getPosterUrl } from '../src/shared/backdrop-placeholder.ts'

const SOURCE_DIRECTORY = resolve('src/backdrop')
const PACKAGE_DIRECTORY = resolve('dist/foyer-backdrop')
const OUTPUT_DIRECTORY = join(PACKAGE_DIRECTORY, 'dist')

/** The module of each fixed export, relative to `SOURCE_DIRECTORY` and without an extension. */
const ENTRY_MODULES = {
  '.': 'index',
  './vue': 'vue/index',
  './scene': 'renderer/index',
  './worker': 'renderer/start-renderer',
}

function writeOutputFile(path: string, content: string) {
  mkdirSync(dirname(join(OUTPUT_DIRECTORY, path)), { recursive: true })
  writeFileSync(join(OUTPUT_DIRECTORY, path), content)
}

/** Compiles TypeScript, Vue and GLSL to plain ES modules. The peers stay external. */
async function buildModules() {
  const modules = [
    ...Object.values(ENTRY_MODULES),
    ...effectIds.map((id) => `effects/${id}/definition`),
    ...effectIds.filter(hasScene).map((id) => `effects/${id}/scene`),
  ]
  const entry = Object.fromEntries(modules.map((name) => [name, join(SOURCE_DIRECTORY, `${name}.ts`)]))
  await build({
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    plugins: [vue()],
    build: {
      outDir: OUTPUT_DIRECTORY,
      minify: false,
      lib: { entry, formats: ['es'] },
      rolldownOptions: {
        external: [/^(three|vue)($|\/)/],
        output: { chunkFileNames: 'chunks/[name]-[hash].js' },
      },
    },
  })
}

function buildDeclarations() {
  const configPath = join(PACKAGE_DIRECTORY, 'tsconfig.json')
  const modules = [...Object.values(ENTRY_MODULES), ...effectIds.map((id) => `effects/${id}/definition`)]
  const compilerOptions = {
    declaration: true,
    emitDeclarationOnly: true,
    noEmit: false,
    incremental: false,
    lib: ['ES2023', 'DOM'],
    types: ['vite/client'],
    rootDir: SOURCE_DIRECTORY,
    outDir: OUTPUT_DIRECTORY,
  }
  const files = modules.map((name) => join(SOURCE_DIRECTORY, `${name}.ts`))
  writeFileSync(
    configPath,
    JSON.stringify({ extends: resolve('tsconfig.base.json'), compilerOptions, files }),
  )
  execSync(`npx vue-tsc -p "${configPath}"`, { stdio: 'inherit' })
  rmSync(configPath)

  // The compiler keeps the source extensions of imports, but consumers resolve declarations from .js specifiers.
  for (const path of globSync('**/*.d.ts', { cwd: OUTPUT_DIRECTORY })) {
    const declaration = readFileSync(join(OUTPUT_DIRECTORY, path), 'utf8')
    writeOutputFile(path, declaration.replace(/(["']\.\.?\/[^"']+?)(?:\.ts|(\.vue))(["'])/g, '$1$2.js$3'))
  }
}

/** Copies the posters of `effectId`, and returns the source of an object with their URLs by preset and size. */
function copyPosters(effectId: EffectId): string {
  const entries = getPresetIds(effectId).flatMap((preset) =>
    (['small', 'large'] as const).flatMap((size) => {
      const url = getPosterUrl(effectId, preset, size)
      if (!url) return []
      if (!existsSync(join('public', url))) {
        console.warn(`public/${url} is missing. Run: npm run stills -- ${effectId}`)
        return []
      }
      cpSync(join('public', url), join(OUTPUT_DIRECTORY, 'effects', effectId, basename(url)))
      return `  '${preset} ${size}': new URL('./${basename(url)}', import.meta.url),\n`
    }),
  )
  return `{\n${entries.join('')}}`
}

/**
 * Writes the export of one effect and its worker. They bypass the build, so that the consumer's bundler finds the
 * standard `new URL(…, import.meta.url)` expressions, and bundles only the workers of the effects that it imports.
 */
function writeEffectEntry(effectId: EffectId) {
  const directory = `effects/${effectId}`
  const createWorker = `() => new Worker(new URL('./${effectId}.worker.js', import.meta.url), { type: 'module' })`
  writeOutputFile(
    `${directory}/index.js`,
    `import definition from './definition.js'

const getPosterUrls = () => (${copyPosters(effectId)})

export default {
  ...definition,
  id: '${effectId}',
  createWorker: ${hasScene(effectId) ? createWorker : 'undefined'},
  getPosterUrl: (preset, size) => getPosterUrls()[\`\${preset} \${size}\`]?.href,
}
`,
  )
  writeOutputFile(
    `${directory}/index.d.ts`,
    `import type { Effect } from '../../core/effect.js'
import type definition from './definition.js'

declare const effect: Effect<typeof definition.settings, keyof typeof definition.presets>
export default effect
`,
  )
  if (!hasScene(effectId)) return
  writeOutputFile(
    `${directory}/${effectId}.worker.js`,
    `import { startRenderer } from '../../renderer/start-renderer.js'

startRenderer(async () => (await import('./scene.js')).default)
`,
  )
}

function writeManifest() {
  const { version, license, dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'))
  const getMinVersion = (name: string) => (dependencies?.[name] ?? devDependencies[name]).replace(/^\^/, '')
  const modules = [
    ...Object.entries(ENTRY_MODULES),
    ...effectIds.map((id) => [`./effects/${id}`, `effects/${id}/index`]),
  ]
  const exports = Object.fromEntries(
    modules.map(([subpath, name]) => [
      subpath,
      { types: `./dist/${name}.d.ts`, default: `./dist/${name}.js` },
    ]),
  )
  const manifest = {
    name: 'foyer-backdrop',
    version,
    description: 'Animated three.js backdrops that render in a worker, for Vue or any page',
    license,
    type: 'module',
    sideEffects: ['./dist/effects/*/*.worker.js'],
    exports: { ...exports, './package.json': './package.json' },
    peerDependencies: {
      three: `>=${getMinVersion('three')}`,
      vue: '^3.5.0',
      '@types/three': `>=${getMinVersion('@types/three')}`,
    },
    peerDependenciesMeta: { vue: { optional: true }, '@types/three': { optional: true } },
  }
  writeFileSync(join(PACKAGE_DIRECTORY, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`)
}

rmSync(PACKAGE_DIRECTORY, { recursive: true, force: true })
await buildModules()
buildDeclarations()
effectIds.forEach(writeEffectEntry)
writeManifest()
for (const path of ['src/backdrop/README.md', 'src/backdrop/API.md', 'LICENSE', 'public/NOTICE.txt'])
  cpSync(path, join(PACKAGE_DIRECTORY, basename(path)))
const tarballName = execSync('npm pack --silent --pack-destination ..', {
  cwd: PACKAGE_DIRECTORY,
  encoding: 'utf8',
})
console.log(`dist/${tarballName.trim()}`)
