import { execFile, execFileSync, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { appendFileSync, chmodSync, chownSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { promisify } from 'node:util'
import pg from 'pg'
import { createTempDirectory, findFreePort } from './portal.ts'

const DEBIAN_INSTALL_DIRECTORY = '/usr/lib/postgresql'

function findProgram(name) {
  const versions = existsSync(DEBIAN_INSTALL_DIRECTORY) ? readdirSync(DEBIAN_INSTALL_DIRECTORY) : []
  const directories = [
    ...versions.sort((a, b) => b - a).map((version) => join(DEBIAN_INSTALL_DIRECTORY, version, 'bin')),
    ...process.env.PATH.split(delimiter),
  ]
  const path = directories.map((directory) => join(directory, name)).find(existsSync)
  if (!path) throw new Error(`PostgreSQL's ${name} is missing. On Debian: apt-get install postgresql`)
  return path
}

/** Returns the spawn options for a new temporary directory. PostgreSQL refuses to run as root. */
function createSpawnOptions(files) {
  const cwd = createTempDirectory(files)
  if (process.getuid?.() !== 0) return { cwd }
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])))
  chownSync(cwd, uid, gid)
  return { cwd, uid, gid }
}

/** Runs one statement on a new connection to `url`, and returns its rows. */
export async function query(url, text, values) {
  const client = new pg.Client(url)
  await client.connect()
  try {
    return (await client.query(text, values)).rows
  } finally {
    await client.end()
  }
}

/** Creates an empty database on the server at `url`, and returns the environment of a portal that uses it. */
export async function createDatabase(url) {
  const name = `foyer_${randomBytes(8).toString('hex')}`
  await query(url, `create database ${name}`)
  return { DATABASE_URL: new URL(name, url).href, FOYER_SECRET: randomBytes(32).toString('base64url') }
}

/**
 * Starts a temporary PostgreSQL on loopback, with fsync off.
 *
 * @param options.tls Also accepts TLS, with a self-signed certificate for `localhost` at `certificatePath`.
 * @example await startPortal({ env: await postgres.createDatabase() })
 */
export async function startPostgres({ tls = false } = {}) {
  const password = randomBytes(16).toString('hex')
  const options = createSpawnOptions({ password })
  const args = '-D data -U foyer --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync'
  await promisify(execFile)(findProgram('initdb'), args.split(' '), options)
  if (tls) {
    const opensslArgs = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout data/server.key
      -out data/server.crt -subj /CN=localhost -addext subjectAltName=DNS:localhost`
    await promisify(execFile)('openssl', opensslArgs.split(/\s+/), options)
    chmodSync(join(options.cwd, 'data/server.key'), 0o600)
    appendFileSync(join(options.cwd, 'data/postgresql.conf'), 'ssl = on\n')
  }
  return startServer(options, password)
}

async function startServer(options, password) {
  const port = await findFreePort()
  const url = `postgres://foyer:${password}@127.0.0.1:${port}/postgres`
  let child

  const server = {
    url,
    port,
    certificatePath: join(options.cwd, 'data/server.crt'),
    createDatabase: () => createDatabase(url),
    /** Starts the server again after `halt`. */
    async start() {
      const args = `-D data -h 127.0.0.1 -p ${port} -F --unix_socket_directories=`.split(' ')
      child = spawn(findProgram('postgres'), args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] })
      let output = ''
      await new Promise((resolve, reject) => {
        child.stderr.on('data', (text) => {
          output = (output + text).slice(-4000)
          if (/ready to accept (read.only )?connections/.test(output)) resolve()
        })
        child.on('error', reject).on('close', () => reject(new Error(`PostgreSQL did not start:\n${output}`)))
      })
    },
    /** SIGINT is a clean shutdown. SIGQUIT is a crash, from which the next start recovers. */
    async halt(signal = 'SIGINT') {
      if (child.kill(signal)) await once(child, 'close')
    },
    /** Restarts with `rules` as pg_hba.conf. */
    async setHbaRules(rules) {
      await server.halt()
      writeFileSync(join(options.cwd, 'data/pg_hba.conf'), rules)
      await server.start()
    },
    /** Starts a streaming hot standby of this server. */
    async startStandby() {
      const standbyOptions = createSpawnOptions()
      const args = ['-D', 'data', '--write-recovery-conf', '--checkpoint=fast', '--no-sync', '--dbname', url]
      await promisify(execFile)(findProgram('pg_basebackup'), args, standbyOptions)
      return startServer(standbyOptions, password)
    },
    /** Kills the server, and removes its data. */
    async stop() {
      await server.halt('SIGQUIT')
      rmSync(options.cwd, { recursive: true, force: true })
    },
  }
  await server.start()
  return server
}

/** Vitest's `globalSetup` hook. It makes harness.ts create its databases on PostgreSQL. */
export async function setup(project) {
  const postgres = await startPostgres()
  project.provide('postgres', postgres.url)
  return postgres.stop
}
