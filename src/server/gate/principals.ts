import { hashToken } from '../auth/challenges.ts'
import type { ServerContext } from '../context.ts'
import { createRevisionCacheLoader } from '../database/revision-cache.ts'
import { MINUTE_MS } from '../runtime/clock.ts'
import type { GateCookie } from '../sessions/session-cookies.ts'
import { findGateSession } from '../sessions/sessions.ts'
import type { User } from '../users/user.ts'
import { createAccessTokenFinder } from './access-tokens.ts'
import type { IdentityHeaderCache } from './identity-headers.ts'

/** Fits about 40,000 sessions of users with a few groups each. */
const MAX_CACHE_BYTES = 48 * 1024 * 1024
/** After this an entry is read again, which records the use. It is far below the shortest idle timeout. */
const CACHE_LIFETIME_MS = MINUTE_MS
const ACCESS_TOKEN_SCOPE = 'access token'

/** The user behind a valid cookie or access token. */
export interface Principal extends IdentityHeaderCache {
  user: User
  secondFactor: boolean
  /** The only app that an access token opens. */
  appUrl?: string
  /** What the credential was verified for, so that a cached one is not accepted in another scope. */
  scope: string
}

type Credential = Pick<Principal, 'user' | 'secondFactor' | 'appUrl'> & { expiresAt: Date }

/** A group is stored in the user and in `Remote-Groups`. */
const estimateBytes = ({ groups }: User) => groups.reduce((sum, group) => sum + 32 + 3 * group.length, 1024)

/**
 * Creates the gate's lookups, which cache valid credentials until the database's revision changes. The cache also
 * holds results of the config, so it must not outlive `context`.
 */
export function createPrincipalFinder(context: ServerContext) {
  const loadCache = createRevisionCacheLoader<Principal>(context.database, MAX_CACHE_BYTES)
  const findAccessToken = createAccessTokenFinder(context)

  async function findPrincipal(key: string, scope: string, verify: () => Promise<Credential | undefined>) {
    const cache = await loadCache()
    const cached = cache.get(key)
    if (cached?.scope === scope) return cached

    const credential = await verify()
    if (!credential) return
    const { user, secondFactor, appUrl, expiresAt } = credential
    const principal: Principal = { user, secondFactor, appUrl, scope, headersByEncoding: {} }
    cache.set(key, principal, {
      size: estimateBytes(user),
      expiresAt: Math.min(expiresAt.getTime(), Date.now() + CACHE_LIFETIME_MS),
    })
    return principal
  }

  return {
    /** @param value The value of `cookie` in the request. */
    findByCookie: (cookie: GateCookie, value: string) =>
      findPrincipal(value, cookie.signingKey, () => findGateSession(context, cookie, value)),

    findByAccessToken(token: string) {
      const digest = hashToken(token)
      return findPrincipal(digest, ACCESS_TOKEN_SCOPE, () => findAccessToken(digest))
    },
  }
}
