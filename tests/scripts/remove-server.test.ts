import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { MANIFEST_PATH } from '../../scripts/remove-server/manifest.ts'

const SCRIPT_PATH = resolve('scripts/remove-server/main.ts')
const GIT_IDENTITY = [
  '-c',
  'user.name=Test',
  '-c',
  'user.email=test@example.com',
  '-c',
  'commit.gpgsign=false',
]
const SERVER_FILES = ['src/server/main.ts', 'docs/server/deploy.md', 'deploy/nginx.conf']
const PACKAGE_JSON = {
  bin: { foyer: 'dist/server/main.js' },
  scripts: { dev: 'node src/server/dev.ts', prebench: 'true', bench: 'node tests/bench/run.ts' },
  dependencies: { vue: '1', 'server-only': '1', 'also-used-by-fork': '1' },
}
const STUDIO_DOC = '| Link | Stays out of server logs |\n'

/** Creates a git repository with a miniature Foyer on the branch `upstream`, and checks out the branch `fork`. */
function createRepository() {
  const cwd = mkdtempSync(join(tmpdir(), 'foyer-fork-'))
  onTestFinished(() => rmSync(cwd, { recursive: true }))
  const runGit = (...args) =>
    execFileSync('git', [...GIT_IDENTITY, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' })

  function writeFiles(files) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true })
      writeFileSync(join(cwd, path), typeof content === 'string' ? content : JSON.stringify(content))
    }
  }
  function commitFiles(files = {}) {
    writeFiles(files)
    runGit('add', '--all')
    runGit('commit', '--message', 'Change')
  }

  runGit('init', '--initial-branch', 'upstream')
  commitFiles({
    ...Object.fromEntries(SERVER_FILES.map((path) => [path, path])),
    [MANIFEST_PATH]: { files: SERVER_FILES, packages: ['server-only', 'also-used-by-fork'] },
    'package.json': PACKAGE_JSON,
    'docs/studio.md': STUDIO_DOC,
  })
  runGit('switch', '--create', 'fork')
  return {
    runGit,
    writeFiles,
    commitFiles,
    hasFile: (path) => existsSync(join(cwd, path)),
    readFile: (path) => readFileSync(join(cwd, path), 'utf8'),
    removeServer: () =>
      spawnSync(process.execPath, [SCRIPT_PATH, '--skip-install'], { cwd, encoding: 'utf8' }),
  }
}

test("deletes and lists the server's files, and keeps the fork's files, scripts and packages", () => {
  const { commitFiles, hasFile, readFile, removeServer } = createRepository()
  const forkFiles = {
    'src/app/router.ts': "{ path: '/orders' }",
    'src/app/pages/OrdersPage.vue': "import client from 'also-used-by-fork/client'",
    'docs/orders.md': 'Orders come from the server.',
    'deploy/kubernetes.yaml': 'kind: Deployment',
  }
  commitFiles({
    ...forkFiles,
    'package.json': {
      ...PACKAGE_JSON,
      scripts: { ...PACKAGE_JSON.scripts, release: 'true' },
      dependencies: { ...PACKAGE_JSON.dependencies, 'not-yet-imported': '1' },
    },
  })

  const { stdout, status } = removeServer()
  expect(status).toBe(0)
  expect(SERVER_FILES.filter((path) => hasFile(path) || !stdout.includes(path))).toEqual([])
  expect(hasFile('src/server')).toBe(false)
  expect(stdout).toMatch(/Kept your own files.*\n {2}deploy\/kubernetes.yaml/)
  for (const [path, content] of Object.entries({ ...forkFiles, 'docs/studio.md': STUDIO_DOC }))
    expect(readFile(path)).toBe(content)
  expect(JSON.parse(readFile('package.json'))).toEqual({
    private: true,
    scripts: { dev: 'vite', release: 'true' },
    dependencies: { vue: '1', 'also-used-by-fork': '1', 'not-yet-imported': '1' },
  })
})

test('changes nothing while a server file has uncommitted changes', () => {
  const { runGit, writeFiles, removeServer } = createRepository()
  writeFiles({ 'src/server/main.ts': 'uncommitted' })
  expect(removeServer()).toMatchObject({ status: 1, stderr: expect.stringContaining('src/server/main.ts') })
  expect(runGit('status', '--short')).toBe(' M src/server/main.ts\n')
})

test('resolves the conflicts of an upstream merge, and then has nothing left to change', () => {
  const { runGit, commitFiles, hasFile, readFile, removeServer } = createRepository()
  removeServer()
  commitFiles()
  runGit('switch', 'upstream')
  commitFiles({
    'src/server/main.ts': 'changed',
    'src/server/added.ts': 'added',
    'docs/studio.md': 'changed',
    [MANIFEST_PATH]: { files: [...SERVER_FILES, 'src/server/added.ts'], packages: [] },
  })
  runGit('switch', 'fork')
  expect(() => runGit('merge', 'upstream')).toThrow()

  expect(removeServer().status).toBe(0)
  runGit('commit', '--no-edit')
  expect([hasFile('src/server'), readFile('docs/studio.md')]).toEqual([false, 'changed'])
  expect(removeServer().status).toBe(0)
  expect(runGit('status', '--short')).toBe('')
})
