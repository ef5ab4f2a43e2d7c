import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import type * as v from 'valibot'
import { ConfigError } from './config-error.ts'
import { LocalFiles, readUtf8File } from './local-files.ts'
import { parseConfig } from './parse-config.ts'

const DEFAULT_CONFIG_PATH = 'foyer.yaml'
const MAX_CONFIG_BYTES = 2 ** 20

/**
 * Reads and validates the file that `env.FOYER_CONFIG` names, or else `foyer.yaml` if it exists.
 * @returns The config with defaults applied, and the local files that it references.
 * @throws {ConfigError} If the file is missing, too large, not UTF-8 or invalid.
 */
export function readConfig<Schema extends v.GenericSchema>(
  createSchema: (files: LocalFiles) => Schema,
  env: NodeJS.ProcessEnv = process.env,
): { config: v.InferOutput<Schema>; files: LocalFiles } {
  const path = env.FOYER_CONFIG || DEFAULT_CONFIG_PATH
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats && env.FOYER_CONFIG)
    throw new ConfigError(`${path}: FOYER_CONFIG names this file, but it does not exist`)
  if (stats && !stats.isFile()) throw new ConfigError(`${path}: is not a file`)
  if (stats && stats.size > MAX_CONFIG_BYTES) throw new ConfigError(`${path}: is larger than 1 MB`)

  const files = new LocalFiles(dirname(path))
  return { config: parseConfig(stats ? readUtf8File(path) : '', path, createSchema(files)), files }
}
