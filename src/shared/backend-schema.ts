import * as v from 'valibot'
import {
  createArraySchema,
  NOT_A_MAPPING_MESSAGE,
  createEnumSchema,
  createOptionalSchema,
  createObjectSchema,
  createStringSchema,
  booleanSchema,
  describeUnknownName,
} from './schema-parts.ts'

const INSECURE_URL_MESSAGE =
  'must be an https URL with no query or password. Plain http is for localhost only.'
const SECURE_URL_PATTERN =
  /^(https:\/\/[^\s/\\?#@;,'"*]+|http:\/\/(localhost|127\.0\.0\.1)(:\d+)?)(\/[\w.~/-]*)?$/

const urlSchema = v.pipe(
  createStringSchema(300),
  v.regex(SECURE_URL_PATTERN, INSECURE_URL_MESSAGE),
  v.url(INSECURE_URL_MESSAGE),
)

/** The output ends with a slash, so that relative paths resolve under it. */
const apiUrlSchema = v.pipe(
  createStringSchema(300),
  v.check(
    (input) => /^\/(?!\/)[\w.~/-]*$/.test(input) || v.is(urlSchema, input),
    `${INSECURE_URL_MESSAGE} For an API on the same origin, write a path such as /api.`,
  ),
  v.transform((input) => input.replace(/\/?$/, '/')),
  v.description('The base URL of the API. Tokens are sent to no other origin.'),
)

/** A path cannot name another host, so a password is sent only to the origin of `api`. */
const pathSchema = v.pipe(
  createStringSchema(300),
  v.regex(/^\/?[\w.~-][\w.~/?&=%-]*$/, 'must be a path under `api`, such as auth/login'),
  v.transform((input) => input.replace(/^\//, '')),
)

const nameSchema = v.pipe(
  createStringSchema(100),
  v.regex(/^[\w[\]-]+$/, 'must be one word, such as username'),
)

const jsonPathSchema = v.pipe(
  createStringSchema(100),
  v.regex(/^[^.\s]+(\.[^.\s]+)*$/, 'must be a JSON path in the response, such as data.token'),
)

const connectTo = createOptionalSchema(
  'Other origins that the page may send requests to',
  createArraySchema(urlSchema),
  [],
)
const remember = createOptionalSchema('Whether tokens may be stored in localStorage', booleanSchema, false)

const csrfSchema = v.pipe(
  createObjectSchema({
    path: pathSchema,
    cookie: v.optional(nameSchema),
    token: v.optional(jsonPathSchema),
    header: nameSchema,
  }),
  v.check(({ cookie, token }) => !cookie !== !token, 'needs either `cookie` or `token`'),
)

const userSchema = createObjectSchema({
  path: createOptionalSchema(
    'The endpoint that returns the current user. Default: the sign-in response is read.',
    pathSchema,
  ),
  name: v.optional(jsonPathSchema, 'name'),
  username: v.optional(jsonPathSchema, 'username'),
  email: v.optional(jsonPathSchema, 'email'),
  groups: v.optional(jsonPathSchema, 'groups'),
})

const httpSchema = createObjectSchema({
  type: v.literal('http'),
  api: apiUrlSchema,
  signIn: v.pipe(pathSchema, v.description('The endpoint that receives the username and password')),
  signOut: createOptionalSchema('The endpoint that ends the session', pathSchema),
  encoding: createOptionalSchema(
    'The encoding of request bodies',
    createEnumSchema('encoding', ['json', 'form']),
    'json',
  ),
  fields: createOptionalSchema(
    'The field names of the sign-in request',
    createObjectSchema({
      name: v.optional(nameSchema, 'username'),
      password: v.optional(nameSchema, 'password'),
      remember: v.optional(nameSchema),
    }),
    {},
  ),
  token: createOptionalSchema(
    'The JSON path of a bearer token. Without it, the session is a cookie.',
    jsonPathSchema,
  ),
  refresh: createOptionalSchema(
    'How a refresh token is exchanged for a new access token',
    createObjectSchema({ path: pathSchema, token: jsonPathSchema, field: nameSchema }),
  ),
  status: createOptionalSchema(
    'For an API that returns its status in the body',
    createObjectSchema({
      at: jsonPathSchema,
      ok: v.union([v.number(), v.string(), v.boolean()], 'must be a number, a string or a boolean'),
    }),
  ),
  message: createOptionalSchema("The JSON path of the API's error message", jsonPathSchema),
  user: createOptionalSchema("The endpoint and JSON paths of the user's attributes", userSchema, {}),
  csrf: createOptionalSchema('A CSRF token that every write request carries', csrfSchema),
  captcha: createOptionalSchema(
    'A captcha whose answer is sent with the password',
    createObjectSchema({ path: pathSchema, image: jsonPathSchema, id: nameSchema, field: nameSchema }),
  ),
  code: createOptionalSchema(
    'A one-time code that the API may require after the password',
    createObjectSchema({ when: jsonPathSchema, path: pathSchema, field: nameSchema }),
  ),
  remember,
  connectTo,
})

const oidcSchema = createObjectSchema({
  type: v.literal('oidc'),
  issuer: v.pipe(urlSchema, v.description("The provider's issuer URL")),
  clientId: v.pipe(createStringSchema(300), v.description('The id of a public client, which has no secret')),
  name: createOptionalSchema("The provider's name on the button", createStringSchema(100), 'SSO'),
  scope: createOptionalSchema('The scopes to request', createStringSchema(1000), 'openid profile email'),
  parameters: createOptionalSchema(
    'Extra parameters of the authorization request',
    v.record(nameSchema, createStringSchema(300), NOT_A_MAPPING_MESSAGE),
    {},
  ),
  groups: createOptionalSchema('The claim that lists groups', createStringSchema(200), 'groups'),
  api: v.optional(apiUrlSchema),
  remember,
  connectTo,
})

const customSchema = createObjectSchema({
  type: v.literal('custom'),
  api: v.optional(apiUrlSchema),
  connectTo,
})

const BACKEND_TYPES = ['http', 'oidc', 'custom']

/** The `backend` section of foyer.yaml. All of it is inlined in the page, so it holds no secret. */
export const backendSchema = v.pipe(
  v.variant('type', [httpSchema, oidcSchema, customSchema], ({ expected, input }) => {
    if (expected === 'Object') return NOT_A_MAPPING_MESSAGE
    return input === undefined
      ? `is required: ${BACKEND_TYPES.join(', ')}`
      : describeUnknownName('type', input, BACKEND_TYPES)
  }),
  v.check(
    (backend) => backend.type !== 'http' || Boolean(backend.token || (backend.user.path && backend.signOut)),
    'needs `token`, or for a cookie session both `user.path` and `signOut`. Scripts cannot read that cookie.',
  ),
)

export type BackendConfig = v.InferOutput<typeof backendSchema>
export type HttpConfig = v.InferOutput<typeof httpSchema>
export type OidcConfig = v.InferOutput<typeof oidcSchema>
