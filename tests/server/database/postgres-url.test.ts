import { join } from 'node:path'
import { expect, test } from 'vitest'
import { getTlsAttempts, parsePostgresUrl } from '../../../src/server/database/postgres-url.ts'
import { createTestDirectory } from '../support/harness.ts'

const BASE_URL = 'postgres://foyer:hunter2@db.example.com/foyer'

function describeAttempt(options) {
  if (!options) return 'plaintext'
  if (!options.rejectUnauthorized) return 'TLS'
  return `${options.ca === 'private' ? 'private' : 'public'} CA${options.checkServerIdentity ? '' : ' and host'}`
}

function listAttempts(query, env) {
  const HOME = createTestDirectory({ 'ca.pem': 'private' })
  const url = `${BASE_URL}?${query.replace('CA_PATH', join(HOME, 'ca.pem'))}`
  return getTlsAttempts(parsePostgresUrl(url, { HOME, ...env })).map(describeAttempt)
}

test.each([
  ['', ['TLS', 'plaintext']],
  ['sslmode=disable', ['plaintext']],
  ['sslmode=allow', ['plaintext', 'TLS']],
  ['sslmode=prefer', ['TLS', 'plaintext']],
  ['sslmode=require', ['TLS']],
  ['sslmode=require&sslrootcert=CA_PATH', ['private CA']],
  ['sslmode=verify-ca&sslrootcert=CA_PATH', ['private CA']],
  ['sslmode=verify-full&sslrootcert=CA_PATH', ['private CA and host']],
  ['sslmode=verify-full', ['public CA and host']],
  ['sslrootcert=system', ['public CA and host']],
  ['ssl=true', ['public CA and host']],
  ['sslmode=require&host=/run/postgresql', ['plaintext']],
])('?%s attempts %j', (query, expected) => expect(listAttempts(query)).toEqual(expected))

test('a parameter that the URL omits comes from the environment, and then from ~/.postgresql', () => {
  expect(listAttempts('', { PGSSLMODE: 'require' })).toEqual(['TLS'])
  expect(listAttempts('sslmode=disable', { PGSSLMODE: 'require' })).toEqual(['plaintext'])
  const HOME = createTestDirectory({ '.postgresql/root.crt': 'private' })
  expect(listAttempts('sslmode=verify-full', { HOME })).toEqual(['private CA and host'])
})

test('parameters other than those of TLS are passed on unchanged', () => {
  const { url } = parsePostgresUrl(`${BASE_URL}?sslmode=require&options=-c%20search_path%3Dfoyer`, {})
  expect(url.href).toBe(`${BASE_URL}?options=-c%20search_path%3Dfoyer`)
})

test.each([
  ['sslmode=requre', 'sslmode must be one of'],
  ['sslmode=verify-ca', 'cannot use the public CAs'],
  ['sslmode=require&sslrootcert=system', 'cannot use the public CAs'],
  ['sslmode=verify-full&sslrootcert=CA_PATH.missing', 'cannot read sslrootcert'],
])('?%s is rejected', (query, message) => expect(() => listAttempts(query)).toThrow(message))

test.each(['mysql://foyer:hunter2@127.0.0.1/foyer', 'postgres://foyer:hun/ter2@127.0.0.1/foyer', 'hunter2'])(
  'DATABASE_URL=%s is rejected, and not quoted',
  (url) => {
    expect(() => parsePostgresUrl(url)).toThrow('DATABASE_URL must look like')
    expect(() => parsePostgresUrl(url)).not.toThrow('ter2')
  },
)
