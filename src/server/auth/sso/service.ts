import { ConfigError } from '../../../config/config-error.ts'
import { recordAuditEvent } from '../../audit/repository.ts'
import { getProviderSource, type ProviderConfig } from '../../config/sso.ts'
import type { ServerContext } from '../../context.ts'
import { ApiError } from '../../http/api-error.ts'
import type { Check } from '../../runtime/check.ts'
import { describeError } from '../../runtime/errors.ts'
import { log } from '../../runtime/log.ts'
import { revokeProviderSessions } from '../../sessions/sessions.ts'
import type { User } from '../../users/user.ts'
import { claimOnce, consumeChallenge, createChallenge } from '../challenges.ts'
import { syncExternalUser } from '../external-user.ts'
import { evaluateClaims, getClaim, getExternalId } from './claims.ts'
import type { AuthorizationRequest, OidcClient } from './oidc-client.ts'

/** How long a user may take at the provider. */
export const AUTHORIZATION_LIFETIME_SECONDS = 15 * 60
/** Outlasts the maximum age at which a logout token is accepted. */
const LOGOUT_REPLAY_WINDOW_MS = 15 * 60_000
/** Allowed clock skew between `auth_time` and the start of a reauthentication. */
const REAUTHENTICATION_TOLERANCE_MS = 60_000

/** What the sign-in form submits. */
export interface AuthorizationOptions {
  /** The query string and fragment of the form's URL, which contain `next`. */
  query: string
  remember: boolean
  /** Confirms the identity of a signed-in user: the provider must authenticate them again. */
  reauthenticate: boolean
}

/** A pending authorization request, stored in the database until the callback. */
export interface AuthorizationState extends AuthorizationOptions, AuthorizationRequest {
  startedAtMs: number
}

/** A user whom a provider has authenticated and the config admits. */
export interface SsoAuthentication {
  user: User
  providerSessionId?: string
  /** Null if the provider does not report it, in which case the session is never recent. */
  authenticatedAt: Date | null
  /** Whether the `amr` claim contains `mfa` (RFC 8176). */
  secondFactor: boolean
}

/** @throws ConfigError if FOYER_SSO_<ID>_SECRET is not set. */
function getClientSecret(env: NodeJS.ProcessEnv, { id }: ProviderConfig): string {
  const variableName = `FOYER_SSO_${id.toUpperCase().replaceAll('-', '_')}_SECRET`
  const secret = env[variableName]
  if (!secret) throw new ConfigError(`Set ${variableName} to the client secret of the provider "${id}".`)
  return secret
}

/**
 * Creates the sign-in and logout operations for one upstream provider.
 *
 * @throws ConfigError if the client secret is missing, so that startup fails instead of a user's sign-in.
 */
