// The built server, scraped by a real Prometheus.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { createHttpClient, signInAsAdmin } from '../server/support/client.ts'
import { ADMIN, findFreePort } from '../server/support/portal.ts'
import { startSmtp } from '../server/support/smtp.ts'
import { getGateStatus, getStatus, ONE_APP_CONFIG, test, waitUntil } from './support/fixtures.ts'

/** Runs Prometheus until the test ends. Returns a function that resolves to the first value of a PromQL query. */
async function startPrometheus(directory, targetPort) {
  const job = { job_name: 'foyer', static_configs: [{ targets: [`127.0.0.1:${targetPort}`] }] }
  const config = { global: { scrape_interval: '1s' }, scrape_configs: [job] }
  writeFileSync(join(directory, 'prometheus.yml'), JSON.stringify(config))
  const address = `127.0.0.1:${await findFreePort()}`
  const args = ['--config.file=prometheus.yml', '--storage.tsdb.path=tsdb', `--web.listen-address=${address}`]
  const child = spawn('prometheus', args, { cwd: directory, stdio: 'ignore' })
  await once(child, 'spawn')
  onTestFinished(() => void child.kill('SIGKILL'))
  return async (query) => {
    const response = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`)
    return Number((await response.json()).data.result[0]?.value[1])
  }
}

test('Prometheus scrapes requests, sign-ins, reloads and services, with no personal data', async ({
  start,
}) => {
  const smtp = await startSmtp()
  onTestFinished(smtp.stop)
  const port = await findFreePort()
  const portal = await start({ config: smtp.getConfig() + ONE_APP_CONFIG, env: { METRICS_PORT: port } })
  const query = await startPrometheus(portal.baseDirectory, port)
  const admin = await signInAsAdmin(portal)
  const stranger = createHttpClient(portal)
  await stranger.signIn(ADMIN.email, 'a wrong password')
  await stranger.get('people/ann-lee?email=ann@example.com')
  for (const client of [admin, admin, admin, stranger]) await getGateStatus(client)
  await portal.reload()
  await portal.reload('apps: [')

  for (const [expression, expectedValue] of Object.entries({
    up: 1,
    'foyer_http_requests_total{handler="gate",status="200"}': 3,
    'foyer_http_requests_total{handler="gate",status="401"}': 1,
    'foyer_http_request_duration_seconds_count{handler="api"}': 2,
    'foyer_config_reloads_total{result="success"}': 1,
    foyer_config_last_reload_successful: 0,
    'foyer_service_up{kind="mail"}': 1,
    foyer_mail_queue_length: 0,
    'count(process_resident_memory_bytes > 0)': 1,
    'foyer_audit_events_total{event="sign-in"}': 1,
    'foyer_audit_events_total{event="sign-in-failed"}': 1,
  }))
    await waitUntil(async () => [expression, await query(expression)]).toEqual([expression, expectedValue])

  const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()
  expect(text).not.toMatch(/example\.com|ann-lee/)
  expect(await getStatus({ port }, '/login')).toBe(404)
  expect(await getStatus(portal, '/metrics')).toBe(404)
  expect(await portal.halt()).toBe(0)
  expect(portal.output).not.toContain('stop-cut-short')
})

test('an unusable METRICS_PORT stops the start, and is named', async ({ start }) => {
  await expect(start({ env: { METRICS_PORT: 'yes' } })).rejects.toThrow('METRICS_PORT must be a number')
})

test("the server writes audit events to its JSON log, and a command's output has none", async ({ start }) => {
  const portal = await start()
  await signInAsAdmin(portal)
  await waitUntil(() => portal.output.match(/^\{.*\}$/gm)?.map((line) => JSON.parse(line))).toContainEqual(
    expect.objectContaining({
      event: 'audit',
      action: 'sign-in',
      subject: ADMIN.email,
      address: '127.0.0.1',
    }),
  )
  expect((await portal.command(['user', 'add', 'ann@example.com'])).stdout).not.toContain('"audit"')
})
