import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { LocalFiles } from '../../src/config/local-files.ts'
import { parseConfig } from '../../src/config/parse-config.ts'
import { createStaticSchema } from '../../src/config/static-schema.ts'

const parseText = (text) => parseConfig(text, 'foyer.yaml', createStaticSchema(new LocalFiles('.')))
const createHttpYaml = (changes) =>
  `backend: ${JSON.stringify({ type: 'http', api: '/api', signIn: 'login', token: 'token', ...changes })}`

test.each([
  ['apps: [{ name: Wiki }]', ":1: apps: needs Foyer's server, because a static site cannot guard other apps"],
  ['bakend: {}', 'Did you mean "backend"?'],
  ['backend: http', 'must be a section'],
  ['backend: { api: /api }', 'backend.type: is required'],
  ['backend: { type: oicd }', 'Did you mean "oidc"?'],
  ['backend: { type: oidc, issuer: "http://id.example.com", clientId: a }', 'issuer: must be an https URL'],
  ['backend: { type: oidc, issuer: "https://id.example.com", clientId: a, clientSecret: b }', 'unknown key'],
  [createHttpYaml({ api: 'http://api.example.com' }), 'backend.api: must be an https URL'],
  [createHttpYaml({ api: '//api.example.com' }), 'backend.api: must be an https URL'],
  [createHttpYaml({ signIn: 'https://example.com/login' }), 'backend.signIn: must be a path under `api`'],
  [createHttpYaml({ token: undefined }), 'needs `token`, or for a cookie session'],
  [
    createHttpYaml({ csrf: { path: 'csrf', header: 'X-CSRF' } }),
    'backend.csrf: needs either `cookie` or `token`',
  ],
  [
    createHttpYaml({ connectTo: ["https://a.example.com; script-src 'unsafe-inline'"] }),
    'must be an https URL',
  ],
])('%s is rejected', (text, message) => expect(() => parseText(text)).toThrow(message))

test('leading and trailing slashes are normalized', () => {
  expect(parseText(createHttpYaml({ api: '/api/', signIn: '/login' }))).toEqual(parseText(createHttpYaml()))
})

test('every accepted path resolves to the origin of the API', async () => {
  const piece = fc.constantFrom('/', '\\', '\t', '..', 'https:', '@', 'a.test', '?', '%2f', ' ')
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
      let signIn = ''
      try {
        signIn = parseText(createHttpYaml({ signIn: pieces.join('') })).backend.signIn
      } catch (error) {
        expect(error.message).toContain('must be a path')
      }
      expect(new URL(signIn, 'https://api.test/v1/').origin).toBe('https://api.test')
    }),
    { seed: 1, numRuns: 300 },
  )
})
