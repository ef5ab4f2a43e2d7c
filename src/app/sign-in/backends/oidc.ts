import * as oauth from 'oauth4webapi'
import { areCookiesBlocked } from './cookies.ts'
import type { OidcConfig } from '@/shared/backend-schema.ts'
import type { Failure, FailureCode } from '@/shared/sign-in.ts'
import type { Backend } from './backend.ts'
import { createOidcClient, type AuthorizationState } from './oidc-client.ts'
import { keepTokens, type Tokens } from './tokens.ts'

const AUTHORIZATION_STORAGE_KEY = 'foyer.oidc-authorization'

interface OidcTokens extends Tokens {
  /** The ID token. */
  id: string
  /** The expiry of the access token, in milliseconds since the epoch. */
  expiresAt?: number
}

const extractTokens = (grant: oauth.TokenEndpointResponse, previous?: OidcTokens) => ({
  access: grant.access_token,
  refresh: grant.refresh_token ?? previous?.refresh,
  id: grant.id_token ?? previous?.id ?? '',
  expiresAt: grant.expires_in && Date.now() + grant.expires_in * 1000,
})

/** Logs `cause` for the developer, and returns the failure for the visitor. */
function reportFailure(code: FailureCode, cause: unknown): Failure {
  console.warn(cause)
  return { kind: 'failure', code }
}

/** Creates a backend that runs the OpenID Connect authorization code flow, with PKCE, in the browser. */
export function createOidcBackend(config: OidcConfig): Backend {
  const store = keepTokens<OidcTokens>({
    scope: [config.issuer, config.clientId, config.api],
    async renew(expired) {
      const grant = expired.refresh && (await (await createOidcClient(config)).refreshTokens(expired.refresh))
      return grant ? { ...expired, ...extractTokens(grant, expired) } : undefined
    },
  })

  return {
    fetch: config.api ? store.fetch : undefined,

    async currentUser() {
      const tokens = store.read()
      const isExpired = tokens?.expiresAt && tokens.expiresAt < Date.now()
      return (isExpired ? await store.replace(tokens) : tokens)?.user
    },

    async signInAt() {
      const authorization: AuthorizationState = {
        state: oauth.generateRandomState(),
        nonce: oauth.generateRandomNonce(),
        codeVerifier: oauth.generateRandomCodeVerifier(),
      }
      try {
        sessionStorage.setItem(
          AUTHORIZATION_STORAGE_KEY,
          JSON.stringify({ ...authorization, search: location.search }),
        )
        const client = await createOidcClient(config)
        return { kind: 'redirect', url: await client.buildAuthorizationUrl(authorization) }
      } catch (error) {
        // A browser that blocks cookies also blocks sessionStorage.
        return reportFailure(areCookiesBlocked() ? 'cookies-blocked' : 'provider-unavailable', error)
      }
    },

    async resume() {
      const query = new URLSearchParams(location.search)
      if (!query.has('state')) return undefined
      try {
        const authorization = JSON.parse(sessionStorage.getItem(AUTHORIZATION_STORAGE_KEY) ?? 'null')
        sessionStorage.removeItem(AUTHORIZATION_STORAGE_KEY)
        // Removes the code from the URL, and restores the sign-in page's own query, including `next`.
        history.replaceState(history.state, '', location.pathname + (authorization?.search ?? ''))
        if (!authorization)
          throw new Error('The URL has a "state", but this tab sent no authorization request')

        const client = await createOidcClient(config)
        const grant = await client.exchangeCode(query, authorization)
        const user = await client.fetchUser(grant)
        if (!user) throw new Error(`The ID token from ${config.issuer} has no usable "sub" claim`)
        store.write({ ...extractTokens(grant), user, lasting: config.remember })
        return { kind: 'signed-in', user }
      } catch (error) {
        return reportFailure('provider-failed', error)
      }
    },

    async signOut() {
      const tokens = store.read()
      store.write()
      const client = tokens && (await createOidcClient(config).catch(console.warn))
      if (!client) return true
      await client.revokeToken(tokens.refresh ?? tokens.access).catch(console.warn)

      const endSessionUrl = client.buildEndSessionUrl(tokens.id)
      if (!endSessionUrl) return true
      location.assign(endSessionUrl)
      // A route change could cancel that navigation, so this resolves only if the Back button restores the page.
      return new Promise((resolve) => addEventListener('pageshow', () => resolve(true), { once: true }))
    },
  }
}
