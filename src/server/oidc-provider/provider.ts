// Configures oidc-provider. This module and the library are loaded only when an app has `oidc`.
import { Provider, type ClientMetadata, type Configuration, type JWKS } from 'oidc-provider'
import type { OidcErrorReason } from '../../shared/portal/oidc.ts'
import { isNativeClient, readClientSecrets, type OidcClient } from '../config/oidc.ts'
import type { ServerContext } from '../context.ts'
import { getAppAccess } from '../gate/match-app.ts'
import { MINUTE_MS } from '../runtime/clock.ts'
import { log } from '../runtime/log.ts'
import { findOidcApp, listOidcApps } from './access.ts'
import { createAdapterFactory, getRequestAccess } from './adapter.ts'
import { createInteractionConfig, getRequestIp } from './authorization.ts'
import { CLAIMS_BY_SCOPE, getUserClaims, SCOPES } from './claims.ts'
import { getErrorPageUrl, ROUTES } from './endpoints.ts'
import { PENDING_LIFETIME_MS } from './grants.ts'
import { loadSigningKeys } from './signing-keys.ts'

const KEY_RELOAD_INTERVAL_MS = MINUTE_MS
const LOGOUT_TIMEOUT_MS = 5000

const LIFETIME_SECONDS = {
  AuthorizationCode: 60,
  DeviceCode: PENDING_LIFETIME_MS / 1000,
  AccessToken: 3600,
  IdToken: 3600,
  RefreshToken: 30 * 86_400,
  // The library requires these, but its adapter does not store them.
  Grant: 60,
  Interaction: 60,
  Session: 60,
}

const ERROR_REASONS: Partial<Record<string, OidcErrorReason>> = {
  invalid_client: 'unknown-client',
  invalid_redirect_uri: 'redirect-uri',
  server_error: 'server-error',
}

/** A configured provider and its request handler. */
export interface LoadedProvider {
  provider: Provider
  handleRequest: ReturnType<Provider['callback']>
  keyIds: string
}

const cacheByContext = new WeakMap<ServerContext, { loadTime: number; result: Promise<LoadedProvider> }>()

/** Returns the provider of `context`. The library's keys are fixed, so a key rotation creates a new instance. */
export function getProvider(context: ServerContext): Promise<LoadedProvider> {
  const cached = cacheByContext.get(context)
  if (cached && Math.abs(Date.now() - cached.loadTime) < KEY_RELOAD_INTERVAL_MS) return cached.result
  const result = loadProvider(context, cached?.result)
  cacheByContext.set(context, { loadTime: Date.now(), result })
  result.catch(() => cacheByContext.delete(context))
  return result
}

async function loadProvider(context: ServerContext, previous?: Promise<LoadedProvider>) {
  const [keys, loaded] = await Promise.all([loadSigningKeys(context), previous])
  const keyIds = keys.map(({ kid }) => kid).join()
  if (loaded?.keyIds === keyIds) return loaded
  const provider = createProvider(context, { keys })
  return { provider, handleRequest: provider.callback(), keyIds }
}

function createProvider(context: ServerContext, jwks: JWKS): Provider {
  const provider = new Provider(context.url.href.slice(0, -1), { ...createConfiguration(context), jwks })
  // URLs derive from the issuer, never from a request's Host header or from a path that a proxy has rewritten.
  provider.OIDCContext.prototype.urlFor = (name, options) => provider.urlFor(name, options)
  // RP-initiated logout compares the `sid` of its hint, so clients without back-channel logout need one too.
  provider.Client.prototype.includeSid = () => true
  provider.use(async (ctx, next) => {
    await next()
    // The library's cookies name a session and an interaction, neither of which is stored.
    ctx.remove('Set-Cookie')
  })
  provider.on('server_error', (ctx, error) => log.error('oidc-failed', { route: ctx.oidc.route, error }))
  for (const event of ['authorization.error', 'grant.error', 'device_authorization.error'])
    provider.on(event as 'grant.error', ({ oidc }, { error, error_description, error_detail }) => {
      if (error === 'authorization_pending') return
      const reason = error_detail ?? error_description
      log.info('oidc-refused', { route: oidc.route, clientId: oidc.client?.clientId, code: error, reason })
    })
  return provider
}

