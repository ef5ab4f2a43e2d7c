import { randomBytes } from 'node:crypto'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { ConfigError } from '../../config/config-error.ts'
import { createFileAtomically, getSecretPath } from './data-directory.ts'

const MIN_SECRET_LENGTH = 32
const GENERATION_HINT = 'Generate one with "openssl rand -base64 32".'

/** Returns the name of the secret's source for an error message: `FOYER_SECRET`, or the path of the file. */
export const getSecretSource = (dataDirectory: string, env: NodeJS.ProcessEnv) =>
  env.FOYER_SECRET ? 'FOYER_SECRET' : getSecretPath(dataDirectory)

/**
 * Reads the secret that signs cookies and encrypts second factors, from `FOYER_SECRET` or else from the data
 * directory. Returns undefined if neither exists.
 *
 * @throws {ConfigError} If the secret is too short, or if `DATABASE_URL` is set without `FOYER_SECRET`.
 */
export function readSecret(dataDirectory: string, env: NodeJS.ProcessEnv = {}): string | undefined {
  const path = getSecretPath(dataDirectory)
  if (!env.FOYER_SECRET && env.DATABASE_URL) {
    const hint = existsSync(path) ? `This portal's secret is in ${path}.` : GENERATION_HINT
    throw new ConfigError(
      `With DATABASE_URL, set FOYER_SECRET too, to the same value on every instance. ${hint}`,
    )
  }
  if (!env.FOYER_SECRET && !existsSync(path)) return undefined

  const secret = env.FOYER_SECRET || readFileSync(path, 'utf8').trim()
  if (secret.length < MIN_SECRET_LENGTH)
    throw new ConfigError(
      `${getSecretSource(dataDirectory, env)} needs at least ${MIN_SECRET_LENGTH} characters, and has ${secret.length}. ${GENERATION_HINT}`,
    )
  return secret
}

/** Writes a random secret to `dataDirectory`, unless another process already has, and returns the stored one. */
export function createSecret(dataDirectory: string): string {
  const path = getSecretPath(dataDirectory)
  createFileAtomically(path, (temporaryPath) =>
    writeFileSync(temporaryPath, randomBytes(32).toString('base64url'), { mode: 0o600, flush: true }),
  )
  return readFileSync(path, 'utf8').trim()
}
