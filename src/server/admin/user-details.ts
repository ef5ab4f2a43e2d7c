import type { UserAppAccess, UserDetails, UserToken } from '../../shared/portal/admin.ts'
import { listPasskeys } from '../auth/passkey/repository.ts'
import type { App } from '../config/apps.ts'
import type { ServerContext } from '../context.ts'
import { listAccessTokens } from '../gate/access-tokens.ts'
import { explainAppAccess } from '../gate/match-app.ts'
import { listOfflineGrants } from '../oidc-provider/grants.ts'
import { listSessions } from '../sessions/sessions.ts'
import { getAccountState } from '../users/account-state.ts'
import { formatTime, getManagedUser } from '../users/managed-user.ts'
import type { User } from '../users/user.ts'
import { getEditableFields } from './permissions.ts'

/**
 * Returns the user with this `id`, with their factors, sessions, tokens and apps.
 * @throws ApiError `no-such-user`.
 */
export async function getUserDetails(context: ServerContext, id: string): Promise<UserDetails> {
  const { db, config } = context
  const user = await getManagedUser(db, id)
  const isActive = getAccountState(config, user) === 'active'
  return {
    ...user,
    editable: getEditableFields(config, user),
    passkeys: await listPasskeys(db, id),
    sessions: await listSessions(db, config, user),
    tokens: await listTokens(context, id),
    apps: config.apps.map((app) => explainAccess(user, isActive, app)),
  }
}

function explainAccess(user: User, isActive: boolean, app: App): UserAppAccess {
  const { allowed, requiredGroups, matchedGroups, ...fields } = explainAppAccess(user, app)
  if (!isActive) return { ...fields, allowed: false, reason: 'inactive', groups: [] }
  if (!requiredGroups) return { ...fields, allowed, reason: 'everyone', groups: [] }
  return {
    ...fields,
    allowed,
    reason: allowed ? 'group' : 'no-group',
    groups: allowed ? matchedGroups : requiredGroups,
  }
}

async function listTokens({ db, config }: ServerContext, userId: string): Promise<UserToken[]> {
  // A grant that was never used has issued no token.
  const grants = (await listOfflineGrants(db, [userId])).filter(({ lastUsedAt }) => lastUsedAt)
  const accessTokens = await listAccessTokens({ db, config }, userId)
  return [
    ...accessTokens.map(({ id, name, appName, lastUsedAt, expiresAt }) => ({
      id,
      kind: 'access-token' as const,
      name: `${name} (${appName})`,
      lastUsedAt,
      expiresAt,
    })),
    ...grants.map(({ id, clientId, lastUsedAt, expiresAt }) => ({
      id,
      kind: 'offline-access' as const,
      name: config.apps.find(({ oidc }) => oidc?.clientId === clientId)?.name ?? clientId,
      lastUsedAt: formatTime(lastUsedAt),
      expiresAt: formatTime(expiresAt),
    })),
  ]
}
