import { statSync } from 'node:fs'
import { ConfigError } from '../config/config-error.ts'
import { readConfig } from '../config/read-config.ts'
import { createConfigSchema } from './config/schema.ts'
import type { ServerContext } from './context.ts'
import { createClientIpResolver } from './http/client-ip.ts'
import { readSecretFiles } from './runtime/secret-files.ts'

/** Cookies, passkeys and the OIDC issuer are bound to these, so requests in flight could not complete after a change. */
const RESTART_KEYS = ['url', 'cookieDomain'] as const
/** The open database is bound to these. */
const RESTART_VARIABLES = ['FOYER_SECRET', 'DATABASE_URL', 'PGPASSWORD']

/**
 * Reads the config and the secret files again, and returns a new context on the database of `context`.
 *
 * @throws {ConfigError} If either is invalid, or changes a value that needs a restart.
 */
export function reloadServerContext(context: ServerContext): ServerContext {
  const env = { ...context.env, ...readSecretFiles(context.env) }
  // An editor may be halfway through saving. At startup such a file means the defaults, which drop every policy.
  const path = env.FOYER_CONFIG || 'foyer.yaml'
  if (!statSync(path, { throwIfNoEntry: false })?.size)
    throw new ConfigError(`${path} is missing or empty. To run on the defaults, restart Foyer.`)

  const { config, files } = readConfig(createConfigSchema, env)
  const changedNames = [
    ...RESTART_KEYS.filter((key) => config[key] !== context.config[key]),
    ...RESTART_VARIABLES.filter((name) => env[name] !== context.env[name]),
  ]
  if (changedNames.length)
    throw new ConfigError(
      `A change of ${changedNames.join(' and ')} needs a restart. Restart Foyer, or undo it.`,
    )
  return { ...context, env, config, files, getClientIp: createClientIpResolver(config.trustedProxies) }
}
