import { randomUUID } from 'node:crypto'
import { existsSync, linkSync, mkdirSync, rmSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { ConfigError } from '../../config/config-error.ts'

/** Returns the directory with all the state of a portal on SQLite. A backup has the same layout. */
export const getDataDirectory = ({ FOYER_DATA }: NodeJS.ProcessEnv) => resolve(FOYER_DATA || 'data')

export const getSqlitePath = (dataDirectory: string) => join(dataDirectory, 'foyer.db')

export const getSecretPath = (dataDirectory: string) => join(dataDirectory, 'secret')

/**
 * Returns the path of the SQLite database, for commands that must not create one.
 *
 * @throws {ConfigError} If the file does not exist.
 */
export function requireSqlitePath(dataDirectory: string) {
  const path = getSqlitePath(dataDirectory)
  if (!existsSync(path))
    throw new ConfigError(`${path} does not exist. Set FOYER_DATA to the portal's data directory.`)
  return path
}

/**
 * Creates the file `path` unless it exists. `writeFile` writes a temporary file, which is then hard-linked, so a
 * crash leaves no partial file and concurrent processes agree on one.
 */
export function createFileAtomically(path: string, writeFile: (temporaryPath: string) => void) {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  const temporaryPath = `${path}.${randomUUID()}`
  try {
    writeFile(temporaryPath)
    linkSync(temporaryPath, path)
  } catch (error) {
    if (!existsSync(path)) throw error
  } finally {
    rmSync(temporaryPath, { force: true })
  }
}
