// Installs the foyer-backdrop tarball in a new Vite and Vue project outside the checkout, as an embedder would.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from '@playwright/test'
import { findFreePort } from '../support/listen.ts'

const manifest = JSON.parse(readFileSync('package.json', 'utf8'))
const TARBALL_PATH = resolve(`dist/foyer-backdrop-${manifest.version}.tgz`)
const PROJECT_DEPENDENCIES = [
  'vue',
  'three',
  '@types/three',
  'vite',
  '@vitejs/plugin-vue',
  'typescript',
  'vue-tsc',
]

const readCodeBlocks = (path, language) =>
  [...readFileSync(path, 'utf8').matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(
    ([, code]) => code,
  )

const createHtml = (entry, body) =>
  `<!doctype html><body>${body}<script type="module" src="/src/${entry}"></script>`

/** The Vue example and the custom effect are those of the package's documentation. */
const PROJECT_FILES = {
  'vite.config.js': `import vue from '@vitejs/plugin-vue'
    export default { plugins: [vue()], input: ['index.html', 'plain.html', 'custom.html'] }`,
  'tsconfig.json': JSON.stringify({
    compilerOptions: {
      strict: true,
      noEmit: true,
      module: 'ESNext',
      moduleResolution: 'Bundler',
      target: 'ES2023',
      types: ['vite/client'],
    },
    include: ['src'],
  }),
  'index.html': createHtml('main.ts', '<div id="app"></div>'),
  'src/main.ts': `import { createApp } from 'vue'
    import App from './App.vue'
    createApp(App).mount('#app')`,
  'src/App.vue': readCodeBlocks('src/backdrop/README.md', 'vue')[0],
  'src/Invalid.vue': `<script setup lang="ts">
    import { FoyerBackdrop } from 'foyer-backdrop/vue'
    import clouds from 'foyer-backdrop/effects/clouds'
    </script>
    <template>
      <!-- @vue-expect-error -->
      <FoyerBackdrop :effect="clouds" preset="amber" />
      <!-- @vue-expect-error -->
      <FoyerBackdrop :effect="clouds" :settings="{ speed: 'fast' }" />
    </template>`,
  'plain.html': createHtml('plain.ts', '<div style="height: 400px"></div>'),
  'src/plain.ts': `import { createBackdrop } from 'foyer-backdrop'
    import crt from 'foyer-backdrop/effects/crt'
    const backdrop = createBackdrop(document.querySelector('div')!, { effect: crt, preset: 'amber', settings: { logo: 'ACME' } })
    // @ts-expect-error -- not a setting of crt
    export const updateInvalid = () => backdrop.update({ settings: { altitude: 1 } })`,
  'custom.html': createHtml('custom.ts', '<div style="height: 400px"></div>'),
  'src/custom.ts': `import { createBackdrop } from 'foyer-backdrop'
    import pulse from './pulse'
    createBackdrop(document.querySelector('div')!, { effect: pulse, settings: { color: '#ff8800' } })`,
  ...Object.fromEntries(
    readCodeBlocks('src/backdrop/API.md', 'ts')
      .filter((code) => code.startsWith('// pulse/'))
      .map((code) => [`src/${/pulse\/\S+/.exec(code)[0]}`, code]),
  ),
  'ssr.js': `import { createBackdrop } from 'foyer-backdrop'
    import clouds from 'foyer-backdrop/effects/clouds'
    import { FoyerBackdrop } from 'foyer-backdrop/vue'
    import { createSSRApp, h } from 'vue'
    import { renderToString } from 'vue/server-renderer'
    const app = createSSRApp(() => h(FoyerBackdrop, { effect: clouds }, () => typeof createBackdrop))
    console.log(await renderToString(app))`,
}

let projectDirectory

/** Resolves with the standard output of the command, or rejects with all of its output. */
async function runCommand(command, args, cwd = projectDirectory) {
  try {
    return (await promisify(execFile)(command, args, { cwd })).stdout
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error })
  }
}

