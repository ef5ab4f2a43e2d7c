import { execFile, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { findFreePort } from '../../support/listen.ts'

export { findFreePort }

/** The entry point of the built server. FOYER_TEST_MAIN selects another build, such as an earlier release. */
export const MAIN =
  process.env.FOYER_TEST_MAIN ?? fileURLToPath(new URL('../../../dist/server/main.js', import.meta.url))

export const ADMIN = { email: 'admin@example.com', password: 'seven lanterns cross the bay' }

/** Returns the resident set size of the process `pid`. */
export const getResidentMegabytes = (pid) => Math.round(execFileSync('ps', ['-o', 'rss=', '-p', pid]) / 1024)

/** Creates a temporary directory with `files`, an object that maps relative paths to contents. */
export function createTempDirectory(files = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'foyer-'))
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true })
    writeFileSync(join(directory, path), content)
  }
  return directory
}

/**
 * Returns the environment of a portal whose config and data are in `baseDirectory`.
 *
 * @param admin The first admin: true for `ADMIN`, false for none, or `{ email, password }`.
 */
export function createPortalEnv(baseDirectory, admin) {
  const { email, password } = admin === true ? ADMIN : admin || {}
  return {
    FOYER_CONFIG: join(baseDirectory, 'foyer.yaml'),
    FOYER_DATA: join(baseDirectory, 'data'),
    FOYER_ADMIN_EMAIL: email,
    FOYER_ADMIN_PASSWORD: password,
  }
}

/** Returns `process.env` without the variables that could point a test at a developer's real portal or database. */
export const getCleanEnv = () =>
  Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(FOYER_|PG|DATABASE_URL$|HOST$)/.test(name)),
  )

/** Resolves to `{ url, port, setupLink }` when `child` prints its startup message. Rejects if it exits first. */
export function waitForStartup(child) {
  return new Promise((resolve, reject) => {
    let output = ''
    function onData(text) {
      output += text
      const [, url, port] = /Foyer is at (\S+)\/ \(listening on \S+:(\d+)\)/.exec(output) ?? []
      if (!url) return
      for (const stream of [child.stdout, child.stderr]) stream.off('data', onData)
      resolve({ url, port: Number(port), setupLink: /\S+\/setup#\S+/.exec(output)?.[0] })
    }
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', onData)
    child.on('error', reject).on('close', () => reject(new Error(`Foyer did not start:\n${output}`)))
  })
}

/**
 * Runs the built server in a temporary directory. If it does not start, the error contains its output.
 *
 * @param options.config The text of foyer.yaml, or a function that takes the port and returns it.
 * @param options.main The entry point of the build to run.
 */
export async function startPortal({ config = '', files, env, admin = true, main = MAIN } = {}) {
  let port = typeof config === 'function' ? await findFreePort() : 0
  const baseDirectory = createTempDirectory({ ...files, 'foyer.yaml': port ? config(port) : config })
  let child

  const portal = {
    baseDirectory,
    /** Everything that the server has printed. */
    output: '',
    /** Starts the server again after `halt`, on the same port. `envOverrides` persist. */
    async start(envOverrides) {
      env = { ...env, ...envOverrides }
      portal.env = { ...getCleanEnv(), ...createPortalEnv(baseDirectory, admin), PORT: port, ...env }
      child = spawn(process.execPath, [main], { cwd: baseDirectory, env: portal.env })
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (portal.output += text))
      Object.assign(portal, await waitForStartup(child), { pid: child.pid })
      port = portal.port
    },
    /** Terminates the process, keeps its directory, and returns its exit code. */
    async halt(signal = 'SIGTERM') {
      if (child.kill(signal)) await once(child, 'close')
      return child.exitCode
    },
    async restart(signal) {
      await portal.halt(signal)
      await portal.start()
    },
    /** Sends SIGHUP, after writing `newConfig` to foyer.yaml if given. Returns the log entry of the result. */
    async reload(newConfig) {
      if (newConfig !== undefined) writeFileSync(join(baseDirectory, 'foyer.yaml'), newConfig)
      const offset = portal.output.length
      child.kill('SIGHUP')
      for (; child.exitCode === null && !child.signalCode; await sleep(10)) {
        const line = /^.*"event":"reload(ed|-failed)".*\n/m.exec(portal.output.slice(offset))?.[0]
        if (line) return JSON.parse(line)
      }
      throw new Error(`Foyer exited on SIGHUP:\n${portal.output}`)
    },
    /** Runs `foyer ...args` in the portal's environment. The promise has the process as `child`. */
    command: (args, envOverrides) =>
      promisify(execFile)(process.execPath, [main, ...args], {
        cwd: baseDirectory,
        maxBuffer: Infinity,
        env: { ...portal.env, ...envOverrides },
      }),
    /** Kills the process, and removes its directory. */
    async stop() {
      await portal.halt('SIGKILL')
      rmSync(baseDirectory, { recursive: true, force: true })
    },
  }
  await portal.start().catch(async (error) => {
    await portal.stop()
    throw error
  })
  return portal
}
