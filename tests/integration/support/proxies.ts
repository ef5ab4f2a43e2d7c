import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { request as createRequest } from 'node:https'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { createTempDirectory } from '../../server/support/portal.ts'

const DEPLOY_DIRECTORY = new URL('../../../deploy/', import.meta.url)

/** Replaces example.com in the samples. The .test TLD is reserved, so it never resolves. */
export const DOMAIN = 'example.test'

/** Each returns the arguments that run a proxy on its sample config, confined to `baseDirectory` and loopback. */
const ARGUMENT_BUILDERS = {
  nginx(baseDirectory) {
    const tempPathDirectives = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
      (kind) => `${kind}_temp_path ${baseDirectory}/${kind};`,
    )
    writeFileSync(
      join(baseDirectory, 'main.conf'),
      `daemon off; pid ${baseDirectory}/pid; events {}
      http { access_log off; ${tempPathDirectives.join(' ')} include ${baseDirectory}/nginx.conf; }`,
    )
    return ['-e', 'stderr', '-c', join(baseDirectory, 'main.conf')]
  },
  caddy(baseDirectory, port) {
    const file = join(baseDirectory, 'Caddyfile')
    const options = ['admin off', 'auto_https off', 'ocsp_stapling off', 'default_bind 127.0.0.1']
    const sites = readFileSync(file, 'utf8').replace(
      /^([\w.]+) \{$/gm,
      `https://$1:${port} {\ntls ${baseDirectory}/cert.pem ${baseDirectory}/key.pem`,
    )
    writeFileSync(file, `{\n${options.join('\n')}\n}\n${sites}`)
    return ['run', '--config', file]
  },
  traefik: (baseDirectory) => [`--configFile=${baseDirectory}/traefik.yaml`],
}

export const PROXY_NAMES = Object.keys(ARGUMENT_BUILDERS)

/**
 * Runs the proxy `name` with its sample config on `port`. `upstreams` maps each port in the sample to a real one.
 *
 * @param options.hosts Maps the first label of a host in the sample, such as `wiki`, to another host name.
 * @param options.deployDirectory The file URL of the samples, by default this checkout's.
 */
export async function startProxy(
  name,
  port,
  upstreams,
  { hosts = {}, deployDirectory = DEPLOY_DIRECTORY } = {},
) {
  const baseDirectory = createTempDirectory()
  // When started by root, nginx runs its workers as nobody.
  chmodSync(baseDirectory, 0o755)
  for (const file of readdirSync(deployDirectory).filter((file) => file.toLowerCase().startsWith(name)))
    writeFileSync(
      join(baseDirectory, file),
      readFileSync(new URL(file, deployDirectory), 'utf8')
        .replace(/\/etc\/(ssl\/example\.com|nginx\/snippets|traefik)/g, baseDirectory)
        .replace(/(\w+)\.example\.com/g, (host, label) => hosts[label] ?? host)
        .replaceAll('example.com', DOMAIN)
        .replace(/(?<=127\.0\.0\.1:)\d+/g, (sample) => upstreams[sample])
        .replace(/:?\b443\b/g, `127.0.0.1:${port}`),
    )
  const opensslArgs = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem
    -subj /CN=${DOMAIN} -addext subjectAltName=${[`*.${DOMAIN}`, ...Object.values(hosts)].map((host) => `DNS:${host}`)}`
  execFileSync('openssl', opensslArgs.split(/\s+/), { cwd: baseDirectory, stdio: 'pipe' })

  const child = spawn(name, ARGUMENT_BUILDERS[name](baseDirectory, port), {
    env: { PATH: `${process.env.PATH}:/usr/sbin`, HOME: baseDirectory },
  })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text))
  await once(child, 'spawn').catch(() => {
    throw new Error(`${name} is not on PATH. .ci/run shows how to install it.`)
  })

  async function stop() {
    if (child.kill()) await once(child, 'close')
    rmSync(baseDirectory, { recursive: true, force: true })
  }

  for (let attempt = 0; attempt < 300 && child.exitCode === null; attempt++) {
    const response = await requestThroughProxy(port, `login.${DOMAIN}`, '/healthz').catch(() => undefined)
    if (response?.statusCode === 200) return { stop }
    await setTimeout(100)
  }
  await stop()
  throw new Error(`${name} did not start:\n${output}`)
}

/** Sends a request with `path` and `headers` unnormalized. Returns the response, with its body as `text`. */
export async function requestThroughProxy(port, host, path, headers, { method, body } = {}) {
  const request = createRequest({
    method,
    host: '127.0.0.1',
    port,
    path,
    servername: host,
    rejectUnauthorized: false,
    agent: false,
    headers: { host: `${host}:${port}`, ...headers },
  }).end(body)
  const [response] = await once(request, 'response')
  return Object.assign(response, { text: `${Buffer.concat(await response.toArray())}` })
}
