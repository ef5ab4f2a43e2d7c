import { createRemoteJWKSet, decodeJwt, decodeProtectedHeader, errors, jwtVerify } from 'jose'
import * as oauth from 'oauth4webapi'
import type { ProviderConfig } from '../../config/sso.ts'
import { log } from '../../runtime/log.ts'
import { describeOAuthError } from '../../runtime/oauth-errors.ts'
import { findMissingClaims, getClaim, hasGroupsOverage, mergeClaims, type Claims } from './claims.ts'

const REQUEST_TIMEOUT_MS = 8000
const DISCOVERY_CACHE_MS = 5 * 60_000
const CLOCK_TOLERANCE_SECONDS = 30
const LOGOUT_TOKEN_MAX_AGE_SECONDS = 10 * 60
const LOGOUT_EVENT = 'http://schemas.openid.net/event/backchannel-logout'
const SIGNING_ALGORITHM_ADVICE = 'Configure an asymmetric signing key, such as RS256, at the provider.'

/** The values that bind an authorization response to its request. They are stored until the callback. */
export interface AuthorizationRequest {
  state: string
  codeVerifier: string
  nonce: string
}

/** The result of a successful authorization code exchange. */
export interface ProviderAuthentication {
  claims: Claims
  /** The ID token's `sid`, which a logout token can refer to. */
  sid?: string
  /** The ID token's `auth_time`, never in the future. Undefined if the provider does not report it. */
  authenticatedAt?: Date
}

interface Discovery {
  metadata: oauth.AuthorizationServer & { authorization_endpoint: string; jwks_uri: string }
  getKey: ReturnType<typeof createRemoteJWKSet>
  /** The provider's clock minus this server's, from the `Date` header. */
  clockSkewSeconds: number
  fetchedAtMs: number
}

const isAsymmetric = (algorithm: string) => algorithm !== 'none' && !algorithm.startsWith('HS')

const describeClockSkew = (skewSeconds: number) =>
  `The provider's clock is ${Math.abs(skewSeconds)} s ${skewSeconds > 0 ? 'ahead of' : 'behind'} this server's, and ${CLOCK_TOLERANCE_SECONDS} s is tolerated. Synchronize both with NTP.`

/** Estimates the clock skew from `Date`. A cache may or may not have refreshed it, so `Age` is given the benefit. */
function getClockSkewSeconds({ headers }: Response): number {
  const skewSeconds = Math.round((Date.parse(headers.get('date') ?? '') - Date.now()) / 1000) || 0
  return skewSeconds > 0 ? skewSeconds : Math.min(0, skewSeconds + (Number(headers.get('age')) || 0))
}

/** Returns `auth_time`. It is also measured back from `iat`, so that a fast provider clock cannot make it recent. */
function getAuthenticationTime({ auth_time: authTime, iat: issuedAt }: oauth.IDToken): Date | undefined {
  if (authTime === undefined) return
  const ageMs = Math.max(0, issuedAt - authTime) * 1000
  return new Date(Math.min(authTime * 1000, Date.now() - ageMs))
}

/** Runs `request`, and prefixes its error with `operation`. */
async function runRequest<Result>(operation: string, request: () => Promise<Result>): Promise<Result> {
  try {
    return await request()
  } catch (error) {
    // eslint-disable-next-line preserve-caught-error -- the cause can contain tokens
    throw new Error(`${operation} failed: ${describeOAuthError(error)}`)
  }
}

/**
 * `client_secret_basic` with WHATWG form encoding. oauth4webapi's `ClientSecretBasic` also percent-encodes `-`, `_` and
 * `.`, which breaks providers that do not decode the credentials, such as Gitea.
 */
function createBasicAuth(clientSecret: string): oauth.ClientAuth {
  const encodeFormValue = (value: string) => new URLSearchParams({ '': value }).toString().slice(1)
  return (_metadata, client, _body, headers) =>
    headers.set(
      'authorization',
      `Basic ${btoa(`${encodeFormValue(client.client_id)}:${encodeFormValue(clientSecret)}`)}`,
    )
}

