import { ConfigError } from '../../config/config-error.ts'
import { describeError } from './errors.ts'
import { redactUrlPasswords } from './log.ts'

const PROXY_VARIABLES = ['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy']
/** On a proxy, a loopback address would name the proxy's own machine. */
const LOOPBACK_HOSTS = 'localhost,127.0.0.1,[::1]'

/**
 * Routes this process's `fetch` calls through `HTTPS_PROXY` and `HTTP_PROXY`, except those to `NO_PROXY`, which
 * defaults to the loopback addresses. A proxy with no scheme is HTTP, as in curl.
 *
 * @throws {ConfigError} If a variable is not a proxy URL.
 */
export async function configureOutboundProxy(env: NodeJS.ProcessEnv): Promise<void> {
  const proxies = PROXY_VARIABLES.flatMap((name) => {
    const value = env[name]
    return value ? [[name, value.includes('://') ? value : `http://${value}`]] : []
  })
  if (!proxies.length) return

  const { setGlobalProxyFromEnv } = await import('node:http')
  try {
    setGlobalProxyFromEnv({
      ...Object.fromEntries(proxies),
      NO_PROXY: env.no_proxy || env.NO_PROXY || LOOPBACK_HOSTS,
    })
  } catch (error) {
    const names = proxies.map(([name]) => name).join(' or ')
    throw new ConfigError(
      `${names} must be a URL such as http://proxy.example.com:3128: ${redactUrlPasswords(describeError(error))}`,
    )
  }
}
