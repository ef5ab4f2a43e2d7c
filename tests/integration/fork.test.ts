// Follows docs/fork.md in a copy of the project, then runs the copy's own checks. It takes minutes.
import { exec, execFileSync } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { createManifest, listProjectFiles, MANIFEST_PATH } from '../../scripts/remove-server/manifest.ts'
import { readDocsCodeBlock } from '../support/backends/recipes.ts'

const TIMEOUT_MS = 3_600_000
const COMMIT_COMMAND = 'git add -A && git -c user.name=test -c user.email=test@example.com commit -qm copy'
const RELEASED_COMMIT = 'ca148c8'

/** Returns the first `language` code block under `heading` in the docs of the released commit. */
function readReleasedCodeBlock(fileName, heading, language) {
  const markdown = execFileSync('git', ['show', `${RELEASED_COMMIT}:docs/${fileName}`], { encoding: 'utf8' })
  return new RegExp(`# ${heading}\\n[^]*?\`\`\`${language}\\n([^]*?)\`\`\``).exec(markdown)[1]
}

test('the manifest is current: `node scripts/remove-server/write-manifest.ts` writes it', () => {
  expect(JSON.parse(readFileSync(MANIFEST_PATH, 'utf8'))).toEqual(createManifest())
})

test(
  'a fork with its own page, backend and effect passes every check without the server',
  { timeout: TIMEOUT_MS },
  async () => {
    const forkDirectory = mkdtempSync(join(tmpdir(), 'foyer-fork-'))
    onTestFinished(() => rmSync(forkDirectory, { recursive: true, force: true }))
    for (const path of listProjectFiles()) cpSync(path, join(forkDirectory, path))

    // Vitest's NODE_ENV would make every build a development build.
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/^(NODE_ENV$|VITEST|FOYER_)/.test(name)),
    )
    const runCommand = (command) =>
      new Promise((resolve, reject) =>
        exec(command, { cwd: forkDirectory, env, maxBuffer: 2 ** 26 }, (error, stdout) =>
          error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
        ),
      )
    const readFile = (path) => readFileSync(join(forkDirectory, path), 'utf8')
    const writeFile = (path, text) => writeFileSync(join(forkDirectory, path), text)
    function insertBefore(path, anchor, text) {
      expect(readFile(path)).toContain(anchor)
      writeFile(
        path,
        readFile(path).replace(anchor, () => `${text}\n${anchor}`),
      )
    }

    // The page and the backend come from the released docs, which must keep working.
    writeFile('src/app/pages/OrdersPage.vue', readReleasedCodeBlock('fork.md', 'Add a guarded page', 'vue'))
    insertBefore(
      'src/app/router.ts',
      "{ path: '/:unknown",
      readReleasedCodeBlock('fork.md', 'Add a guarded page', 'ts'),
    )
    writeFile(
      'src/app/sign-in/backends/released.ts',
      readReleasedCodeBlock('backends.md', 'A backend of your own', 'ts'),
    )
    writeFile(
      'src/app/pages/CurrentOrdersPage.vue',
      readDocsCodeBlock('fork.md', 'Add a guarded page', 'vue'),
    )
    writeFile('docs/orders.md', '# Orders\n\nThe server lists them.\n')

    await runCommand('git init -q')
    await expect(runCommand('npm run remove-server')).rejects.toThrow('Commit the project to git first')
    expect(await runCommand(`${COMMIT_COMMAND} && npm run remove-server`)).toContain('src/server/main.ts')
    const serverPaths = [
      'src/server',
      'src/app/portal',
      'deploy',
      'node_modules/hono',
      'node_modules/@simplewebauthn/browser',
    ]
    expect(serverPaths.filter((path) => existsSync(join(forkDirectory, path)))).toEqual([])
    expect(readFile('docs/orders.md')).toContain('The server lists them.')
    expect(readFile('docs/studio.md')).toBe(readFileSync('docs/studio.md', 'utf8'))

    await runCommand('npm run new-effect northern-lights')
    expect(readFile('foyer.schema.json')).toContain('"northern-lights"')

    writeFile(
      'src/app/sign-in/backends/acme.ts',
      readDocsCodeBlock('backends.md', 'A backend of your own', 'ts'),
    )
    insertBefore(
      'src/app/sign-in/backends/index.ts',
      'return unconfiguredBackend',
      readDocsCodeBlock('backends.md', 'Choose it', 'ts'),
    )
    insertBefore(
      'tests/e2e/backends.spec.ts',
      "defineBackendContract('http'",
      readDocsCodeBlock('backends.md', 'Test it', 'ts'),
    )
    await runCommand(
      'npx prettier --write src/app/router.ts src/app/sign-in/backends/index.ts tests/e2e/backends.spec.ts',
    )

    await runCommand('npm run check')
    expect(await runCommand('npm test')).toContain('the acme backend')
    expect(await runCommand('npm run build:static')).toContain('dist/static/assets/OrdersPage-')
  },
)