/**
 * An OpenID Connect relying party for one provider. It makes no request until a method is called, so a provider that
 * is down cannot delay startup. Each method throws an `Error` whose message names the cause and contains no token.
 */
export class OidcClient {
  readonly #provider: ProviderConfig
  readonly #clientAuth: oauth.ClientAuth
  readonly #client: oauth.Client
  readonly #redirectUri: string
  /** The config schema allows an HTTP issuer on loopback only. */
  readonly #allowsHttp: boolean
  #discovery?: Discovery
  #pendingDiscovery?: Promise<Discovery>

  constructor(provider: ProviderConfig, options: { clientSecret: string; redirectUri: string }) {
    this.#provider = provider
    this.#clientAuth = createBasicAuth(options.clientSecret)
    this.#client = { client_id: provider.clientId, [oauth.clockTolerance]: CLOCK_TOLERANCE_SECONDS }
    this.#redirectUri = options.redirectUri
    this.#allowsHttp = provider.issuer.startsWith('http:')
  }

  /**
   * Creates an authorization code request with PKCE and a nonce. It refetches the discovery document, so that an outage
   * is reported on the sign-in form and rotated keys are picked up.
   *
   * @param reauthenticate Requires the provider to authenticate the user again, even if it has a session.
   */
  async createAuthorizationRequest(
    reauthenticate: boolean,
  ): Promise<{ url: URL; request: AuthorizationRequest }> {
    const { metadata } = await this.#refreshDiscovery()
    const request = {
      state: oauth.generateRandomState(),
      codeVerifier: oauth.generateRandomCodeVerifier(),
      nonce: oauth.generateRandomNonce(),
    }
    const url = new URL(metadata.authorization_endpoint)
    for (const [name, value] of Object.entries({
      response_type: 'code',
      client_id: this.#provider.clientId,
      redirect_uri: this.#redirectUri,
      scope: [...new Set(['openid', ...this.#provider.scopes])].join(' '),
      state: request.state,
      nonce: request.nonce,
      code_challenge: await oauth.calculatePKCECodeChallenge(request.codeVerifier),
      code_challenge_method: 'S256',
      // Some providers honor only one of the two.
      ...(reauthenticate && { max_age: '0', prompt: 'login' }),
    }))
      url.searchParams.set(name, value)
    return { url, request }
  }

  /** Exchanges the code in the callback's `parameters` for verified claims. The tokens are never stored. */
  async redeemCode(
    parameters: URLSearchParams,
    request: AuthorizationRequest,
  ): Promise<ProviderAuthentication> {
    const discovery = await this.#getDiscovery()
    const { metadata } = discovery
    const callbackParameters = await runRequest('Authorization', async () =>
      oauth.validateAuthResponse(metadata, this.#client, parameters, request.state),
    )
    const operation = `Token request to ${metadata.token_endpoint}`
    const response = await runRequest(operation, () =>
      oauth.authorizationCodeGrantRequest(
        metadata,
        this.#client,
        this.#clientAuth,
        callbackParameters,
        this.#redirectUri,
        request.codeVerifier,
        this.#createRequestOptions(),
      ),
    )
    // oauth4webapi validates the claims but not the signature. Verifying it first also gives the most specific error.
    if (response.ok) {
      const { id_token: idToken } = await runRequest(
        operation,
        () => response.clone().json() as Promise<Claims>,
      )
      if (typeof idToken !== 'string') throw new Error(`${operation} returned no id_token.`)
      await this.#verifyToken('ID token', idToken, discovery)
    }
    const tokens = await runRequest(operation, () =>
      oauth.processAuthorizationCodeResponse(metadata, this.#client, response, {
        expectedNonce: request.nonce,
        requireIdToken: true,
      }),
    )
    const idTokenClaims = oauth.getValidatedIdTokenClaims(tokens)
    if (!idTokenClaims?.sub) throw new Error('The ID token has no "sub" claim.')

    const { sid } = idTokenClaims
    return {
      claims: await this.#completeClaims(idTokenClaims, tokens.access_token, discovery),
      sid: typeof sid === 'string' ? sid : undefined,
      authenticatedAt: getAuthenticationTime(idTokenClaims),
    }
  }

  /**
   * Validates a logout token as in OpenID Connect Back-Channel Logout 1.0, section 2.6.
   *
   * @returns The user (`sub`) and provider session (`sid`) to log out, at least one of which is present, and the
   *   token's id (`jti`).
   */
  async verifyLogoutToken(logoutToken: string): Promise<{ sub?: string; sid?: string; jti?: string }> {
    const discovery = await this.#getDiscovery()
    const claims = await this.#verifyToken(
      'Logout token',
      logoutToken,
      discovery,
      LOGOUT_TOKEN_MAX_AGE_SECONDS,
    )
    // These two rules keep an ID token from being accepted as a logout token.
    if (!getClaim(claims.events, LOGOUT_EVENT)) throw new Error(`Logout token has no ${LOGOUT_EVENT} event.`)
    if ('nonce' in claims) throw new Error('Logout token has a "nonce" claim.')
    const [sub, sid] = [claims.sub, claims.sid].map(
      (value) => (typeof value === 'string' && value) || undefined,
    )
    if (!sub && !sid) throw new Error('Logout token has neither a "sub" nor a "sid" claim.')
    return { sub, sid, jti: claims.jti }
  }

  /** Checks what can be known without a sign-in: discovery, signing algorithms, the JWKS and clock skew. */
  async checkProvider(): Promise<void> {
    const { metadata, getKey, clockSkewSeconds } = await this.#refreshDiscovery()
    const algorithms = metadata.id_token_signing_alg_values_supported
    if (algorithms && !algorithms.some(isAsymmetric))
      throw new Error(
        `The provider signs ID tokens with ${algorithms.join(', ')} only. ${SIGNING_ALGORITHM_ADVICE}`,
      )
    await runRequest(`JWKS request to ${metadata.jwks_uri}`, () => getKey.reload())
    if (!getKey.jwks()?.keys.length)
      throw new Error(`The JWKS at ${metadata.jwks_uri} has no keys. ${SIGNING_ALGORITHM_ADVICE}`)
    if (Math.abs(clockSkewSeconds) > CLOCK_TOLERANCE_SECONDS)
      throw new Error(describeClockSkew(clockSkewSeconds))
  }

  #createRequestOptions() {
    return {
      signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
      [oauth.allowInsecureRequests]: this.#allowsHttp,
    }
  }

  /** Returns the cached discovery, so that unauthenticated logout requests cannot flood the provider. */
  async #getDiscovery(): Promise<Discovery> {
    const cached = this.#discovery
    return cached && performance.now() - cached.fetchedAtMs < DISCOVERY_CACHE_MS
      ? cached
      : this.#refreshDiscovery()
  }

