// NAME_FILE variables, as Docker, Kubernetes and systemd's LoadCredential provide secrets.
import { readFileSync, statSync } from 'node:fs'
import { ConfigError } from '../../config/config-error.ts'
import { describeError } from './errors.ts'

/** Captures the name of the secret variable. */
const FILE_VARIABLE = /^(FOYER_(?:\w+_)?(?:SECRET|PASSWORD)|DATABASE_URL|PGPASSWORD)_FILE$/
const MAX_FILE_BYTES = 64 * 1024

/**
 * Returns the value of each secret variable NAME for which `env` has NAME_FILE: the file's text, without a byte
 * order mark or trailing line breaks.
 *
 * @throws {ConfigError} If a file is unreadable, empty, too large or not UTF-8.
 */
export function readSecretFiles(env: NodeJS.ProcessEnv): Record<string, string> {
  const secrets: Record<string, string> = {}
  for (const [variable, path] of Object.entries(env)) {
    const name = FILE_VARIABLE.exec(variable)?.[1]
    if (!name || !path) continue
    try {
      secrets[name] = readSecretFile(path)
    } catch (error) {
      throw new ConfigError(`Cannot read ${variable}: ${describeError(error)}`)
    }
  }
  return secrets
}

function readSecretFile(path: string): string {
  const stats = statSync(path)
  // Reading a pipe or a device could block forever.
  if (!stats.isFile()) throw new Error(`${path} is not a regular file.`)
  if (stats.size > MAX_FILE_BYTES) throw new Error(`${path} is larger than 64 KB.`)
  const text = new TextDecoder().decode(readFileSync(path)).replace(/[\r\n]+$/, '')
  if (!text) throw new Error(`${path} is empty.`)
  if (text.includes('\0') || text.includes('\ufffd')) throw new Error(`${path} is not UTF-8 text.`)
  return text
}

/**
 * Sets NAME in `env` for each NAME_FILE, so that all other code reads only NAME.
 *
 * @throws {ConfigError} If both are set, or as `readSecretFiles` does.
 */
export function loadSecretFiles(env: NodeJS.ProcessEnv): void {
  for (const [name, value] of Object.entries(readSecretFiles(env))) {
    if (env[name]) throw new ConfigError(`${name} and ${name}_FILE are both set. Remove one.`)
    env[name] = value
  }
}
