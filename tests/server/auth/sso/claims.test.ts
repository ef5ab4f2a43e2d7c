import * as fc from 'fast-check'
import * as v from 'valibot'
import { expect, test } from 'vitest'
import {
  evaluateClaims,
  findMissingClaims,
  getClaim,
  hasGroupsOverage,
  mergeClaims,
} from '../../../../src/server/auth/sso/claims.ts'
import { getSsoSessionHours, ssoSchema } from '../../../../src/server/config/sso.ts'
import { validateIdentity } from '../../../../src/server/users/identity.ts'

const CLAIMS = { sub: '1', name: 'Ann', email: 'ann@example.com', upn: 'ann@corp.example.com' }
const DOMAINS = { domains: ['example.com', 'corp.example.com'] }

const createProvider = (overrides) =>
  v.parse(ssoSchema, [
    {
      id: 'acme',
      name: 'Acme',
      issuer: 'https://id.example.com',
      clientId: 'foyer',
      allow: 'everyone',
      ...overrides,
    },
  ])[0]

test.each([
  [{}, true, true],
  [{}, 'true', true],
  [{}, undefined, false],
  [{}, false, false],
  [{ trustEmail: true }, undefined, true],
  [{ trustEmail: true }, false, true],
  [{ trustEmail: true, emailClaim: 'upn', allow: DOMAINS }, undefined, true],
  [{ emailClaim: 'email' }, undefined, true],
  [{ emailClaim: 'upn' }, undefined, true],
  [{ emailClaim: 'upn' }, false, false],
  [{ emailClaim: 'upn', trustEmail: false }, undefined, false],
  [{ emailClaim: 'upn', allow: DOMAINS }, true, false],
])('%j with email_verified: %j admits the user: %s', (overrides, emailVerified, isAdmitted) => {
  const { denialReason } = evaluateClaims(createProvider(overrides), {
    ...CLAIMS,
    email_verified: emailVerified,
  })
  expect(denialReason).toEqual(isAdmitted ? undefined : expect.stringContaining('trustEmail'))
})

test.each([
  ['realm_access.roles', { realm_access: { roles: ['a'] } }, ['a']],
  ['https://example.com/roles', { 'https://example.com/roles': ['a'] }, ['a']],
  ['resource_access.my.app.roles', { resource_access: { my: {}, 'my.app': { roles: ['a'] } } }, ['a']],
  ['a.b', { 'a.b': 'exact', a: { b: 'nested' } }, 'exact'],
  ['a.b', { a: null }, undefined],
  ['constructor', {}, undefined],
  ['name.length', { name: 'Ann' }, undefined],
])('getClaim resolves %s in %j', (path, claims, expected) => expect(getClaim(claims, path)).toEqual(expected))

test.each([
  ['groups', { _claim_names: { groups: 'src1' } }, true],
  ['groups', { hasgroups: true }, true],
  ['groups', { groups: [], hasgroups: true }, false],
  ['roles', { _claim_names: { groups: 'src1' } }, false],
  [undefined, { _claim_names: { groups: 'src1' } }, false],
])('groupsClaim %s with %j is an overage: %s', (groupsClaim, claims, expected) =>
  expect(hasGroupsOverage(createProvider({ groupsClaim }), claims)).toBe(expected),
)

test('requires email_verified from userinfo only if admission depends on it', () => {
  const getRequiredClaims = (overrides) => findMissingClaims(createProvider(overrides), CLAIMS).required
  expect(getRequiredClaims({})).toEqual(['email_verified'])
  expect(getRequiredClaims({ emailClaim: 'email', allow: DOMAINS })).toEqual(['email_verified'])
  expect(getRequiredClaims({ emailClaim: 'upn' })).toEqual([])
  expect(getRequiredClaims({ trustEmail: true, groupsClaim: 'groups' })).toEqual(['groups'])
})

test('ignores email_verified from userinfo if it describes another email', () => {
  expect(mergeClaims(CLAIMS, { email: 'Ann@example.com', email_verified: true }).email_verified).toBe(true)
  expect(mergeClaims(CLAIMS, { email: 'own@example.com', email_verified: true })).toEqual(CLAIMS)
})

test('derives a valid display name from any name claim', async () => {
  const provider = createProvider()
  await fc.assert(
    fc.property(
      fc.oneof(fc.string({ unit: 'binary', maxLength: 150, size: 'max' }), fc.jsonValue()),
      (name) => {
        validateIdentity(evaluateClaims(provider, { ...CLAIMS, name }).user)
      },
    ),
    { seed: 1, examples: [[`a${'😀'.repeat(100)}`], ['Ann\nLee']] },
  )
})

test('limits the sessions of SSO users only', () => {
  const providers = [createProvider({ sessionHours: 2 })]
  const sources = ['sso:acme', 'sso:removed', 'local', 'directory']
  expect(sources.map((source) => getSsoSessionHours(providers, source))).toEqual([
    2,
    12,
    undefined,
    undefined,
  ])
})
