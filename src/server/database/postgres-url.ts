import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { getCACertificates, type ConnectionOptions } from 'node:tls'
import { ConfigError } from '../../config/config-error.ts'
import { describeError } from '../runtime/errors.ts'

const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'] as const
const TLS_PARAMETERS = ['ssl', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey', 'sslpassword', 'uselibpqcompat']

/** `DATABASE_URL`, with its TLS parameters resolved as libpq resolves them. */
export interface PostgresTarget {
  /** Without the TLS parameters, which the `pg` driver interprets differently. */
  url: URL
  sslMode: (typeof SSL_MODES)[number]
  /** The trusted CAs as PEM. If undefined, the server's certificate is not verified. */
  ca?: string
  certificatePath?: string
  keyPath?: string
  keyPassword?: string
}

/**
 * Parses `DATABASE_URL`. As in libpq, a missing TLS parameter is taken from its `PGSSL*` variable, then from
 * `~/.postgresql`, and `sslmode` defaults to `prefer`. Where libpq would fail because `verify-full` has no
 * `sslrootcert`, the public CAs are trusted.
 *
 * @throws {ConfigError} If the URL is invalid. The message never quotes the URL, which holds a password.
 */
export function parsePostgresUrl(text: string, env: NodeJS.ProcessEnv = process.env): PostgresTarget {
  const url = URL.parse(text)
  if (!url || !/^postgres(ql)?:$/.test(url.protocol) || url.hash)
    throw new ConfigError(
      'DATABASE_URL must look like postgres://user:password@host/database. In a password, write / as %2F, ? as %3F and # as %23.',
    )
  const parameters = new URLSearchParams(url.search)
  // `searchParams.delete` would re-encode a space in the other parameters as `+`, which libpq does not decode.
  url.search = url.search
    .slice(1)
    .split('&')
    .filter((pair) => !TLS_PARAMETERS.includes(pair.split('=', 1)[0] ?? ''))
    .join('&')

  const getParameter = (name: string) =>
    parameters.getAll(name).at(-1) || env[`PG${name.toUpperCase()}`] || undefined
  function getFilePath(name: string, defaultFileName: string) {
    const defaultPath = join(env.HOME ?? homedir(), '.postgresql', defaultFileName)
    return getParameter(name) ?? (existsSync(defaultPath) ? defaultPath : undefined)
  }

  const caPath = getFilePath('sslrootcert', 'root.crt')
  const requiresSsl = ['true', '1'].includes(parameters.get('ssl') ?? '')
  const modeName = getParameter('sslmode') ?? (caPath === 'system' || requiresSsl ? 'verify-full' : 'prefer')
  const sslMode = SSL_MODES.find((mode) => mode === modeName)
  if (!sslMode) throw new ConfigError(`DATABASE_URL: sslmode must be one of ${SSL_MODES.join(', ')}.`)

  const host = parameters.get('host') || url.hostname || env.PGHOST || ''
  const isUnixSocket = /^(\/|%2f)/i.test(host)
  if (sslMode === 'disable' || isUnixSocket) return { url, sslMode: 'disable' }
  return {
    url,
    sslMode,
    ca: loadCaCertificates(sslMode, caPath),
    certificatePath: getFilePath('sslcert', 'postgresql.crt'),
    keyPath: getFilePath('sslkey', 'postgresql.key'),
    keyPassword: getParameter('sslpassword'),
  }
}

/** Returns the TLS options of each connection attempt that `sslMode` allows, in order. `false` is plaintext. */
export function getTlsAttempts(target: PostgresTarget): (ConnectionOptions | false)[] {
  const { sslMode, ca, certificatePath, keyPath, keyPassword } = target
  if (sslMode === 'disable') return [false]
  const options: ConnectionOptions = {
    ca,
    rejectUnauthorized: ca !== undefined,
    ...(sslMode !== 'verify-full' && { checkServerIdentity: () => undefined }),
    ...(certificatePath && { cert: readTlsFile('sslcert', certificatePath) }),
    ...(keyPath && { key: readTlsFile('sslkey', keyPath), passphrase: keyPassword }),
  }
  if (sslMode === 'allow') return [false, options]
  return sslMode === 'prefer' ? [options, false] : [options]
}

function loadCaCertificates(sslMode: PostgresTarget['sslMode'], caPath: string | undefined) {
  if (caPath && caPath !== 'system') return readTlsFile('sslrootcert', caPath)
  if (sslMode === 'verify-full')
    return [...new Set([...getCACertificates('default'), ...getCACertificates('system')])].join('\n')
  // Anyone can get a certificate from a public CA, so it proves nothing unless the host name is checked.
  if (caPath || sslMode === 'verify-ca')
    throw new ConfigError(
      `DATABASE_URL: sslmode=${sslMode} cannot use the public CAs. Set sslrootcert to your CA's file, or use sslmode=verify-full.`,
    )
}

function readTlsFile(parameter: string, path: string) {
  try {
    return readFileSync(path, 'utf8')
  } catch (error) {
    throw new ConfigError(`DATABASE_URL: cannot read ${parameter}: ${describeError(error)}`)
  }
}
