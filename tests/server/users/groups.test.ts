import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import {
  isDistinguishedName,
  isInAnyGroup,
  isPossiblyInAnyGroup,
  parseDn,
} from '../../../src/server/users/groups.ts'

const FINANCE_DN = 'CN=Finance,OU=Groups,DC=corp'

test('a grant ignores case, and never matches a short name against a DN', () => {
  expect(isInAnyGroup(['Staff', FINANCE_DN], ['staff'])).toBe(true)
  expect(isInAnyGroup(['Staff', FINANCE_DN], [FINANCE_DN.toLowerCase()])).toBe(true)
  expect(isInAnyGroup([FINANCE_DN], ['finance'])).toBe(false)
  expect(isInAnyGroup(['Finance'], [FINANCE_DN])).toBe(false)
  expect(isInAnyGroup(['Staff'], [])).toBe(false)
})

test('a restriction also matches a group that is stored by DN', () => {
  expect(isPossiblyInAnyGroup([FINANCE_DN], ['finance'])).toBe(true)
  expect(isPossiblyInAnyGroup([FINANCE_DN], [FINANCE_DN])).toBe(true)
  expect(isPossiblyInAnyGroup([FINANCE_DN], ['groups'])).toBe(false)
})

test.each(['Finance', 'Sales, EMEA', 'a=b', 'cn=a,b', 'cn=a,dc=b\\', ''])('%j is not a DN', (text) => {
  expect(isDistinguishedName(text)).toBe(false)
})

test('parseDn recovers any value from either style of escape', async () => {
  const escapeCharacters = (value) => value.replace(/[ ,+"\\<>;=#]/g, '\\$&')
  const escapeBytes = (value) => Buffer.from(value).toString('hex').replace(/../g, '\\$&')
  const values = fc.string({ unit: fc.constantFrom(...'aF0 ,+"\\=#é李'), minLength: 1 })
  await fc.assert(
    fc.property(values, fc.constantFrom(escapeCharacters, escapeBytes), (value, escape) => {
      expect(parseDn(`CN=${escape(value)} , dc=corp`)).toEqual([
        { attribute: 'cn', value: value.toLowerCase() },
        { attribute: 'dc', value: 'corp' },
      ])
    }),
    { seed: 1 },
  )
})
