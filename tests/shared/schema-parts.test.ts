import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseConfig } from '../../src/config/parse-config.ts'
import { createGroupListSchema, createObjectSchema } from '../../src/shared/schema-parts.ts'

const parseGroups = (yaml, options) =>
  parseConfig(`groups: ${yaml}`, 'foyer.yaml', createObjectSchema({ groups: createGroupListSchema(options) }))
    .groups

test.each([
  ['[finance,\u00a0it]', ['finance', 'it']],
  ['[\u200bfinance, Domain\u00a0Users]', ['finance', 'Domain Users']],
  ['["Finance, EMEA", "Everyone", Sales - Nordics]', ['Finance, EMEA', 'Everyone', 'Sales - Nordics']],
  ['\n  - cn=Finance,ou=groups,dc=example', ['cn=Finance,ou=groups,dc=example']],
])('the group list %j is read as intended', (yaml, expected) => expect(parseGroups(yaml)).toEqual(expected))

test.each([
  ['\n  - finance, it', /:2: groups.0: is read as the single item "finance, it"/],
  ['[finance，it]', /on a line of its own/],
  ['[finance; it]', /on a line of its own/],
  ['\n  - finance\n    - it', /:2: groups.0: .*continues on the next line/],
  ['[finance\n  it]', /continues on the next line/],
  ['\n  - #finance', /groups.0: .*comment/],
  ['\n  - Team #1', /"Team #1" in quotes/],
  ['[cn=Finance,ou=groups]', /part of a distinguished name/],
  ['[“finance”]', /typographic quote/],
  ['[everyone]', /Remove the key to include all users/],
  ['["*"]', /no wildcards/],
  ['[""]', /is empty/],
])('the group list %j is rejected with its cause', (yaml, message) =>
  expect(() => parseGroups(yaml)).toThrow(message),
)

test.each(['[everyone]', '["Everyone"]'])('with allowEveryone, %s is normalized', (yaml) => {
  expect(parseGroups(yaml, { allowEveryone: true })).toEqual(['everyone'])
})

test('two names with any separator are read as two groups or rejected', async () => {
  const paddingArbitrary = fc.constantFrom('', ' ', '\u00a0', '\u3000', '\u200b', '\t')
  const separatorArbitrary = fc.constantFrom(',', ';', '，', '、', '\n   ', '\n    - ', '\n  - ')
  await fc.assert(
    fc.property(
      paddingArbitrary,
      separatorArbitrary,
      paddingArbitrary,
      fc.boolean(),
      (before, separator, after, isFlow) => {
        const names = `finance${before}${separator}${after}it`
        let groups
        try {
          groups = parseGroups(isFlow ? `[${names}]` : `\n  - ${names}`)
        } catch (error) {
          expect(error.name).toBe('ConfigError')
          return
        }
        expect(groups).toEqual(['finance', 'it'])
      },
    ),
    { seed: 1, numRuns: 300 },
  )
})
