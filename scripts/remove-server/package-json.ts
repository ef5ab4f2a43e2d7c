import type { PackageJson } from './manifest.ts'

const SERVER_COMMAND_PATTERN = /\b(src|dist)\/server\b|\btests\/(bench|stress)\b|--project integration\b/

/** Replacements for the scripts that run the server. */
const STATIC_SCRIPTS: Record<string, string> = {
  start: 'vite preview',
  dev: 'vite',
  build: 'vite build',
}
/** The scripts that have no use without the server. Their `pre` scripts go with them. */
const SERVER_SCRIPT_NAMES = ['bench', 'stress', 'test:integration']

/**
 * Removes the server's scripts, its publishing fields and `packageNames` from `packageJson`, in place.
 * @returns One line for each change. Empty if the server has been removed already.
 */
export function removeServerFromPackageJson(packageJson: PackageJson, packageNames: string[]): string[] {
  const { scripts = {}, dependencies = {}, devDependencies = {} } = packageJson
  const changes: string[] = []
  const runsServer = (name: string) => SERVER_COMMAND_PATTERN.test(scripts[name] ?? '')

  function deleteKey(object: object, key: string, kind: string) {
    if (Object.hasOwn(object, key) && Reflect.deleteProperty(object, key))
      changes.push(`removed ${kind} ${key}`)
  }

  for (const [name, command] of Object.entries(STATIC_SCRIPTS)) {
    if (!runsServer(name)) continue
    changes.push(`changed script ${name} from "${scripts[name]}" to "${command}"`)
    scripts[name] = command
  }
  for (const name of SERVER_SCRIPT_NAMES.filter(runsServer))
    for (const key of [`pre${name}`, name]) deleteKey(scripts, key, 'script')

  // These publish the server as an npm package.
  if (SERVER_COMMAND_PATTERN.test(JSON.stringify(packageJson.bin ?? ''))) {
    for (const key of ['bin', 'files']) deleteKey(packageJson, key, 'field')
    deleteKey(scripts, 'prepare', 'script')
    packageJson.private = true
  }

  for (const name of packageNames)
    for (const section of [dependencies, devDependencies]) deleteKey(section, name, 'package')
  return changes
}
