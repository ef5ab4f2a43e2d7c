import * as v from 'valibot'
import { ConfigError } from '../../config/config-error.ts'
import {
  booleanSchema,
  createArraySchema,
  createObjectSchema,
  createOptionalSchema,
  createRequiredSchema,
  createStringSchema,
} from '../../shared/schema-parts.ts'

/** The path of the authorization endpoint, relative to the portal's URL. */
export const AUTHORIZATION_PATH = 'oidc/authorize'

const MIN_SECRET_LENGTH = 16
/** Schemes that a browser would execute or read locally, instead of passing them to an app. */
const UNSAFE_SCHEME = /^(about|blob|data|file|javascript|vbscript):/i
const LOOPBACK_HOSTNAMES = ['localhost', '127.0.0.1', '[::1]']

const isWebUri = (uri: string) => /^https?:/i.test(uri)
const isLoopbackUri = (uri: string) => LOOPBACK_HOSTNAMES.includes(URL.parse(uri)?.hostname ?? '')

function isValidUri(uri: string) {
  const url = URL.parse(uri)
  return url !== null && !url.username && !url.password && !/[\s#*]/.test(uri) && !UNSAFE_SCHEME.test(uri)
}

const uriSchema = v.pipe(
  createStringSchema(1000),
  v.check(
    isValidUri,
    'must be a complete URL such as https://app.example.com/callback, with no wildcard, fragment or password',
  ),
)

const clientSchema = createObjectSchema({
  clientId: createRequiredSchema(
    'The client ID. Its secret is in the variable FOYER_APP_<CLIENT_ID>_SECRET.',
    v.pipe(createStringSchema(64), v.regex(/^[\w.-]+$/, 'must consist of letters, digits, "-", "_" and "."')),
  ),
  redirectUris: createOptionalSchema(
    'The exact URLs to which a user may return with an authorization code',
    createArraySchema(uriSchema),
    [],
  ),
  public: createOptionalSchema(
    'For a browser, mobile or command-line app, which has no secret and must use PKCE',
    booleanSchema,
    false,
  ),
  postLogoutRedirectUris: createOptionalSchema(
    'The exact URLs to which a user may return after the app has signed them out',
    createArraySchema(uriSchema),
    [],
  ),
  backchannelLogoutUri: createOptionalSchema(
    "The URL that receives a logout token when a user's access ends",
    v.pipe(uriSchema, v.check(isWebUri, 'must start with https:// or http://')),
  ),
  deviceFlow: createOptionalSchema('Allows the device authorization grant', booleanSchema, false),
})

export type OidcClient = v.InferOutput<typeof clientSchema>

const listReturnUris = (client: OidcClient) => [...client.redirectUris, ...client.postLogoutRedirectUris]

/** Whether the URIs of `client` follow RFC 8252: claimed HTTPS, loopback HTTP, or a private-use scheme. */
const hasNativeUris = (client: OidcClient) =>
  listReturnUris(client).every((uri) => !isWebUri(uri) || /^http:/i.test(uri) === isLoopbackUri(uri))

const hasPrivateUseScheme = (client: OidcClient) => !listReturnUris(client).every(isWebUri)

/** Whether `client` is a native app, which may use a private-use scheme, and any port of a loopback URI. */
export const isNativeClient = (client: OidcClient) =>
  hasNativeUris(client) && (client.public || hasPrivateUseScheme(client))

/** The `oidc` key of an app. */
export const oidcClientSchema = createOptionalSchema(
  'Registers the app as an OpenID Connect client',
  v.pipe(
    clientSchema,
    v.check(
      (client) => client.redirectUris.length > 0 || client.deviceFlow,
      'needs `redirectUris`, or `deviceFlow: true`',
    ),
    v.check(
      (client) => !hasPrivateUseScheme(client) || hasNativeUris(client),
      'has a URI with a private-use scheme, so its other URIs must be https://, or http:// on a loopback address',
    ),
  ),
)

interface AppWithClient {
  name: string
  oidc?: OidcClient
}

const getSecretVariable = ({ clientId }: OidcClient) =>
  `FOYER_APP_${clientId.toUpperCase().replace(/\W/g, '_')}_SECRET`

/** Returns an error message if an earlier one of `apps` has the client ID, or the secret variable, of `app`. */
export function validateOidcClient(app: AppWithClient, apps: AppWithClient[]): string | undefined {
  if (!app.oidc) return
  const variable = getSecretVariable(app.oidc)
  const first = apps.find(({ oidc }) => oidc && getSecretVariable(oidc) === variable)
  if (first && first !== app)
    return `has the \`clientId\` of "${first.name}". Client IDs must differ in more than case and punctuation.`
}

/**
 * Returns the secret of each confidential client, by client ID.
 * @throws ConfigError if a secret is missing from `env`, too short, or not printable ASCII (RFC 6749, appendix A.2).
 */
export function readClientSecrets(apps: AppWithClient[], env: NodeJS.ProcessEnv): Map<string, string> {
  const secrets = new Map<string, string>()
  for (const { name, oidc } of apps) {
    if (!oidc || oidc.public) continue
    const variable = getSecretVariable(oidc)
    const secret = env[variable] ?? ''
    if (secret.length < MIN_SECRET_LENGTH || /[^ -~]/.test(secret))
      throw new ConfigError(
        `Set ${variable} to the OIDC client secret of "${name}": at least ${MIN_SECRET_LENGTH} printable ASCII characters. Generate one with "openssl rand -hex 32", or set \`oidc.public: true\` if the app cannot keep a secret.`,
      )
    secrets.set(oidc.clientId, secret)
  }
  return secrets
}

/** Returns the app for which `target` is an authorization request to the portal at `portalUrl`. */
export function findAuthorizingApp<App extends AppWithClient>(
  apps: App[],
  portalUrl: URL,
  target: URL,
): App | undefined {
  if (!target.href.startsWith(`${portalUrl}${AUTHORIZATION_PATH}?`)) return
  const clientId = target.searchParams.get('client_id')
  return apps.find(({ oidc }) => oidc?.clientId === clientId)
}