/** Runs `vite ARGS` in the project while `action(url)` runs. */
async function runWithVite(args, action) {
  const port = await findFreePort()
  const viteArgs = [
    'node_modules/vite/bin/vite.js',
    ...args,
    '--host',
    '127.0.0.1',
    '--port',
    port,
    '--strictPort',
  ]
  const vite = spawn(process.execPath, viteArgs, {
    cwd: projectDirectory,
    stdio: ['pipe', 'ignore', 'inherit'],
  })
  const exit = once(vite, 'exit')
  const url = `http://127.0.0.1:${port}`
  try {
    await expect(() => fetch(url)).toPass({ timeout: 30_000 })
    await action(url)
  } finally {
    vite.kill()
    await exit
  }
}

/** Opens `url`, and expects a changing image that fills its element. Returns the text of the scripts it loaded. */
async function expectAnimation(browser, url) {
  const context = await browser.newContext({ viewport: { width: 500, height: 450 } })
  const errors = []
  const scriptUrls = []
  context.on('weberror', (event) => errors.push(event.error().message))
  context.on('response', (response) => {
    if (response.status() >= 400 && !response.url().endsWith('favicon.ico')) errors.push(response.url())
    if (response.headers()['content-type']?.includes('javascript')) scriptUrls.push(response.url())
  })
  const page = await context.newPage()
  await page.goto(url)
  const canvas = page.locator('[data-backdrop=live] canvas')
  await expect(canvas).toHaveCSS('opacity', '1', { timeout: 60_000 })
  expect(await canvas.boundingBox()).toMatchObject({ width: 484, height: 400 })
  const screenshot = await page.screenshot()
  expect(screenshot.length).toBeGreaterThan(15_000)
  await expect.poll(async () => screenshot.equals(await page.screenshot())).toBe(false)
  await context.close()
  expect(errors).toEqual([])
  return (await Promise.all(scriptUrls.map(async (scriptUrl) => (await fetch(scriptUrl)).text()))).join('\n')
}

test.describe.configure({ mode: 'default' })

test.beforeAll(async () => {
  test.setTimeout(300_000)
  await runCommand(process.execPath, ['scripts/pack-backdrop.ts'], '.')
  projectDirectory = mkdtempSync(join(tmpdir(), 'foyer-embedder-'))
  const versions = { ...manifest.dependencies, ...manifest.devDependencies }
  const dependencies = Object.fromEntries(PROJECT_DEPENDENCIES.map((name) => [name, versions[name]]))
  const files = { ...PROJECT_FILES, 'package.json': JSON.stringify({ type: 'module', dependencies }) }
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(projectDirectory, path)), { recursive: true })
    writeFileSync(join(projectDirectory, path), content)
  }
  await runCommand('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', TARBALL_PATH])
})

test.afterAll(() => projectDirectory && rmSync(projectDirectory, { recursive: true, force: true }))

test('passes publint', async () => {
  expect(await runCommand('npx', ['publint', '--strict', TARBALL_PATH], '.')).toContain('All good')
})

test('type-checks, and rejects invalid presets and settings', () => runCommand('npx', ['vue-tsc']))

test('renders on a server', async () => {
  expect(await runCommand(process.execPath, ['ssr.js'])).toMatch(
    /^<div style="height:100%;">.*function.*<\/div>/,
  )
})

test('draws in the dev server: with Vue, without it, and a custom effect', ({ browser }) =>
  runWithVite([], async (url) => {
    for (const path of ['/', '/plain.html', '/custom.html']) await expectAnimation(browser, url + path)
  }))

test('draws in a build, where a page downloads only its own effect', async ({ browser }) => {
  await runCommand('npx', ['vite', 'build'])
  const workerFiles = globSync('dist/assets/*.worker-*.js', { cwd: projectDirectory })
  expect(workerFiles.map((path) => /(\w+)\.worker/.exec(path)[1]).sort()).toEqual(['clouds', 'crt'])

  await runWithVite(['preview'], async (url) => {
    // `zenith` is a setting of clouds, and `phosphor` one of crt.
    const findMarkers = (code) =>
      ['zenith', 'phosphor', '__v_isRef'].filter((marker) => code.includes(marker))
    expect(findMarkers(await expectAnimation(browser, url))).toEqual(['zenith', '__v_isRef'])
    expect(findMarkers(await expectAnimation(browser, `${url}/plain.html`))).toEqual(['phosphor'])
    expect(findMarkers(await expectAnimation(browser, `${url}/custom.html`))).toEqual([])
  })
})
