// `npm run remove-server` turns the project into a static Vue site. It edits no source file, and can be run
// again during or after a merge from upstream.
import { execFileSync, execSync, spawnSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { parseArgs } from 'node:util'
import {
  findImportedPackages,
  isInServerDirectory,
  listProjectFiles,
  MANIFEST_PATH,
  type Manifest,
  type PackageJson,
} from './manifest.ts'
import { removeServerFromPackageJson } from './package-json.ts'

const INSTALL_COMMAND = 'npm install --no-audit --no-fund --prefer-offline && npm run schema'

const hasGitRef = (ref: string) => spawnSync('git', ['rev-parse', '--verify', ref]).status === 0
const runGit = (...args: string[]) =>
  execFileSync('git', ['--literal-pathspecs', ...args], { encoding: 'utf8' })

function exitWithError(message: string): never {
  console.error(message)
  process.exit(1)
}

function printSection(title: string, lines: string[]) {
  if (lines.length) console.log(`${title}\n${lines.map((line) => `  ${line}`).join('\n')}\n`)
}

const { values: options } = parseArgs({ options: { 'skip-install': { type: 'boolean' } } })
if (!hasGitRef('HEAD'))
  exitWithError('Commit the project to git first, so that deleted files can be restored.')

const manifest: Manifest = JSON.parse(readFileSync(MANIFEST_PATH, 'utf8'))
const packageJson: PackageJson = JSON.parse(readFileSync('package.json', 'utf8'))
const serverFiles = new Set(manifest.files)
const { deleted: deletedFiles = [], kept: keptFiles = [] } = Object.groupBy(listProjectFiles(), (path) =>
  serverFiles.has(path) ? 'deleted' : 'kept',
)

if (deletedFiles.length) {
  // During a merge, upstream's changes to server files are uncommitted, and deleting the files resolves them.
  const uncommittedChanges = hasGitRef('MERGE_HEAD') ? '' : runGit('status', '--short', '--', ...deletedFiles)
  if (uncommittedChanges)
    exitWithError(`Commit these server files first, so that they can be restored:\n${uncommittedChanges}`)
  runGit('rm', '--force', '--quiet', '--', ...deletedFiles)
}
for (const directory of ['dist/app', 'dist/server']) rmSync(directory, { recursive: true, force: true })

const importedPackages = findImportedPackages(manifest.packages, keptFiles)
const unusedPackages = manifest.packages.filter((name) => !importedPackages.includes(name))
const packageChanges = removeServerFromPackageJson(packageJson, unusedPackages)
if (packageChanges.length) writeFileSync('package.json', `${JSON.stringify(packageJson, null, 2)}\n`)

printSection(`Deleted ${deletedFiles.length} files:`, deletedFiles)
printSection('Edited package.json:', packageChanges)
printSection("Kept your own files in the server's directories:", keptFiles.filter(isInServerDirectory))
if (existsSync('data')) console.log("Kept data/, which holds the server's users and secret.")

try {
  if (!options['skip-install']) execSync(INSTALL_COMMAND, { stdio: 'inherit' })
} catch {
  exitWithError(`The server is removed, but updating the packages failed. Run: ${INSTALL_COMMAND}`)
}
console.log('The server is removed. README.md is unchanged. Next: npm run dev')
