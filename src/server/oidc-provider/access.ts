// Decides whether a sign-in to an app still holds. Foyer's session is the only authority, and nothing is cached.
import type { App } from '../config/apps.ts'
import type { OidcClient } from '../config/oidc.ts'
import { getSsoSessionHours } from '../config/sso.ts'
import type { ServerContext } from '../context.ts'
import { getAppAccess } from '../gate/match-app.ts'
import { HOUR_MS } from '../runtime/clock.ts'
import { findSessionById } from '../sessions/sessions.ts'
import { getAccountState, isSecondFactorRequired } from '../users/account-state.ts'
import { findUserById } from '../users/repository.ts'
import type { User } from '../users/user.ts'
import type { Grant } from './grants.ts'

export type OidcApp = App & { oidc: OidcClient }

/** Lists the apps that have the `oidc` key. */
export const listOidcApps = ({ config }: ServerContext) =>
  config.apps.filter((app): app is OidcApp => app.oidc !== undefined)

/** Returns the app whose client ID is `clientId`. */
export const findOidcApp = ({ config }: ServerContext, clientId: string | undefined) =>
  config.apps.find((app): app is OidcApp => app.oidc !== undefined && app.oidc.clientId === clientId)

/** Returns the user of the session `sessionId`, if it is valid and the rule of the app `clientId` admits it. */
export async function findSessionUser(
  context: ServerContext,
  sessionId: string,
  clientId: string,
): Promise<User | undefined> {
  const app = findOidcApp(context, clientId)
  const session = app && (await findSessionById(context, sessionId))
  return session && getAppAccess(session, app) === 'allowed' ? session.user : undefined
}

/** Returns the user of `grant`, if its codes and tokens may be used now. */
export async function findGrantUser(context: ServerContext, grant: Grant): Promise<User | undefined> {
  // A code needs its session even with `offline_access`, so a grant that raced with a revocation is never redeemed.
  if (!grant.offline || !grant.lastUsedAt) return findSessionUser(context, grant.sessionId, grant.clientId)

  const { config } = context
  const app = findOidcApp(context, grant.clientId)
  const user = app && (await findUserById(context.db, grant.userId))
  if (!user || getAccountState(config, user) !== 'active') return
  const secondFactor = Boolean(grant.secondFactor)
  if (!secondFactor && isSecondFactorRequired(config, user)) return
  // Foyer learns that an SSO provider has removed a user only at the next sign-in, so this limit applies here too.
  const maxAgeMs = (getSsoSessionHours(config.sso, user.source) ?? Infinity) * HOUR_MS
  if (Date.now() - new Date(grant.createdAt).getTime() >= maxAgeMs) return
  return getAppAccess({ user, secondFactor }, app) === 'allowed' ? user : undefined
}