  /** Concurrent callers share one request. */
  async #refreshDiscovery(): Promise<Discovery> {
    this.#pendingDiscovery ??= this.#fetchDiscovery().finally(() => (this.#pendingDiscovery = undefined))
    return (this.#discovery = await this.#pendingDiscovery)
  }

  /** Does not use `processDiscoveryResponse`, because the configured issuer may differ by a trailing slash. */
  async #fetchDiscovery(): Promise<Discovery> {
    const { issuer } = this.#provider
    const discoveryUrl = `${issuer}/.well-known/openid-configuration`
    return runRequest(`Discovery at ${discoveryUrl}`, async () => {
      const response = await fetch(discoveryUrl, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) })
      if (!response.ok) {
        await response.body?.cancel()
        throw new Error(`HTTP ${response.status}`)
      }
      const clockSkewSeconds = getClockSkewSeconds(response)
      const metadata = (await response.json()) as Discovery['metadata']
      if (String(metadata.issuer).replace(/\/$/, '') !== issuer)
        throw new Error(`the document's issuer is ${metadata.issuer}, and the issuer key must equal it`)
      const { authorization_endpoint, token_endpoint, jwks_uri } = metadata
      const urls = { 'final URL': response.url, authorization_endpoint, token_endpoint, jwks_uri }
      for (const [name, url] of Object.entries(urls)) {
        const protocol = URL.parse(url ?? '')?.protocol
        if (protocol !== 'https:' && !(this.#allowsHttp && protocol === 'http:'))
          throw new Error(`${name} must be an https:// URL, but is ${url}`)
      }
      const getKey = createRemoteJWKSet(new URL(jwks_uri), { timeoutDuration: REQUEST_TIMEOUT_MS })
      return { metadata, getKey, clockSkewSeconds, fetchedAtMs: performance.now() }
    })
  }

  /** Verifies the signature, issuer, audience and timestamps of `token`, and returns its claims. */
  async #verifyToken(
    tokenType: string,
    token: string,
    { metadata, getKey }: Discovery,
    maxAgeSeconds?: number,
  ) {
    const { alg = 'none' } = await runRequest(`${tokenType} parsing`, async () =>
      decodeProtectedHeader(token),
    )
    if (!isAsymmetric(alg))
      throw new Error(
        `${tokenType} is signed with ${alg.slice(0, 20)}, which is not supported. ${SIGNING_ALGORITHM_ADVICE}`,
      )
    try {
      const { payload } = await jwtVerify(
        token,
        (header) => runRequest(`JWKS lookup at ${metadata.jwks_uri}`, () => getKey(header)),
        {
          issuer: metadata.issuer,
          audience: this.#provider.clientId,
          requiredClaims: ['iat'],
          maxTokenAge: maxAgeSeconds,
          clockTolerance: CLOCK_TOLERANCE_SECONDS,
        },
      )
      return payload
    } catch (error) {
      const isTimestampError =
        (error instanceof errors.JWTClaimValidationFailed || error instanceof errors.JWTExpired) &&
        error.reason === 'check_failed' &&
        ['iat', 'nbf', 'exp'].includes(error.claim)
      const advice = isTimestampError
        ? ` ${describeClockSkew(Math.round(Number(decodeJwt(token).iat) - Date.now() / 1000))}`
        : ''
      // eslint-disable-next-line preserve-caught-error -- the cause contains the token's claims
      throw new Error(`${tokenType} verification failed: ${(error as Error).message}.${advice}`)
    }
  }

  /** Adds the claims that the ID token lacks from the userinfo endpoint, as some providers issue minimal tokens. */
  async #completeClaims(
    idTokenClaims: oauth.IDToken,
    accessToken: string,
    { metadata }: Discovery,
  ): Promise<Claims> {
    const provider = this.#provider
    if (hasGroupsOverage(provider, idTokenClaims))
      throw new Error(
        `Groups overage: the ID token omits "${provider.groupsClaim}" because the user is in too many groups. Emit only the groups assigned to the application, or use app roles with groupsClaim: roles.`,
      )
    const { required, optional } = findMissingClaims(provider, idTokenClaims)
    if (!metadata.userinfo_endpoint || required.length + optional.length === 0) return idTokenClaims
    try {
      const userinfo = await runRequest(`Userinfo request to ${metadata.userinfo_endpoint}`, async () => {
        const response = await oauth.userInfoRequest(
          metadata,
          this.#client,
          accessToken,
          this.#createRequestOptions(),
        )
        return oauth.processUserInfoResponse(metadata, this.#client, idTokenClaims.sub, response)
      })
      return mergeClaims(idTokenClaims, userinfo)
    } catch (error) {
      // Continuing without a required claim could, for example, remove the user from all groups.
      if (required.length) throw new Error(`The ID token lacks ${required.join(', ')}`, { cause: error })
      log.warn('provider-userinfo-failed', { provider: provider.id, reason: (error as Error).message })
      return idTokenClaims
    }
  }
}
