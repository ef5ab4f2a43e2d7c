import { expect, onTestFinished, test } from 'vitest'
import { getServiceHealth } from '../../../src/server/admin/service-health.ts'
import { createTestPortal } from '../support/harness.ts'
import { findFreePort } from '../support/portal.ts'
import { startSilentSmtp, startSmtp } from '../support/smtp.ts'

test('reports each service, with the cause of a failure', async () => {
  const smtp = await startSmtp()
  onTestFinished(smtp.stop)
  const closedPort = await findFreePort()
  const urls = [`ldaps://127.0.0.1:${closedPort}`, `ldap://127.0.0.1:${closedPort}`]
  const portal = await createTestPortal({
    config: `${smtp.getConfig()}
directory: { kind: ldap, url: ${JSON.stringify(urls)}, bindDn: cn=foyer, base: dc=example }
sso: [{ id: corp, name: Corp, issuer: "http://127.0.0.1:${closedPort}", clientId: foyer, allow: { domains: [example.com] } }]`,
    env: { FOYER_DIRECTORY_PASSWORD: 'password', FOYER_SSO_CORP_SECRET: 'secret' },
  })
  const failure = { status: 'failed', error: expect.stringContaining('ECONNREFUSED') }
  await expect
    .poll(() => getServiceHealth(portal), { timeout: 30_000 })
    .toMatchObject([
      ...urls.map((name) => ({ kind: 'directory', name, ...failure })),
      { kind: 'mail', status: 'ok', checkedAt: expect.any(String) },
      { kind: 'provider', name: 'corp', ...failure },
    ])
})

test('does not wait for a silent server, and runs one probe at a time', async () => {
  const smtp = await startSilentSmtp()
  onTestFinished(smtp.stop)
  const portal = await createTestPortal({ config: smtp.getConfig() })
  for (let count = 0; count < 5; count++)
    expect(getServiceHealth(portal)).toMatchObject([{ status: 'checking' }])
  await expect.poll(() => smtp.sockets, { timeout: 30_000 }).toHaveLength(1)
})