export function createSsoService(context: ServerContext, provider: ProviderConfig) {
  const { db } = context
  const source = getProviderSource(provider)
  const clientOptions = {
    clientSecret: getClientSecret(context.env, provider),
    redirectUri: `${context.url}api/sso/${provider.id}/callback`,
  }

  let client: Promise<OidcClient> | undefined
  /** Imports the protocol libraries on first use. */
  const loadClient = () =>
    (client ??= import('./oidc-client.ts').then(({ OidcClient }) => new OidcClient(provider, clientOptions)))

  /** Runs `operation`, and converts its error to an ApiError with `code`, after logging the cause. */
  async function callProvider<Result>(
    code: 'provider-unavailable' | 'provider-failed',
    operation: (client: OidcClient) => Promise<Result>,
  ): Promise<Result> {
    try {
      return await operation(await loadClient())
    } catch (error) {
      const reason = describeError(error)
      log.error('provider-failed', { provider: provider.id, reason })
      throw new ApiError(code, { reason: `${code} (${reason})` })
    }
  }

  /** Logs why a user was denied, and returns the error to throw. The audit log may have no account to name. */
  function createDenial(code: 'not-allowed' | 'provider-not-recent', email: string, reason: string) {
    log.warn('provider-denied', { provider: provider.id, reason })
    return new ApiError(code, { subject: email, reason: `${code} (${email ? `${email}, ` : ''}${reason})` })
  }

  // The key includes the browser's cookie, so no other browser can complete the request, and `state`, so that two tabs
  // do not collide.
  const getChallengeToken = (browserId: string, state: string) =>
    JSON.stringify([provider.id, browserId, state])

  return {
    /** The sign-in method in sessions and the audit log. */
    method: source,

    /**
     * Stores a new authorization request, and returns the URL to send the browser to.
     *
     * @throws ApiError `provider-unavailable` if discovery fails.
     */
    async beginAuthorization(browserId: string, options: AuthorizationOptions): Promise<URL> {
      const { url, request } = await callProvider('provider-unavailable', (client) =>
        client.createAuthorizationRequest(options.reauthenticate),
      )
      await createChallenge(db, {
        kind: 'sso',
        token: getChallengeToken(browserId, request.state),
        data: { ...options, ...request, startedAtMs: Date.now() } satisfies AuthorizationState,
        lifetimeMs: AUTHORIZATION_LIFETIME_SECONDS * 1000,
      })
      return url
    },

    /** Returns and deletes the pending request, or undefined if it is unknown, expired or another browser's. */
    async consumeAuthorization(browserId = '', state = ''): Promise<AuthorizationState | undefined> {
      return (await consumeChallenge<AuthorizationState>(db, 'sso', getChallengeToken(browserId, state)))
        ?.data
    },

    /**
     * Redeems the authorization response in `parameters`, and creates or updates the user.
     *
     * @throws ApiError `provider-failed`, `not-allowed`, `provider-not-recent`, or an error of `syncExternalUser`.
     */
    async authenticate(
      parameters: URLSearchParams,
      authorization: AuthorizationState,
    ): Promise<SsoAuthentication> {
      if (parameters.get('error') === 'access_denied')
        throw new ApiError('provider-failed', { reason: 'provider-failed (access_denied)' })
      const { claims, sid, authenticatedAt } = await callProvider('provider-failed', (client) =>
        client.redeemCode(parameters, authorization),
      )
      if (provider.groupsClaim && getClaim(claims, provider.groupsClaim) === undefined)
        log.warn('provider-claim-missing', { provider: provider.id, groupsClaim: provider.groupsClaim })

      const { user: externalUser, denialReason } = evaluateClaims(provider, claims)
      const { email } = externalUser
      if (denialReason) throw createDenial('not-allowed', email, denialReason)
      if (authorization.reauthenticate) {
        if (!authenticatedAt)
          throw createDenial('provider-not-recent', email, 'the ID token has no auth_time')
        if (authenticatedAt.getTime() < authorization.startedAtMs - REAUTHENTICATION_TOLERANCE_MS)
          throw createDenial(
            'provider-not-recent',
            email,
            'auth_time precedes the request, so max_age was ignored',
          )
      }

      try {
        const user = await syncExternalUser(context, externalUser)
        const secondFactor = Array.isArray(claims.amr) && claims.amr.includes('mfa')
        return { user, providerSessionId: sid, authenticatedAt: authenticatedAt ?? null, secondFactor }
      } catch (error) {
        throw error instanceof ApiError
          ? new ApiError(error.code, { subject: email, ...error.details })
          : error
      }
    },

    /**
     * Revokes the sessions that a back-channel `logoutToken` names. A replayed token has no effect.
     *
     * @returns False if the token is invalid or cannot be verified. The cause is logged.
     */
    async handleLogout(logoutToken: string): Promise<boolean> {
      const logout = await (await loadClient()).verifyLogoutToken(logoutToken).catch((error) => {
        log.warn('provider-logout-failed', { provider: provider.id, reason: describeError(error) })
      })
      if (!logout) return false
      const { sub, sid, jti } = logout
      const subject = sub && getExternalId(provider, sub).subject
      await db.transaction().execute(async (transaction) => {
        if (jti && !(await claimOnce(transaction, 'sso-logout', `${source} ${jti}`, LOGOUT_REPLAY_WINDOW_MS)))
          return
        for (const { email } of await revokeProviderSessions(transaction, { source, subject, sid }))
          await recordAuditEvent(transaction, { event: 'sessions-ended', subject: email, actor: source })
      })
      return true
    },

    /** Throws an error that names the first problem found in the provider's metadata. */
    checkProvider: async () => (await loadClient()).checkProvider(),
  }
}

export type SsoService = ReturnType<typeof createSsoService>

/** Returns a `foyer check` step for each configured provider. */
export const createSsoChecks = (context: ServerContext): Check[] =>
  context.config.sso.map((provider) => ({
    name: `Provider ${provider.id}`,
    run: async () => createSsoService(context, provider).checkProvider(),
  }))
