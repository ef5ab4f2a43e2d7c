import { expect, test } from 'vitest'
import { getLastGroup, parseGroups } from '@/app/portal/admin/groups/group-list.ts'

test.for([
  ['finance; staff', ['finance', 'staff']],
  ['财务；销售、staff，wiki', ['财务', '销售', 'staff', 'wiki']],
  [' help desk , ,help desk, ', ['help desk']],
  ['', []],
])('parses "%s"', ([text, expected]) => {
  expect(parseGroups(text)).toEqual(expected)
})

test('does not split a saved group whose name contains a separator', () => {
  expect(parseGroups('财务、销售, c; d', ['财务、销售'])).toEqual(['财务、销售', 'c', 'd'])
})

test('returns the group being typed', () => {
  expect(['staff; fin', 'staff, ', 'fin'].map(getLastGroup)).toEqual(['fin', '', 'fin'])
})
