import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, copyFileSync, existsSync, rmSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { createTempDirectory } from '../../server/support/portal.ts'
import { findFreePort } from '../../support/listen.ts'

const STARTUP_TIMEOUT_MS = 90_000

export const GITEA_USER = { username: 'ann', email: 'ann@example.com', password: 'Gitea test password 1' }

/** Gitea refuses to run as root, so under root it runs as `nobody`. */
function getProcessOwner() {
  if (process.getuid() !== 0) return {}
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])))
  return { uid, gid }
}

const formatGiteaConfig = (port) => `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
`

/**
 * Starts Gitea on loopback with one user, GITEA_USER.
 *
 * @param options.extraConfig Appended to app.ini.
 * @param options.configure Called before the server starts, with a function that runs Gitea's CLI.
 */
export async function startGitea({ port, extraConfig = '', configure } = {}) {
  const installedPath = process.env.PATH.split(delimiter)
    .map((directory) => join(directory, 'gitea'))
    .find((path) => existsSync(path))
  if (!installedPath) throw new Error('gitea is not on PATH. .ci/run shows how to install it.')
  port ??= await findFreePort()
  const url = `http://127.0.0.1:${port}`
  const directory = createTempDirectory({ 'app.ini': formatGiteaConfig(port) + extraConfig })
  const configPath = join(directory, 'app.ini')
  // The installed binary may be under root's home directory, which `nobody` cannot read.
  const executable = join(directory, 'gitea')
  copyFileSync(installedPath, executable)
  const owner = getProcessOwner()
  if (owner.uid) for (const path of [directory, configPath]) chownSync(path, owner.uid, owner.gid)

  const options = { ...owner, cwd: directory, env: { PATH: '/usr/bin:/bin', HOME: directory } }
  const globalArgs = ['--config', configPath, '--work-path', directory]
  const runGitea = (...args) => promisify(execFile)(executable, [...globalArgs, ...args], options)
  const { username, email, password } = GITEA_USER
  await runGitea('migrate')
  await runGitea(
    'admin',
    'user',
    'create',
    `--username=${username}`,
    `--email=${email}`,
    `--password=${password}`,
    '--must-change-password=false',
  )
  await configure?.(runGitea)

  const child = spawn(executable, [...globalArgs, 'web'], options)
  let output = ''
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text))

  async function stop() {
    if (child.kill('SIGKILL')) await once(child, 'close')
    rmSync(directory, { recursive: true, force: true })
  }

  const deadline = Date.now() + STARTUP_TIMEOUT_MS
  while (!(await fetch(`${url}/api/healthz`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || Date.now() > deadline) {
      await stop()
      throw new Error(`Gitea did not start:\n${output}`)
    }
    await sleep(100)
  }

  return {
    url,
    /** Posts `body` to Gitea's REST API as GITEA_USER, and returns the parsed response. */
    async callApi(path, body) {
      const response = await fetch(`${url}/api/v1/${path}`, {
        method: 'POST',
        headers: {
          authorization: `Basic ${btoa(`${username}:${password}`)}`,
          'content-type': 'application/json',
        },
        body: JSON.stringify(body),
      })
      if (!response.ok)
        throw new Error(`Gitea's ${path} returned ${response.status}: ${await response.text()}`)
      return response.json()
    },
    stop,
  }
}
