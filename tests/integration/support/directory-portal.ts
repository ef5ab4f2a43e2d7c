import { randomUUID } from 'node:crypto'
import { expect, onTestFinished } from 'vitest'
import { createHttpClient, getOutcome, signInAsAdmin } from '../../server/support/client.ts'
import { startPortal } from '../../server/support/portal.ts'

/** Returns the config of one app, at the portal's host name, that only `groups` may open. */
export const createAppConfig = (groups) =>
  `apps: ${JSON.stringify([{ name: 'Payroll', url: 'http://localhost:1/', groups }])}\n`

/**
 * Runs the built server against `directory` (Samba or slapd) until the test ends, rechecking sessions continuously.
 * `keys` extend the `directory` section, and `otherConfig` is appended.
 */
export async function startDirectoryPortal(directory, keys, otherConfig) {
  const portal = await startPortal(directory.getPortalOptions({ recheckMinutes: 0.01, ...keys }, otherConfig))
  onTestFinished(portal.stop)
  const createClient = () => createHttpClient(portal)

  async function signIn({ username, password }) {
    const client = createClient()
    expect(await getOutcome(client.signIn(username, password))).toBe('signed-in')
    return client
  }

  return Object.assign(portal, {
    createClient,
    /** Returns a new client with a session of the given user. */
    signIn,
    /** Tries to sign in from a new client, and returns the failure code or the outcome's kind. */
    attemptSignIn: (name, password) => getOutcome(createClient().signIn(name, password)),
    /** Returns the gate's status for the app of `createAppConfig`. */
    async getGateStatus(client) {
      const headers = {
        'x-forwarded-proto': 'http',
        'x-forwarded-host': 'localhost:1',
        'x-forwarded-uri': '/',
      }
      return (await client.get('gate/forward-auth', headers)).status
    },
    /** Returns the `detail` of each audit event named `event`, newest first. */
    async listAuditDetails(event) {
      const response = await (await signInAsAdmin(portal)).get(`api/admin/audit?event=${event}`)
      return (await response.json()).items.map(({ detail }) => detail)
    },
    /** Runs `foyer check`, and returns its exit code and output. */
    async runCheck() {
      const { code = 0, stdout, stderr } = await portal.command(['check']).catch((error) => error)
      return { code, output: stdout + stderr }
    },
    /** Waits for one whole recheck round. It lies between the first and the third change of a probe user's name. */
    async waitForRecheck() {
      const probe = await directory.addUser()
      const client = await signIn(probe)
      for (const name of [randomUUID(), randomUUID(), randomUUID()]) {
        await directory.setDisplayName(probe, name)
        await expect.poll(async () => (await client.user())?.name, { timeout: 60_000 }).toBe(name)
      }
    },
  })
}
