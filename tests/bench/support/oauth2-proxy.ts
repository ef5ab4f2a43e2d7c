import { spawn } from 'node:child_process'
import { createHash, randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { createTempDirectory, findFreePort } from '../../server/support/portal.ts'

const PASSWORD = 'only for the benchmark'

/**
 * Starts the gate's baseline in its fastest configuration: no logs, and sessions from an htpasswd file, whose
 * cookies contain no tokens. It requires a provider, but never calls it.
 */
export async function startOauth2Proxy() {
  const port = await findFreePort()
  const url = `http://127.0.0.1:${port}`
  const baseDirectory = createTempDirectory({
    users: `ann:{SHA}${createHash('sha1').update(PASSWORD).digest('base64')}\n`,
  })
  const flags = `--http-address=127.0.0.1:${port} --htpasswd-file=users --email-domain=* --upstream=static://200
    --cookie-secret=${randomBytes(16).toString('hex')} --cookie-secure=false --set-xauthrequest
    --request-logging=false --auth-logging=false --client-id=unused --client-secret=unused --provider=oidc
    --skip-oidc-discovery --oidc-issuer-url=${url} --login-url=${url} --redeem-url=${url} --oidc-jwks-url=${url}`
  const child = spawn('oauth2-proxy', flags.split(/\s+/), { cwd: baseDirectory, stdio: 'ignore' })
  await once(child, 'spawn').catch(() => {
    throw new Error('oauth2-proxy is not on PATH. conda-forge has it.')
  })
  for (let attempt = 0; attempt < 100 && !(await fetch(`${url}/ping`).catch(() => false)); attempt++)
    await setTimeout(100)

  return {
    port,
    pid: child.pid,
    /** Returns the cookie of a new session. */
    async signIn() {
      const body = new URLSearchParams({ username: 'ann', password: PASSWORD })
      const response = await fetch(`${url}/oauth2/sign_in`, { method: 'POST', body, redirect: 'manual' })
      return response.headers.getSetCookie()[0].split(';')[0]
    },
    async stop() {
      if (child.kill()) await once(child, 'close')
      rmSync(baseDirectory, { recursive: true })
    },
  }
}
