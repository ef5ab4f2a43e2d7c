import * as v from 'valibot'
import {
  booleanSchema,
  createArraySchema,
  createGroupListSchema,
  createNumberSchema,
  createObjectSchema,
  createOptionalSchema,
  createRequiredSchema,
  createStringSchema,
} from '../../shared/schema-parts.ts'

const SOURCE_PREFIX = 'sso:'
const DEFAULT_SESSION_HOURS = 12
const EMPTY_LIST_MESSAGE = 'must name at least one'
const INVALID_ALLOW_MESSAGE = 'must be everyone, or have domains, groups or claims'

/** The URL of an OAuth endpoint or issuer: HTTPS, or HTTP on loopback. */
export const oauthUrlSchema = v.pipe(
  createStringSchema(500),
  v.regex(
    /^(https:\/\/[^\s?#]+|http:\/\/(localhost|127\.0\.0\.1)(:\d+)?(\/[^\s?#]*)?)$/,
    'must be an https:// URL with no query or fragment',
  ),
  v.check((url) => URL.canParse(url), 'is not a valid URL'),
)

const domainSchema = v.pipe(
  createStringSchema(253),
  v.regex(/^\s*@?[^\s@,;/*]+\s*$/, 'must be one domain, such as example.com'),
)

const claimNameSchema = v.pipe(createStringSchema(200), v.nonEmpty('must name a claim'))

const conditionsSchema = v.pipe(
  createObjectSchema({
    domains: createOptionalSchema(
      'The verified email is in one of these domains',
      v.pipe(createArraySchema(domainSchema), v.nonEmpty(EMPTY_LIST_MESSAGE)),
    ),
    groups: createOptionalSchema(
      'The user is in one of these groups',
      v.pipe(createGroupListSchema(), v.nonEmpty(EMPTY_LIST_MESSAGE)),
    ),
    claims: createOptionalSchema(
      'Each of these claims has, or lists, the given value',
      v.record(v.string(), createStringSchema(253), 'must be a section of `claim: value` lines'),
    ),
  }),
  v.check(
    ({ domains, groups, claims = {} }) => Boolean(domains ?? groups ?? Object.keys(claims)[0]),
    INVALID_ALLOW_MESSAGE,
  ),
)

// Selecting the branch by the input's type reports its specific error. The union is for the JSON Schema generator.
const allowSchema = v.lazy((input) => {
  if (typeof input === 'string') return v.literal('everyone', INVALID_ALLOW_MESSAGE)
  return input ? conditionsSchema : v.union([v.literal('everyone'), conditionsSchema])
})

const providerSchema = v.pipe(
  createObjectSchema({
    id: createRequiredSchema(
      'Identifies the provider in its redirect URI and in FOYER_SSO_<ID>_SECRET. Accounts are bound to it',
      v.pipe(
        createStringSchema(30),
        v.regex(/^[a-z][a-z0-9-]*$/, 'must be lower-case letters, digits and dashes'),
      ),
    ),
    name: createRequiredSchema('The label of the sign-in button', createStringSchema(40)),
    issuer: createRequiredSchema(
      'The issuer URL, which precedes /.well-known/openid-configuration',
      v.pipe(
        oauthUrlSchema,
        v.transform((url) => url.replace(/\/(\.well-known\/openid-configuration)?$/, '')),
      ),
    ),
    clientId: createRequiredSchema('The client ID that the provider issued', createStringSchema(300)),
    allow: createRequiredSchema(
      'Who may sign in: everyone whom the provider authenticates, or those who meet all of these conditions',
      allowSchema,
    ),
    scopes: createOptionalSchema(
      'Scopes to request in addition to openid',
      createArraySchema(createStringSchema(200)),
      ['email', 'profile'],
    ),
    // No schema default: an explicit value also vouches for the claim. See evaluateClaims.
    emailClaim: createOptionalSchema(
      'The claim that holds the email, by default `email`. If set, email_verified may be absent',
      claimNameSchema,
    ),
    trustEmail: createOptionalSchema(
      'Accept the email whatever email_verified says. Only for a provider whose users cannot edit their email',
      booleanSchema,
    ),
    groupsClaim: createOptionalSchema(
      'The claim that holds the groups, such as groups or realm_access.roles. If omitted, admins assign groups',
      claimNameSchema,
    ),
    sessionHours: createOptionalSchema(
      'Maximum session lifetime in hours. It bounds how long a user who is removed at the provider keeps access',
      createNumberSchema(0.25, 8760),
      DEFAULT_SESSION_HOURS,
    ),
  }),
  v.forward(
    v.check(
      ({ allow, groupsClaim }) => allow === 'everyone' || !allow.groups || Boolean(groupsClaim),
      'has groups, so groupsClaim must be set',
    ),
    ['allow'],
  ),
)

/** The `sso` section of foyer.yaml. */
export const ssoSchema = createOptionalSchema(
  'Upstream OpenID Connect providers, each with a button on the sign-in form',
  v.pipe(
    createArraySchema(providerSchema),
    v.check(
      (providers) => new Set(providers.map(({ id }) => id)).size === providers.length,
      'has two providers with the same id',
    ),
  ),
  [],
)

export type ProviderConfig = v.InferOutput<typeof providerSchema>

/** Returns the `source` of the provider's users. */
export const getProviderSource = ({ id }: Pick<ProviderConfig, 'id'>) => `${SOURCE_PREFIX}${id}` as const

/**
 * Returns the maximum session lifetime in hours for a user whose source is `source`, or undefined if that is not an
 * SSO source. The default applies to a provider that is no longer configured.
 */
export function getSsoSessionHours(providers: ProviderConfig[], source: string): number | undefined {
  if (!source.startsWith(SOURCE_PREFIX)) return
  const provider = providers.find((candidate) => getProviderSource(candidate) === source)
  return provider?.sessionHours ?? DEFAULT_SESSION_HOURS
}
