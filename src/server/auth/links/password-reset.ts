import { randomInt } from 'node:crypto'
import { recordAuditEvent } from '../../audit/repository.ts'
import type { ServerContext } from '../../context.ts'
import { getRateLimitNetwork } from '../../http/client-ip.ts'
import { sendPasswordLink } from '../../mail/password-link.ts'
import { log } from '../../runtime/log.ts'
import { revokeUserSessions } from '../../sessions/sessions.ts'
import { normalizeName } from '../../users/identity.ts'
import { findUser } from '../../users/repository.ts'
import { getManagedUser } from '../../users/managed-user.ts'
import type { User } from '../../users/user.ts'
import { removePasskeys } from '../passkey/service.ts'
import { hashNewPassword } from '../password/policy.ts'
import { storePassword } from '../password/repository.ts'
import { checkRateLimits, clearUserRateLimits, consumeRateLimits } from '../rate-limit.ts'
import { canSetPassword, consumeLinkToken, getLinkOwner, issueLink, LINK_LIFETIME_HOURS } from './links.ts'

const MAX_REQUESTS_PER_ACCOUNT = 3
const MAX_REQUESTS_PER_IP = 50
const DELAY_RANGE_MS = [20, 200] as const

interface ResetRequest {
  /** An email or a username, not normalized. */
  name: string
  locale?: string
  ipAddress: string
}

/**
 * Schedules an email with a reset link. It returns before `name` is looked up, so that neither the response nor its
 * duration reveals whether the account exists.
 * @throws ApiError `throttled`.
 */
export async function requestPasswordReset(context: ServerContext, request: ResetRequest): Promise<void> {
  const limits = [
    { key: `reset-address:${getRateLimitNetwork(request.ipAddress)}`, limit: MAX_REQUESTS_PER_IP },
    { key: `reset-name:${normalizeName(request.name)}`, limit: MAX_REQUESTS_PER_ACCOUNT },
  ]
  await checkRateLimits(context, limits)
  await consumeRateLimits(context, limits)
  // Without a random delay, the work would show in the duration of the client's next request.
  setTimeout(
    () => sendResetLink(context, request).catch((error) => log.error('reset-failed', { error })),
    randomInt(...DELAY_RANGE_MS),
  )
}

async function sendResetLink(context: ServerContext, { name, locale, ipAddress }: ResetRequest) {
  const { db } = context
  const user = (await findUser(db, name))?.user
  if (!user) return
  // Shared by the user's email and username. It has no `userId`, because a reset must not lift the limit on resets.
  const limit = { key: `reset-user:${user.id}`, limit: MAX_REQUESTS_PER_ACCOUNT, silent: true }
  if (!(await consumeRateLimits(context, [limit]))) return

  const isAllowed = canSetPassword(context, user)
  const detail = isAllowed ? undefined : 'refused'
  await recordAuditEvent(db, { event: 'reset-requested', subject: user.email, ipAddress, detail })
  if (!isAllowed) return
  const link = await issueLink(context, user, LINK_LIFETIME_HOURS.selfServiceReset)
  await sendPasswordLink(context, { ...link, recipient: await getManagedUser(db, user.id), locale })
}

/**
 * Consumes a link and sets its user's password. It also lifts the user's lockouts, and removes the passkeys that are
 * not in `keepPasskeys`, since an attacker may have registered one. It creates no session, so MFA still applies.
 * @returns The user.
 * @throws ApiError `link-expired`, or a code of the password policy.
 */
export async function resetPassword(
  context: ServerContext,
  request: { token: string; password: string; keepPasskeys: string[]; ipAddress: string },
): Promise<User> {
  const { token, password, keepPasskeys, ipAddress } = request
  const user = await getLinkOwner(context, token)
  const passwordHash = await hashNewPassword(password, user)
  await context.db.transaction().execute(async (transaction) => {
    await consumeLinkToken(transaction, token)
    await storePassword(transaction, user.id, passwordHash)
    await removePasskeys(transaction, user, { except: keepPasskeys }, ipAddress)
    // Again, for a passkey sign-in that committed between the revocation in `storePassword` and the removal.
    await revokeUserSessions(transaction, user.id)
    await clearUserRateLimits(transaction, user.id)
    await recordAuditEvent(transaction, {
      event: 'password-changed',
      subject: user.email,
      ipAddress,
      detail: 'link',
    })
  })
  return user
}
