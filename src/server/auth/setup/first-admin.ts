import { ConfigError } from '../../../config/config-error.ts'
import type { FirstAdmin } from '../../../shared/portal/account.ts'
import { PASSWORD_LENGTH } from '../../../shared/sign-in.ts'
import { recordAuditEvent } from '../../audit/repository.ts'
import type { ServerContext } from '../../context.ts'
import type { Db } from '../../database/tables.ts'
import { ApiError } from '../../http/api-error.ts'
import { DAY_MS } from '../../runtime/clock.ts'
import { validateIdentity } from '../../users/identity.ts'
import { hasAdmin, hasUsers, insertUser, isIdentityTaken } from '../../users/repository.ts'
import type { User } from '../../users/user.ts'
import { createChallenge, deleteChallenges, findChallenge, generateToken } from '../challenges.ts'
import { hashNewPassword } from '../password/policy.ts'
import { storePassword } from '../password/repository.ts'

const SETUP_LINK_LIFETIME_MS = DAY_MS

const ENV_ERROR_MESSAGES: Partial<Record<ApiError['code'], string>> = {
  'invalid-email': 'FOYER_ADMIN_EMAIL is not a valid email address.',
  'password-too-short': `FOYER_ADMIN_PASSWORD needs at least ${PASSWORD_LENGTH.min} characters.`,
  'password-too-long': `FOYER_ADMIN_PASSWORD can have at most ${PASSWORD_LENGTH.max} characters.`,
  'password-too-common': 'FOYER_ADMIN_PASSWORD is too easy to guess.',
}

/**
 * If there is no admin, creates the one that `FOYER_ADMIN_EMAIL` and `FOYER_ADMIN_PASSWORD` specify, or else returns
 * the URL of a setup link. Other users may exist, since a directory or SSO user can sign in before the link is used.
 * @throws ConfigError if the variables are incomplete or invalid.
 */
export async function prepareFirstAdmin({ db, env, url }: ServerContext): Promise<string | undefined> {
  // In this order, because another instance may create the admin between the two queries.
  const isEmpty = !(await hasUsers(db))
  if (await hasAdmin(db)) return
  const token = generateToken()
  await createChallenge(db, { kind: 'setup', token, lifetimeMs: SETUP_LINK_LIFETIME_MS })

  const { FOYER_ADMIN_EMAIL: email, FOYER_ADMIN_PASSWORD: password } = env
  // The token is in the fragment, which reaches no access log.
  if ((!email && !password) || !isEmpty) return `${url}setup#${token}`
  if (!email || !password)
    throw new ConfigError('Set both FOYER_ADMIN_EMAIL and FOYER_ADMIN_PASSWORD, or neither.')
  try {
    await createFirstAdmin(db, { token, name: 'Admin', email, password })
  } catch (error) {
    if (!(error instanceof ApiError)) throw error
    // `link-expired` means that another instance has created the admin.
    if (error.code !== 'link-expired')
      throw new ConfigError(ENV_ERROR_MESSAGES[error.code] ?? `Cannot create the first admin: ${error.code}.`)
  }
}

/** Whether `token` can still create the first admin. */
export const isSetupTokenValid = async (db: Db, token: string) =>
  (await findChallenge(db, 'setup', token)) !== undefined && !(await hasAdmin(db))

/**
 * Creates the first admin, and invalidates all setup links.
 * @throws ApiError `link-expired`, `account-exists`, or the code of an invalid field.
 */
export async function createFirstAdmin(
  db: Db,
  { token, password, ...input }: FirstAdmin,
  ipAddress?: string,
): Promise<User> {
  if (!(await isSetupTokenValid(db, token))) throw new ApiError('link-expired')
  const identity = validateIdentity(input)
  const passwordHash = await hashNewPassword(password, identity)

  return db.transaction().execute(async (transaction) => {
    // Every start creates a link. Deleting all of them serializes concurrent requests, whichever link each has.
    await deleteChallenges(transaction, 'setup')
    if (await hasAdmin(transaction)) throw new ApiError('link-expired')
    if (await isIdentityTaken(transaction, identity)) throw new ApiError('account-exists')
    const admin = await insertUser(transaction, { ...identity, admin: true })
    await storePassword(transaction, admin.id, passwordHash)
    await recordAuditEvent(transaction, {
      event: 'user-created',
      subject: admin.email,
      ipAddress,
      detail: 'admin',
    })
    return admin
  })
}
