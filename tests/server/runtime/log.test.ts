import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { log } from '../../../src/server/runtime/log.ts'
import { PASSWORD, createTestPortal } from '../support/harness.ts'

let lines
beforeEach(() => {
  lines = []
  vi.stubEnv('FOYER_LOG', '')
  for (const method of ['log', 'error'])
    vi.spyOn(console, method).mockImplementation((line) => lines.push(line))
})
afterEach(() => {
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
})

test('an event is one line of JSON, whatever its fields contain', () => {
  log.warn('typed', { name: 'a\n{"level":"error"}' })
  expect(lines[0]).not.toContain('\n')
  expect(JSON.parse(lines[0])).toEqual({
    time: expect.any(String),
    level: 'warn',
    event: 'typed',
    name: 'a\n{"level":"error"}',
  })
})

test('secrets are redacted, and an error is reduced to its message, code and stack', () => {
  const error = Object.assign(new Error('no postgres://foyer:hunter2@db/foyer'), {
    code: '23505',
    detail: 'Key (token)=(hunter2)',
  })
  log.error('failed', { error, bindPassword: 'hunter2', headers: { Cookie: 'hunter2' } })
  expect(lines[0]).not.toContain('hunter2')
  expect(JSON.parse(lines[0]).error).toEqual({
    message: 'no postgres://foyer:[hidden]@db/foyer',
    code: '23505',
    stack: expect.any(String),
  })
})

test('an error is logged with its cause', () => {
  log.error('failed', { error: new Error('fetch failed', { cause: new Error('certificate has expired') }) })
  expect(JSON.parse(lines[0]).error.message).toBe('fetch failed: certificate has expired')
})

test('FOYER_LOG suppresses lower levels', () => {
  vi.stubEnv('FOYER_LOG', 'warn')
  for (const level of ['info', 'warn', 'error']) log[level]('event')
  expect(lines.map((line) => JSON.parse(line).level)).toEqual(['warn', 'error'])
})

test('a write is logged by its route pattern, and reads are not logged', async () => {
  const portal = await createTestPortal()
  await portal.addUser()
  const browser = portal.browser()
  await browser.post('api/sign-in/password?note=private', {
    name: 'ann-lee',
    password: PASSWORD,
    remember: true,
  })
  for (const path of ['healthz', 'readyz', 'gate/auth-request', 'api/session']) await browser.get(path)
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    {
      time: expect.any(String),
      level: 'info',
      event: 'request',
      method: 'POST',
      route: '/api/sign-in/password',
      status: 200,
      ms: expect.any(Number),
      address: '192.0.2.1',
    },
  ])
})
