import type { Context } from 'hono'
import type { LocalFiles } from '../config/local-files.ts'
import { readConfig } from '../config/read-config.ts'
import { createConfigSchema, type Config } from './config/schema.ts'
import type { Database } from './database/open.ts'
import { openStorage } from './database/storage.ts'
import type { Db } from './database/tables.ts'
import { createClientIpResolver } from './http/client-ip.ts'
import { DEFAULT_PORT } from './http/listen.ts'

/** The dependencies of every route and command. It is immutable: all mutable state is in the database. */
export interface ServerContext {
  env: NodeJS.ProcessEnv
  config: Config
  files: LocalFiles
  /** The portal's public URL, with a trailing slash. */
  url: URL
  dataDirectory: string
  /** Signs cookies and encrypts stored TOTP secrets. */
  secret: string
  database: Database
  db: Db
  getClientIp(c: Context): string
}

/**
 * Reads the config and opens the database that `env` selects. The caller must call `database.close()`.
 * @throws ConfigError if the config, the secret or the database is unusable.
 */
export async function createServerContext(env: NodeJS.ProcessEnv): Promise<ServerContext> {
  const { config, files } = readConfig(createConfigSchema, env)
  const { dataDirectory, database, secret } = await openStorage(env)
  return {
    env,
    config,
    files,
    url: new URL(config.url ?? `http://localhost:${env.PORT || DEFAULT_PORT}`),
    dataDirectory,
    secret,
    database,
    db: database.db,
    getClientIp: createClientIpResolver(config.trustedProxies),
  }
}
