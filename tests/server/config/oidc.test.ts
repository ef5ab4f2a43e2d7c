import * as v from 'valibot'
import { expect, test } from 'vitest'
import { oidcClientSchema, readClientSecrets, validateOidcClient } from '../../../src/server/config/oidc.ts'

const VALID_CLIENT = { clientId: 'my-app', redirectUris: ['https://app.example.org/callback'] }
const createAppEntry = (name, fields) => ({
  name,
  oidc: v.parse(oidcClientSchema, { ...VALID_CLIENT, ...fields }),
})

test.each([
  [{ clientId: 'my app' }, 'letters, digits'],
  [{ redirectUris: [] }, 'needs `redirectUris`'],
  [{ redirectUris: ['/callback'] }, 'complete URL'],
  [{ redirectUris: ['https://*.example.org/'] }, 'complete URL'],
  [{ redirectUris: ['https://app.example.org/#fragment'] }, 'complete URL'],
  [{ redirectUris: ['javascript:void(0)'] }, 'complete URL'],
  [{ redirectUris: ['org.example.app:/callback', 'http://app.example.org/'] }, 'private-use scheme'],
  [{ backchannelLogoutUri: 'org.example.app:/logout' }, 'must start with'],
])('rejects %o', (fields, message) => {
  expect(() => createAppEntry('App', fields)).toThrow(message)
})

test('rejects client IDs that share a secret variable', () => {
  const apps = [createAppEntry('First'), createAppEntry('Second', { clientId: 'MY_APP' })]
  expect(apps.map((app) => validateOidcClient(app, apps))).toEqual([
    undefined,
    expect.stringContaining('"First"'),
  ])
})

test('requires a secret of each confidential client, and names its variable', () => {
  const apps = [
    createAppEntry('App'),
    createAppEntry('Public', { clientId: 'spa', public: true }),
    { name: 'Gated' },
  ]
  for (const secret of [undefined, 'short', `${'a'.repeat(16)}\n`])
    expect(() => readClientSecrets(apps, { FOYER_APP_MY_APP_SECRET: secret })).toThrow(
      'FOYER_APP_MY_APP_SECRET',
    )
  const secret = 'a'.repeat(16)
  expect(readClientSecrets(apps, { FOYER_APP_MY_APP_SECRET: secret })).toEqual(new Map([['my-app', secret]]))
})
