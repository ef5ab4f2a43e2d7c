import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { ACCOUNT } from '../../support/backends/account.ts'
import { readDocsCodeBlock } from '../../support/backends/recipes.ts'
import { findFreePort } from '../../support/listen.ts'
import { createScratchDirectory } from '../../support/static-site.ts'

/** Spawns `program`, and waits until it responds at `url`. Returns `{ url, stop }`. */
async function startService(url, program, args, options) {
  const child = spawn(program, args, options)
  let output = ''
  child.on('error', (error) => (output += error))
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text))
  const stop = async () => child.kill() && once(child, 'close')

  for (let attempt = 0; attempt < 900 && child.exitCode === null; attempt++) {
    if (await fetch(url).catch(() => false)) return { url, stop }
    await setTimeout(100)
  }
  await stop()
  throw new Error(`${program} did not start. .ci/run installs what it needs.\n${output}`)
}

/** Serves a static site with the nginx block of docs/static.md, changed only as that page describes. */
export async function startNginx({ root, base }, { port } = {}) {
  port ??= await findFreePort()
  const rules = readDocsCodeBlock('static.md', 'nginx', 'nginx')
    .replace('/var/www/foyer', root)
    .replace('/index.html', `${base}index.html`)
  const tempPathDirectives = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${kind};`,
  )
  const prefixDirectory = createScratchDirectory({
    'nginx.conf': `daemon off; pid pid; events {}
      http {
        include /etc/nginx/mime.types; access_log off; ${tempPathDirectives.join(' ')}
        server { listen 127.0.0.1:${port}; ${rules} }
      }`,
  })
  const args = ['-e', 'stderr', '-p', prefixDirectory, '-c', join(prefixDirectory, 'nginx.conf')]
  const env = { PATH: `${process.env.PATH}:/usr/sbin` }
  return startService(`http://127.0.0.1:${port}${base.slice(0, -1)}`, 'nginx', args, { env })
}

/** Starts the API in `file` with the system Python, which has Debian's packages. `siteUrl` is allowed by CORS. */
export async function startPythonApi(file, siteUrl) {
  const port = await findFreePort()
  const args = [fileURLToPath(new URL(file, import.meta.url)), port]
  const env = { SITE: siteUrl, ACCOUNT: ACCOUNT.email, PASSWORD: ACCOUNT.password, PYTHONUTF8: 1 }
  const api = await startService(`http://127.0.0.1:${port}`, '/usr/bin/python3', args, {
    cwd: createScratchDirectory(),
    env,
  })
  return { ...api, advanceClock: (minutes) => fetch(`${api.url}/advance-clock/${minutes}`) }
}
