import { FilterParser } from 'ldapts'
import * as v from 'valibot'
import {
  createArraySchema,
  createEnumSchema,
  createGroupListSchema,
  createNumberSchema,
  createObjectSchema,
  createOptionalSchema,
  createRequiredSchema,
  createStringSchema,
} from '../../shared/schema-parts.ts'

const INVALID_URL_MESSAGE = 'must be ldaps://host, or ldap://host for StartTLS'
const MAX_SERVER_COUNT = 8

const serverUrlSchema = v.pipe(
  createStringSchema(300),
  v.regex(/^ldaps?:\/\/[^/\s?@,]+\/?$/, INVALID_URL_MESSAGE),
  v.url(INVALID_URL_MESSAGE),
)

/** One URL or a list of them. The output is always a list, without duplicates. */
const serverUrlsSchema = v.pipe(
  v.union(
    [
      serverUrlSchema,
      v.pipe(
        createArraySchema(serverUrlSchema),
        v.nonEmpty('must name a server'),
        v.maxLength(MAX_SERVER_COUNT, `has more than ${MAX_SERVER_COUNT} servers`),
      ),
    ],
    `${INVALID_URL_MESSAGE}, or a list of such URLs`,
  ),
  v.transform((urls) => [...new Set([urls].flat())]),
)

const dnSchema = v.pipe(
  createStringSchema(1000),
  v.includes('=', 'must be a distinguished name, such as "dc=example,dc=com"'),
)

const createAttributeSchema = (content: string) =>
  createOptionalSchema(
    `The attribute that holds ${content}`,
    v.pipe(createStringSchema(100), v.regex(/^[a-zA-Z][\w-]*$/, 'must be the name of an attribute')),
  )

function isLdapFilter(text: string) {
  try {
    return Boolean(FilterParser.parseString(text))
  } catch {
    return false
  }
}

/** The `directory` section of foyer.yaml. */
export const ldapSchema = createOptionalSchema(
  'Sign-in against LDAP or Active Directory',
  createObjectSchema({
    kind: createRequiredSchema(
      'Selects the default attributes and filters',
      createEnumSchema('kind', ['active-directory', 'ldap']),
    ),
    url: createRequiredSchema(
      'ldaps://host, or ldap://host for StartTLS; or a list of replicas, in order of preference. There is no unencrypted mode',
      serverUrlsSchema,
    ),
    caFile: createOptionalSchema(
      "A PEM file with the CA that signed the server's certificate",
      createStringSchema(1000),
    ),
    bindDn: createRequiredSchema(
      'The service account that searches. Its password is FOYER_DIRECTORY_PASSWORD',
      createStringSchema(1000),
    ),
    base: createRequiredSchema('The search base for users', dnSchema),
    filter: createOptionalSchema(
      'An LDAP filter that users must also match',
      v.pipe(
        createStringSchema(2000),
        v.check(isLdapFilter, 'must be an LDAP filter, such as "(department=Sales)"'),
      ),
    ),
    groupBase: createOptionalSchema('The search base for groups. The default is `base`', dnSchema),
    allowedGroups: createOptionalSchema(
      'Only members of one of these groups, given by name or DN, may sign in',
      v.pipe(createGroupListSchema(), v.nonEmpty('must name a group')),
    ),
    domain: createOptionalSchema(
      'A further prefix to accept in DOMAIN\\name, beside the names that the directory reports',
      v.pipe(createStringSchema(255), v.regex(/^[\w.-]+$/, 'must be a domain name, such as ACME')),
    ),
    lockout: createOptionalSchema(
      "The directory's lockout policy, for when `bindDn` cannot read it",
      createObjectSchema({
        threshold: createRequiredSchema(
          'The number of failed binds that locks an account, or 0 for no lockout',
          v.pipe(createNumberSchema(0, 999), v.integer('must be a whole number')),
        ),
        windowMinutes: createOptionalSchema(
          'How long the directory counts a failed bind',
          createNumberSchema(1, 99_999),
          30,
        ),
      }),
    ),
    attributes: createOptionalSchema(
      'Overrides the attribute names that `kind` selects',
      createObjectSchema({
        id: createAttributeSchema('an id that never changes'),
        username: createAttributeSchema('the username'),
        email: createAttributeSchema('the email'),
        name: createAttributeSchema('the display name'),
      }),
      {},
    ),
    timeoutSeconds: createOptionalSchema(
      'The timeout of the whole LDAP exchange of one sign-in',
      createNumberSchema(0.1, 15),
      5,
    ),
    recheckMinutes: createOptionalSchema(
      'The interval at which users with open sessions are looked up again',
      createNumberSchema(0.01, 1440),
      5,
    ),
  }),
)

export type DirectoryConfig = NonNullable<v.InferOutput<typeof ldapSchema>>
