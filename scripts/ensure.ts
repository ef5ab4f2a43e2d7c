// Prepares a fresh clone: `node scripts/ensure.ts packages build browser`. A step that is up to date does nothing.
// It runs before any package is installed, so it has no static import of one.
import { execSync } from 'node:child_process'
import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { findChromium } from './chromium.ts'

const BUILD_INPUTS = ['src', 'public', 'index.html', 'vite.config.ts', 'package-lock.json']

const runCommand = (command: string) => execSync(command, { stdio: 'inherit' })

/** Returns the latest modification time of a file or directory tree, or 0 if it does not exist. */
function getModifiedTimeMs(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false })
  const children = stats?.isDirectory() ? readdirSync(path).map((name) => join(path, name)) : []
  return Math.max(stats?.mtimeMs ?? 0, ...children.map(getModifiedTimeMs))
}

const isStale = (outputs: string[], inputs: string[]) =>
  Math.min(...outputs.map(getModifiedTimeMs)) < Math.max(...inputs.map(getModifiedTimeMs))

function ensurePackages() {
  if (isStale(['node_modules/.package-lock.json'], ['package-lock.json'])) runCommand('npm ci --include=dev')
}

function ensureBuild() {
  // A static build embeds foyer.yaml and the files that it names, so it is always rebuilt.
  const hasServer = existsSync('src/server/main.ts')
  if (!hasServer || isStale(['dist/app/index.html', 'dist/server/main.js'], BUILD_INPUTS))
    runCommand('npm run build')
}

async function ensureBrowser() {
  const { chromium } = await import('@playwright/test')
  if (findChromium() || existsSync(chromium.executablePath())) return
  const isDebianRoot =
    process.getuid?.() === 0 && existsSync('/etc/debian_version') && !existsSync('/etc/lsb-release')
  runCommand(
    isDebianRoot
      ? // The tests render Chinese text, which needs a CJK font.
        'apt-get update && apt-get install -y --no-install-recommends chromium fonts-noto-cjk fonts-dejavu-core'
      : 'npx playwright install --with-deps chromium',
  )
}

const steps = new Map<string, () => unknown>([
  ['packages', ensurePackages],
  ['build', ensureBuild],
  ['browser', ensureBrowser],
])

for (const name of process.argv.slice(2)) {
  const runStep = steps.get(name)
  if (!runStep) throw new Error(`Unknown step "${name}". The steps are: ${[...steps.keys()].join(', ')}.`)
  await runStep()
}
