// Real OpenID Connect clients, configured as in docs/server/app-recipes.md. Each function takes
// `{ issuer, clientId, secret, port, upstreamUrl }`, and returns at least `{ stop }`.
import { spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { chmodSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createTempDirectory } from '../../server/support/portal.ts'
import { startGitea } from './gitea.ts'

const STARTUP_TIMEOUT_MS = 60_000
const APACHE_MODULES = 'mpm_event authn_core authz_core authz_user auth_openidc proxy proxy_http'.split(' ')

/** Runs `command` until `stop` is called. Resolves when it responds to HTTP on `port`. */
async function startHttpProcess(command, args, port) {
  const child = spawn(command, args, { env: { PATH: `${process.env.PATH}:/usr/sbin` } })
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text))
  await once(child, 'spawn').catch(() => {
    throw new Error(`${command} is not on PATH. .ci/run shows how to install it.`)
  })
  async function stop() {
    if (child.kill()) await once(child, 'close')
  }

  const deadline = Date.now() + STARTUP_TIMEOUT_MS
  while (!(await fetch(`http://127.0.0.1:${port}/ping`, { redirect: 'manual' }).catch(() => undefined))) {
    if (child.exitCode !== null || Date.now() > deadline) {
      await stop()
      throw new Error(`${command} did not start:\n${output}`)
    }
    await sleep(100)
  }
  return { stop }
}

/** Also takes `groupTeamMap`, as `{ group: { organization: [team] } }`. */
export const startGiteaClient = ({ issuer, clientId, secret, port, groupTeamMap }) =>
  startGitea({
    port,
    extraConfig: '[oauth2_client]\nENABLE_AUTO_REGISTRATION = true\nUSERNAME = preferred_username\n',
    configure: (runGitea) =>
      runGitea(
        ...'admin auth add-oauth --name foyer --provider openidConnect'.split(' '),
        `--key=${clientId}`,
        `--secret=${secret}`,
        `--auto-discover-url=${issuer}/.well-known/openid-configuration`,
        '--scopes=profile,email,groups',
        '--group-claim-name=groups',
        `--group-team-map=${JSON.stringify(groupTeamMap)}`,
        '--group-team-map-removal',
      ),
  })

export const startOauth2Proxy = ({ issuer, clientId, secret, port, upstreamUrl }) =>
  startHttpProcess(
    'oauth2-proxy',
    [
      `--http-address=127.0.0.1:${port}`,
      `--upstream=${upstreamUrl}`,
      '--provider=oidc',
      `--oidc-issuer-url=${issuer}`,
      `--client-id=${clientId}`,
      `--client-secret=${secret}`,
      `--redirect-url=http://127.0.0.1:${port}/oauth2/callback`,
      '--scope=openid profile email groups',
      '--code-challenge-method=S256',
      '--insecure-oidc-skip-nonce=false',
      '--email-domain=*',
      '--skip-provider-button',
      `--cookie-secret=${randomBytes(16).toString('hex')}`,
      '--cookie-secure=false',
    ],
    port,
  )

export async function startApache({ issuer, clientId, secret, port, upstreamUrl }) {
  const directory = createTempDirectory()
  // When started by root, Apache runs its workers as nobody.
  chmodSync(directory, 0o755)
  const configPath = join(directory, 'apache2.conf')
  writeFileSync(
    configPath,
    `${APACHE_MODULES.map((name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`).join('\n')}
ServerName 127.0.0.1
Listen 127.0.0.1:${port}
DefaultRuntimeDir ${directory}
PidFile ${directory}/pid
ErrorLog "|/bin/cat"
User nobody
Group nogroup

OIDCProviderMetadataURL ${issuer}/.well-known/openid-configuration
OIDCClientID ${clientId}
OIDCClientSecret ${secret}
OIDCRedirectURI http://127.0.0.1:${port}/callback
OIDCCryptoPassphrase ${randomBytes(16).toString('hex')}
OIDCScope "openid profile email groups"
OIDCPKCEMethod S256
OIDCRemoteUserClaim preferred_username
OIDCPassClaimsAs headers base64url

<Location />
  AuthType openid-connect
  Require valid-user
  ProxyPass ${upstreamUrl}/
</Location>
`,
  )
  const apache = await startHttpProcess('apache2', ['-d', directory, '-f', configPath, '-DFOREGROUND'], port)
  return {
    async stop() {
      await apache.stop()
      rmSync(directory, { recursive: true, force: true })
    },
  }
}
