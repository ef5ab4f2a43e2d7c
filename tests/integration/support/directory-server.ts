import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { Attribute, Change, Client } from 'ldapts'

export const runCommand = promisify(execFile)

/** Writes `key.pem` and a self-signed `cert.pem` for `ipAddress` into `directory`. Returns the certificate's path. */
export async function createCertificate(directory, ipAddress) {
  const options = `-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=directory -addext subjectAltName=IP:${ipAddress} -keyout key.pem -out cert.pem`
  await runCommand('openssl', ['req', ...options.split(' ')], { cwd: directory })
  return join(directory, 'cert.pem')
}

/** Creates one modification of an entry. `operation` is `add`, `delete` or `replace`. */
export const createChange = (operation, type, ...values) =>
  new Change({ operation, modification: new Attribute({ type, values }) })

/** Controls the process of an LDAP server that listens on `url`, and edits its entries as `administrator`. */
export function createDirectoryServer({ command, args, url, caFile, administrator }) {
  let child

  async function runAs({ dn, password }, callback) {
    const client = new Client({ url, tlsOptions: { ca: readFileSync(caFile) } })
    try {
      await client.bind(dn, password)
      return await callback?.(client)
    } finally {
      await client.unbind()
    }
  }
  const runAsAdministrator = (callback) => runAs(administrator, callback)

  return {
    runAsAdministrator,
    /** Binds directly, as another application would. Returns whether the server accepted the password. */
    tryBind: (account) =>
      runAs(account).then(
        () => true,
        () => false,
      ),
    addEntry: (dn, attributes) => runAsAdministrator((client) => client.add(dn, attributes)),
    deleteEntry: (dn) => runAsAdministrator((client) => client.del(dn)),
    /** Replaces attributes of `dn`. An empty array removes one. */
    updateEntry: (dn, attributes) =>
      runAsAdministrator((client) =>
        client.modify(
          dn,
          Object.entries(attributes).map(([type, values]) =>
            createChange('replace', type, ...[values].flat()),
          ),
        ),
      ),
    readAttribute: (dn, attribute) =>
      runAsAdministrator(async (client) => {
        const { searchEntries } = await client.search(dn, { scope: 'base', attributes: [attribute] })
        return searchEntries[0][attribute]
      }),

    /** Starts the process, and waits until it accepts a bind. */
    async start() {
      child = spawn(command, args)
      let output = ''
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text))
      const deadline = Date.now() + 60_000
      for (let error; (error = await runAsAdministrator().catch((error) => error)); await sleep(50)) {
        if (child.exitCode === null && Date.now() < deadline) continue
        child.kill('SIGKILL')
        throw new Error(`${command} did not start:\n${output}`, { cause: error })
      }
    },
    /** Kills the process and keeps its data. */
    async kill() {
      if (child.kill('SIGKILL')) await once(child, 'close')
    },
    /** Suspends the process: connections are still accepted, and get no response. */
    suspend: () => child.kill('SIGSTOP'),
  }
}
