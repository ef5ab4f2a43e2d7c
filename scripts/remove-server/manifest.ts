import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { matchesGlob } from 'node:path'

/** The directories that hold the server, its UI, its tests and its docs. */
const SERVER_DIRECTORIES = [
  'deploy',
  'docs/server',
  'src/{app,shared}/portal',
  'src/locales/*/portal',
  'src/server',
  'tests/{app,e2e}/portal',
  'tests/{bench,integration,server,stress}',
]
const SOURCE_FILE_PATTERN = /\.([cm]?[jt]sx?|vue|css)$/

export const MANIFEST_PATH = 'scripts/remove-server/manifest.json'

/** What belongs to Foyer's server. A fork's own files and packages are not listed, so they are never removed. */
export interface Manifest {
  files: string[]
  packages: string[]
}

/** The fields of package.json that `remove-server` reads. */
export interface PackageJson extends Record<string, unknown> {
  scripts?: Record<string, string>
  dependencies?: Record<string, string>
  devDependencies?: Record<string, string>
}

/** Whether `path`, relative to the project root, is inside one of the server's directories. */
export const isInServerDirectory = (path: string) =>
  SERVER_DIRECTORIES.some((directory) => matchesGlob(path, `${directory}/**/{*,.*}`))

/** Lists the existing files that git does not ignore, relative to the working directory. */
export function listProjectFiles(): string[] {
  const args = ['ls-files', '-z', '--deduplicate', '--cached', '--others', '--exclude-standard']
  return execFileSync('git', args, { encoding: 'utf8', stdio: 'pipe' }).split('\0').filter(existsSync).sort()
}

/** Returns those of `packageNames` that a source file in `paths` imports. `@types/x` counts as `x`. */
export function findImportedPackages(packageNames: string[], paths: string[]): string[] {
  const specifiers = paths
    .filter((path) => SOURCE_FILE_PATTERN.test(path))
    .flatMap((path) => readFileSync(path, 'utf8').match(/(?<=\b(from|import|require)[ (]+['"])[^'"]+/g) ?? [])
  return packageNames.filter((name) => {
    const prefix = `${name.replace('@types/', '')}/`
    return specifiers.some((specifier) => `${specifier}/`.startsWith(prefix))
  })
}

/** Builds the manifest from the working directory. It is only correct in Foyer's own repository. */
export function createManifest(): Manifest {
  const { dependencies, devDependencies }: PackageJson = JSON.parse(readFileSync('package.json', 'utf8'))
  const { server: files = [], app = [] } = Object.groupBy(listProjectFiles(), (path) =>
    isInServerDirectory(path) ? 'server' : 'app',
  )
  const packageNames = Object.keys({ ...dependencies, ...devDependencies }).sort()
  const appPackages = findImportedPackages(packageNames, app)
  // A tool such as vue-tsc is never imported, so only a package that the server imports can be the server's.
  const packages = findImportedPackages(packageNames, files).filter((name) => !appPackages.includes(name))
  return { files, packages }
}
