import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { signInAsAdmin, createHttpClient } from '../server/support/client.ts'
import { ADMIN, createTempDirectory, waitForStartup, getCleanEnv } from '../server/support/portal.ts'

const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url))
const { version } = JSON.parse(readFileSync(join(PROJECT_ROOT, 'package.json'), 'utf8'))
const TEST_OPTIONS = { timeout: 600_000 }

// Vitest sets NODE_ENV, and Vite would then build for development.
const env = { ...getCleanEnv(), NODE_ENV: undefined }
const runCommand = async (cwd, program, ...args) =>
  (await promisify(execFile)(program, args, { cwd, env })).stdout

function createEmptyDirectory() {
  const directory = createTempDirectory()
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }))
  return directory
}

/** Copies the project as a fresh clone has it, with no build, packages or data. */
async function copyProject() {
  const directory = createEmptyDirectory()
  const fileList = await runCommand(
    PROJECT_ROOT,
    'git',
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
  )
  for (const file of fileList.split('\0').filter((file) => file && existsSync(join(PROJECT_ROOT, file))))
    cpSync(join(PROJECT_ROOT, file), join(directory, file))
  return directory
}

async function installPackage(source) {
  const directory = createEmptyDirectory()
  await runCommand(
    directory,
    'npm',
    'install',
    '--prefix=.',
    '--prefer-offline',
    '--no-audit',
    '--no-fund',
    source,
  )
  return directory
}

/** `--no` stops npx from fetching an unrelated package of that name. */
const NPX_ARGS = ['--no', '--', 'foyer']

async function expectToServe(directory, title) {
  // In a process group of its own, because npx starts it through a shell.
  const child = spawn('npx', NPX_ARGS, {
    cwd: directory,
    env: { ...env, PORT: 0, FOYER_ADMIN_EMAIL: ADMIN.email, FOYER_ADMIN_PASSWORD: ADMIN.password },
    detached: true,
  })
  const portal = await waitForStartup(child)
  try {
    const client = createHttpClient(portal)
    const page = await (await client.get('login')).text()
    expect(page).toContain(`<title>${title}`)
    const [, script] = /<script type="module"[^>]* src="([^"]+)"/.exec(page)
    expect((await client.get(script)).status).toBe(200)
    expect(await (await signInAsAdmin(portal)).user()).toMatchObject({ email: ADMIN.email })
  } finally {
    process.kill(-child.pid)
    await once(child, 'close')
  }
}

test(
  'the packed package, installed in an empty directory, serves with no config and with the starter',
  TEST_OPTIONS,
  async () => {
    const copy = await copyProject()
    symlinkSync(join(PROJECT_ROOT, 'node_modules'), join(copy, 'node_modules'))
    await runCommand(copy, 'npm', 'pack')
    const directory = await installPackage(join(copy, `foyer-portal-${version}.tgz`))
    expect(readdirSync(join(directory, 'node_modules/foyer-portal'))).not.toContain('src')

    expect(await runCommand(directory, 'npx', ...NPX_ARGS, '--version')).toBe(`${version}\n`)
    await expectToServe(directory, 'Foyer')

    await runCommand(directory, 'npx', ...NPX_ARGS, 'init')
    const starter = readFileSync(join(directory, 'foyer.yaml'), 'utf8')
    expect(existsSync(join(directory, /\$schema=(\S+)/.exec(starter)[1]))).toBe(true)
    writeFileSync(join(directory, 'foyer.yaml'), starter.replace('name: Foyer', 'name: Acme'))
    await expectToServe(directory, 'Acme')
  },
)

test('an install from a git URL builds, and serves', TEST_OPTIONS, async () => {
  const copy = await copyProject()
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false']
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Copy']])
    await runCommand(copy, 'git', ...identity, ...args)
  await expectToServe(await installPackage(`git+${pathToFileURL(copy)}`), 'Foyer')
})
