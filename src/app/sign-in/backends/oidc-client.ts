import * as oauth from 'oauth4webapi'
import type { OidcConfig } from '@/shared/backend-schema.ts'
import { parseUser } from './parse-response.ts'

const REQUEST_TIMEOUT_MS = 20_000

/** The values of an authorization request that are needed to validate its response. */
export interface AuthorizationState {
  state: string
  nonce: string
  codeVerifier: string
}

const getPageUrl = (path: string) => new URL(path, document.baseURI).href

function buildEndpointUrl(endpoint: string, query: Record<string, string>) {
  const url = new URL(endpoint)
  // The page navigates to this URL from the provider's metadata, so `javascript:` must be rejected.
  if (!/^https?:$/.test(url.protocol)) throw new TypeError(`Endpoint "${endpoint}" is not an http(s) URL`)
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value)
  return url.href
}

/**
 * Runs discovery on `issuer`, and returns the operations of a public client.
 * @throws If the discovery document cannot be fetched or is invalid.
 */
export async function createOidcClient({ issuer, clientId, scope, parameters, groups }: OidcConfig) {
  const client = { client_id: clientId }
  const clientAuth = oauth.None()
  const redirectUri = getPageUrl('login')
  const options = {
    signal: () => AbortSignal.timeout(REQUEST_TIMEOUT_MS),
    // The schema allows plain http on localhost only.
    [oauth.allowInsecureRequests]: issuer.startsWith('http:'),
  }
  const issuerUrl = new URL(issuer)
  const server = await oauth.processDiscoveryResponse(
    issuerUrl,
    await oauth.discoveryRequest(issuerUrl, options),
  )

  return {
    buildAuthorizationUrl: async ({ state, nonce, codeVerifier }: AuthorizationState) =>
      buildEndpointUrl(server.authorization_endpoint ?? '', {
        ...parameters,
        ...client,
        scope,
        state,
        nonce,
        response_type: 'code',
        redirect_uri: redirectUri,
        code_challenge: await oauth.calculatePKCECodeChallenge(codeVerifier),
        code_challenge_method: 'S256',
      }),

    /** Validates the authorization response in `query`, and exchanges its code for tokens. */
    async exchangeCode(query: URLSearchParams, { state, nonce, codeVerifier }: AuthorizationState) {
      const callbackParameters = oauth.validateAuthResponse(server, client, query, state)
      const response = await oauth.authorizationCodeGrantRequest(
        server,
        client,
        clientAuth,
        callbackParameters,
        redirectUri,
        codeVerifier,
        options,
      )
      return oauth.processAuthorizationCodeResponse(server, client, response, {
        expectedNonce: nonce,
        requireIdToken: true,
      })
    },

    async fetchUser(grant: oauth.TokenEndpointResponse) {
      const claims = oauth.getValidatedIdTokenClaims(grant)
      if (!claims) return undefined
      // Some providers return profile claims from the userinfo endpoint only.
      if (!claims.name && server.userinfo_endpoint) {
        const response = await oauth.userInfoRequest(server, client, grant.access_token, options)
        Object.assign(claims, await oauth.processUserInfoResponse(server, client, claims.sub, response))
      }
      const { name, email, sub, preferred_username: username = email ?? sub } = claims
      return parseUser({ name, username, email, groups: claims[groups] })
    },

    /** Returns undefined if the provider rejects `refreshToken`. */
    async refreshTokens(refreshToken: string) {
      const response = await oauth.refreshTokenGrantRequest(server, client, clientAuth, refreshToken, options)
      if ([400, 401, 403].includes(response.status)) return undefined
      return oauth.processRefreshTokenResponse(server, client, response)
    },

    async revokeToken(token: string) {
      if (server.revocation_endpoint)
        await oauth.revocationRequest(server, client, clientAuth, token, options)
    },

    /** Returns undefined if the provider has no `end_session_endpoint`. */
    buildEndSessionUrl: (idToken: string) =>
      server.end_session_endpoint &&
      buildEndpointUrl(server.end_session_endpoint, {
        ...client,
        id_token_hint: idToken,
        post_logout_redirect_uri: getPageUrl('signed-out'),
      }),
  }
}
