// Single-use links that set a password, for invitations and resets.
import type { ManagedUser } from '../../../shared/portal/admin.ts'
import type { ServerContext } from '../../context.ts'
import type { Db } from '../../database/tables.ts'
import { ApiError } from '../../http/api-error.ts'
import { getMaxTrustedTime, HOUR_MS } from '../../runtime/clock.ts'
import { getAccountState } from '../../users/account-state.ts'
import { getManagedUser } from '../../users/managed-user.ts'
import type { User } from '../../users/user.ts'
import { generateToken, hashToken } from '../challenges.ts'

export interface PasswordLink {
  url: string
  lifetimeHours: number
  expiresAt: Date
}

/** A link from an admin may stay unread for longer than one that the user has just requested. */
export const LINK_LIFETIME_HOURS = { invitation: 7 * 24, adminReset: 24, selfServiceReset: 1 }

/** Whether a link may set the password of `user`. Directory and SSO users never get a local password. */
export const canSetPassword = ({ config }: Pick<ServerContext, 'config'>, user: User) =>
  user.source === 'local' && getAccountState(config, user) === 'active'

/** Stores a new link for `user`. Only the hash of its token is stored. */
export async function issueLink(
  { db, url }: Pick<ServerContext, 'db' | 'url'>,
  user: Pick<User, 'id'>,
  lifetimeHours: number,
): Promise<PasswordLink> {
  const token = generateToken()
  const expiresAt = new Date(Date.now() + lifetimeHours * HOUR_MS)
  await db
    .insertInto('link')
    .values({ digest: hashToken(token), userId: user.id, createdAt: new Date(), expiresAt })
    .execute()
  // A fragment is not sent in requests, so neither an access log nor a mail scanner's request contains the token.
  return { url: `${url}new-password#${token}`, lifetimeHours, expiresAt }
}

/**
 * Returns the user of the link with `token`, without consuming it.
 * @throws ApiError `link-expired` if the link is not valid, or the user cannot have a password.
 */
export async function getLinkOwner(context: ServerContext, token: string): Promise<ManagedUser> {
  const link = await context.db
    .selectFrom('link')
    .select(['userId', 'createdAt'])
    .where('digest', '=', hashToken(token))
    .where('expiresAt', '>', new Date())
    .executeTakeFirst()
  if (!link || new Date(link.createdAt ?? 0).getTime() > getMaxTrustedTime())
    throw new ApiError('link-expired')
  const user = await getManagedUser(context.db, link.userId)
  if (!canSetPassword(context, user)) throw new ApiError('link-expired')
  return user
}

/**
 * Deletes the link with `token`.
 * @throws ApiError `link-expired` for all but one of concurrent callers.
 */
export async function consumeLinkToken(db: Db, token: string): Promise<void> {
  const { numDeletedRows } = await db
    .deleteFrom('link')
    .where('digest', '=', hashToken(token))
    .executeTakeFirst()
  if (!numDeletedRows) throw new ApiError('link-expired')
}

/** Deletes all links of a user. */
export async function revokeLinks(db: Db, userId: string): Promise<void> {
  await db.deleteFrom('link').where('userId', '=', userId).execute()
}
