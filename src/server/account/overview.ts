import type { AccountOverview } from '../../shared/portal/account.ts'
import { listPasskeys } from '../auth/passkey/repository.ts'
import { getTotpStatus } from '../auth/totp/service.ts'
import type { Config } from '../config/schema.ts'
import { getProviderSource } from '../config/sso.ts'
import type { ServerContext } from '../context.ts'
import { getMaxTokenLifetimeDays, listAccessTokens } from '../gate/access-tokens.ts'
import { canAccessApp } from '../gate/match-app.ts'
import { listSessions, type Session } from '../sessions/sessions.ts'
import { hasLocalFactors } from '../users/account-state.ts'
import type { User } from '../users/user.ts'

/** Returns the content of /account for the user of `session`. */
export async function getAccountOverview(context: ServerContext, session: Session): Promise<AccountOverview> {
  const { db, config } = context
  const { user } = session
  return {
    managedBy: describeSource(config, user.source),
    secondFactor: hasLocalFactors(user) ? await getTotpStatus(context, user) : undefined,
    passkeys: hasLocalFactors(user) && config.passkeys ? await listPasskeys(db, user.id) : undefined,
    sessions: await listSessions(db, config, user, session.id),
    accessTokens: await describeAccessTokens(context, user),
  }
}

async function describeAccessTokens(
  context: ServerContext,
  user: User,
): Promise<AccountOverview['accessTokens']> {
  const apps = context.config.apps
    .filter((app) => app.accessTokens && canAccessApp(user, app))
    .map(({ name, url }) => ({ name, url }))
  const tokens = await listAccessTokens(context, user.id)
  if (apps.length || tokens.length)
    return { apps, tokens, maxLifetimeDays: getMaxTokenLifetimeDays(context.config, user) }
}

function describeSource(config: Config, source: string): AccountOverview['managedBy'] {
  const provider = config.sso.find((candidate) => getProviderSource(candidate) === source)
  if (provider) return { kind: 'provider', id: provider.id, name: provider.name }
  return { kind: source === 'directory' ? 'directory' : 'portal' }
}
