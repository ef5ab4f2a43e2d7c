import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { loadSecretFiles } from '../../../src/server/runtime/secret-files.ts'
import { createTempDirectory } from '../support/portal.ts'

const directory = createTempDirectory({
  valid: '\ufeff two words \r\n',
  empty: '\n',
  large: 'x'.repeat(65 * 1024),
  utf16: Buffer.from('secret', 'utf16le'),
})
afterAll(() => rmSync(directory, { recursive: true }))

test.each([
  'FOYER_SECRET',
  'DATABASE_URL',
  'PGPASSWORD',
  'FOYER_ADMIN_PASSWORD',
  'FOYER_DIRECTORY_PASSWORD',
  'FOYER_MAIL_PASSWORD',
  'FOYER_MAIL_CLIENT_SECRET',
  'FOYER_SSO_MY_CORP_SECRET',
  'FOYER_APP_GITEA_SECRET',
])('reads %s from a file, and keeps its spaces', (name) => {
  const env = { [`${name}_FILE`]: join(directory, 'valid'), [name]: '' }
  loadSecretFiles(env)
  expect(env[name]).toBe(' two words ')
})

test('ignores an empty variable, and the variables of other programs', () => {
  const env = { FOYER_SECRET_FILE: '', SSL_CERT_FILE: 'missing', POSTGRES_PASSWORD_FILE: 'missing' }
  loadSecretFiles(env)
  expect(Object.keys(env)).toHaveLength(3)
})

test.each([
  ['missing', 'ENOENT'],
  ['empty', 'is empty'],
  ['large', 'larger than 64 KB'],
  ['utf16', 'not UTF-8'],
  ['.', 'not a regular file'],
])('refuses the file "%s", and names the variable', (fileName, cause) => {
  expect(() => loadSecretFiles({ FOYER_SECRET_FILE: join(directory, fileName) })).toThrow(
    new RegExp(`FOYER_SECRET_FILE.*${cause}`),
  )
})

test('refuses a variable that is also set directly', () => {
  expect(() => loadSecretFiles({ FOYER_SECRET: 'a', FOYER_SECRET_FILE: join(directory, 'valid') })).toThrow(
    'FOYER_SECRET and FOYER_SECRET_FILE are both set',
  )
})