function createConfiguration(context: ServerContext): Configuration {
  const clients = listOidcApps(context).map(({ oidc }) => oidc)
  const secrets = readClientSecrets(context.config.apps, context.env)
  const logoutUris = clients.flatMap(({ backchannelLogoutUri: uri }) => (uri ? new URL(uri).href : []))

  return {
    adapter: createAdapterFactory(context),
    clients: clients.map((client) => toClientMetadata(client, secrets.get(client.clientId))),
    clientAuthMethods: ['client_secret_basic', 'client_secret_post', 'none'],
    responseTypes: ['code'],
    scopes: SCOPES,
    claims: CLAIMS_BY_SCOPE,
    // Many clients read their claims from the ID token only.
    conformIdTokenClaims: false,
    enabledJWA: { idTokenSigningAlgValues: ['RS256'] },
    routes: ROUTES,
    ttl: LIFETIME_SECONDS,
    clockTolerance: 0,
    allowOmittingSingleRegisteredRedirectUri: false,
    interactions: createInteractionConfig(context),
    // The adapter binds tokens to Foyer's session, instead of the library's.
    expiresWithSession: () => false,
    issueRefreshToken: () => true,
    rotateRefreshToken: true,

    features: {
      devInteractions: { enabled: false },
      dPoP: { enabled: false },
      pushedAuthorizationRequests: { enabled: false },
      resourceIndicators: { enabled: false },
      backchannelLogout: { enabled: true },
      deviceFlow: { enabled: true, deviceInfo: (ctx) => ({ ipAddress: getRequestIp(ctx) }) },
      revocation: { enabled: true, allowedPolicy: (_, client, token) => token.clientId === client.clientId },
      introspection: {
        enabled: true,
        // An API may check the access token of another client, if the API's own rule admits the user.
        allowedPolicy(_, { clientId }, token) {
          if (token.clientId === clientId) return true
          const [app, access] = [findOidcApp(context, clientId), getRequestAccess()]
          if (!app || app.oidc.public || !access || token.kind !== 'AccessToken') return false
          const subject = { user: access.user, secondFactor: Boolean(access.grant.secondFactor) }
          return getAppAccess(subject, app) === 'allowed'
        },
      },
    },

    findAccount(_, accountId) {
      const user = getRequestAccess()?.user
      if (user?.id === accountId) return { accountId, claims: () => getUserClaims(context.config, user) }
    },

    clientBasedCORS: (ctx, origin, client) =>
      origin !== 'null' &&
      (client.tokenEndpointAuthMethod === 'none' || ctx.oidc.route === 'userinfo') &&
      Boolean(client.redirectUris?.some((uri) => new URL(uri).origin === origin)),

    renderError(ctx, response) {
      // The library calls this for any request that prefers HTML, as some HTTP clients do by default.
      if (ctx.oidc.route !== 'authorization') return void (ctx.body = response)
      ctx.status = 303
      ctx.redirect(getErrorPageUrl(context, ERROR_REASONS[response.error] ?? 'invalid-request'))
    },

    // The library's dispatcher refuses private addresses, where company apps run. An allowlist replaces it.
    async fetch(url, { method, headers, body } = {}) {
      if (!logoutUris.includes(String(url)))
        throw new Error('The URL is not a configured backchannelLogoutUri.')
      const signal = AbortSignal.timeout(LOGOUT_TIMEOUT_MS)
      const response = await fetch(url, { method, headers, body, signal, redirect: 'manual' })
      await response.body?.cancel()
      return response
    },
  }
}

function toClientMetadata(client: OidcClient, secret: string | undefined): ClientMetadata {
  const hasCodeFlow = client.redirectUris.length > 0
  return {
    client_id: client.clientId,
    client_secret: secret,
    // The library accepts `client_secret_post` from such a client as well.
    token_endpoint_auth_method: client.public ? 'none' : 'client_secret_basic',
    application_type: isNativeClient(client) ? 'native' : 'web',
    response_types: hasCodeFlow ? ['code'] : [],
    grant_types: [
      'refresh_token',
      ...(hasCodeFlow ? ['authorization_code'] : []),
      ...(client.deviceFlow ? ['urn:ietf:params:oauth:grant-type:device_code'] : []),
    ],
    redirect_uris: client.redirectUris,
    post_logout_redirect_uris: client.postLogoutRedirectUris,
    backchannel_logout_uri: client.backchannelLogoutUri,
    backchannel_logout_session_required: true,
  }
}
