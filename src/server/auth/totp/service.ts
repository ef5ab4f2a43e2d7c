import { createHmac, randomBytes, randomInt, timingSafeEqual } from 'node:crypto'
import { Secret, TOTP } from 'otpauth'
import type { TotpEnrollment } from '../../../shared/portal/account.ts'
import { recordAuditEvent } from '../../audit/repository.ts'
import type { ServerContext } from '../../context.ts'
import { ApiError } from '../../http/api-error.ts'
import { MINUTE_MS } from '../../runtime/clock.ts'
import { decryptBytes, encryptBytes } from '../../runtime/encryption.ts'
import { markSecondFactor, revokeUserSessions, unmarkSecondFactor } from '../../sessions/sessions.ts'
import { isSecondFactorRequired } from '../../users/account-state.ts'
import type { User } from '../../users/user.ts'
import { claimOnce, hashToken } from '../challenges.ts'
import { runWithRateLimit } from '../rate-limit.ts'
import {
  deleteTotp,
  findTotp,
  markTotpVerified,
  updateRecoveryCodes,
  upsertPendingTotp,
} from './repository.ts'

const SECRET_BYTE_LENGTH = 20
/** Longer than the 90 seconds for which a code is valid: its own period and one on either side. */
const USED_CODE_LIFETIME_MS = 2 * MINUTE_MS
const MAX_CODE_FAILURES = 5
/** The enrolling browser knows the key, so a wrong code is no guess. This limit only bounds the writes. */
const MAX_ENROLLMENT_FAILURES = 100
const RECOVERY_CODE_COUNT = 10
const RECOVERY_CODE_LENGTH = 10
/** Omits the characters that are ambiguous on paper: i, l, o, 0 and 1. */
const RECOVERY_CODE_ALPHABET = 'abcdefghjkmnpqrstuvwxyz23456789'

/** Reduces typed input to ASCII letters and digits. Users paste `123 456`, and a Chinese IME types `１２３４５６`. */
export const normalizeCode = (input: string) =>
  input
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '')

/** Whether a normalized `code` has the format of a TOTP code. Any other is treated as a recovery code. */
export const isTotpCode = (code: string) => /^\d{6}$/.test(code)

/**
 * Starts or resumes an enrollment. The same `browserBinding` gets the same key. Another one replaces the key, so that
 * someone who started an enrollment earlier does not know it.
 * @throws ApiError `already-enrolled`.
 */
export async function beginEnrollment(
  { db, config, secret }: ServerContext,
  user: User,
  browserBinding: string,
): Promise<TotpEnrollment> {
  await upsertPendingTotp(db, {
    userId: user.id,
    enrollmentId: hashToken(browserBinding),
    encryptedSecret: encryptBytes(secret, randomBytes(SECRET_BYTE_LENGTH)),
  })
  const totp = await findTotp(db, user.id)
  if (!totp || totp.verified) throw new ApiError('already-enrolled')
  const uri = new TOTP({
    // A colon separates the issuer from the label.
    issuer: config.brand.name.replaceAll(':', ''),
    label: user.email,
    secret: decryptTotpSecret(secret, totp.encryptedSecret),
  }).toString()
  return { uri, replacesKey: totp.replacesKey ? true : undefined }
}

/**
 * Completes a pending enrollment, and revokes the user's other sessions, which lack the second factor.
 * @param request.sessionId The session to keep, if the user is signed in.
 * @returns The new recovery codes.
 * @throws ApiError `wrong-code`, `already-enrolled` or `throttled`.
 */
export async function finishEnrollment(
  context: ServerContext,
  user: User,
  { code, sessionId, ipAddress }: { code: string; sessionId?: string; ipAddress: string },
): Promise<string[]> {
  const { db, secret } = context
  const totp = await findTotp(db, user.id)
  if (totp?.verified) throw new ApiError('already-enrolled')
  const limit = { key: `enrollment:${user.id}`, limit: MAX_ENROLLMENT_FAILURES, userId: user.id }
  const pending = await runWithRateLimit(context, [limit], async () =>
    totp && matchesTotpCode(secret, totp.encryptedSecret, code) ? totp : undefined,
  )
  if (!pending) throw new ApiError('wrong-code')

  const recoveryCodes = generateRecoveryCodes()
  const encryptedRecoveryCodes = encryptRecoveryCodes(secret, recoveryCodes)
  await db.transaction().execute(async (transaction) => {
    if (!(await markTotpVerified(transaction, user.id, pending.encryptedSecret, encryptedRecoveryCodes)))
      throw new ApiError((await findTotp(transaction, user.id))?.verified ? 'already-enrolled' : 'wrong-code')
    await claimTotpCode({ db: transaction, secret }, user.id, code)
    // Pending sign-ins continue, because each of them now needs a code for this key.
    await revokeUserSessions(transaction, user.id, {
      except: sessionId,
      keepChallenges: true,
      keepAccessTokens: true,
    })
    if (sessionId) await markSecondFactor(transaction, sessionId)
    await recordAuditEvent(transaction, { event: 'second-factor-added', subject: user.email, ipAddress })
  })
  return recoveryCodes
}

/**
 * Verifies and consumes a normalized TOTP code or recovery code of an enrolled user.
 * @throws ApiError `wrong-code` or `throttled`.
 */
export async function verifyCode(context: ServerContext, userId: string, code: string): Promise<void> {
  let reason: string | undefined
  const limit = { key: `code:${userId}`, limit: MAX_CODE_FAILURES, userId }
  const isValid = await runWithRateLimit(context, [limit], async () => {
    if (!isTotpCode(code)) return (await consumeRecoveryCode(context, userId, code)) || undefined
    const totp = await findTotp(context.db, userId)
    if (!totp?.verified || !matchesTotpCode(context.secret, totp.encryptedSecret, code)) return
    if (await claimTotpCode(context, userId, code)) return true
    reason = 'code-already-used'
  })
  if (!isValid) throw new ApiError('wrong-code', { reason })
}

/**
 * Replaces the user's recovery codes, and returns the new ones.
 * @throws ApiError `bad-request` if the user is not enrolled.
 */
export async function renewRecoveryCodes({ db, secret }: ServerContext, user: User, ipAddress: string) {
  const recoveryCodes = generateRecoveryCodes()
  const encryptedRecoveryCodes = encryptRecoveryCodes(secret, recoveryCodes)
  await db.transaction().execute(async (transaction) => {
    if (
      !(await updateRecoveryCodes(transaction, user.id, {
        encryptedRecoveryCodes,
        recoveryCodesUnsaved: true,
      }))
    )
      throw new ApiError('bad-request')
    await recordAuditEvent(transaction, { event: 'recovery-codes-renewed', subject: user.email, ipAddress })
  })
  return recoveryCodes
}

/**
 * Removes the user's TOTP credential and recovery codes.
 * @throws ApiError `forbidden` if the MFA policy applies to the user.
 */
export async function removeTotp(
  { db, config }: ServerContext,
  user: User,
  ipAddress: string,
): Promise<void> {
  if (isSecondFactorRequired(config, user)) throw new ApiError('forbidden')
  await db.transaction().execute(async (transaction) => {
    await deleteTotp(transaction, user.id)
    await unmarkSecondFactor(transaction, user.id)
    await recordAuditEvent(transaction, { event: 'second-factor-removed', subject: user.email, ipAddress })
  })
}

/** Returns the `secondFactor` section of the account overview. */
export async function getTotpStatus({ db, config, secret }: ServerContext, user: User) {
  const totp = await findTotp(db, user.id)
  return {
    enabled: Boolean(totp?.verified),
    required: isSecondFactorRequired(config, user),
    recoveryCodesLeft: totp?.verified ? decryptRecoveryCodes(secret, totp.encryptedRecoveryCodes).length : 0,
    recoveryCodesUnsaved: Boolean(totp?.recoveryCodesUnsaved),
  }
}

const decryptTotpSecret = (secret: string, encryptedSecret: string) =>
  Secret.fromHex(decryptBytes(secret, encryptedSecret).toString('hex'))

const matchesTotpCode = (secret: string, encryptedSecret: string, code: string) =>
  TOTP.validate({ token: code, secret: decryptTotpSecret(secret, encryptedSecret), window: 1 }) !== null

/** Returns true for the first use of `code` by this user. */
function claimTotpCode({ db, secret }: Pick<ServerContext, 'db' | 'secret'>, userId: string, code: string) {
  const key = createHmac('sha256', secret).update(`used code ${userId} ${code}`).digest('base64url')
  return claimOnce(db, 'used-code', key, USED_CODE_LIFETIME_MS)
}

/** Removes `code` from the user's recovery codes. Returns whether it was among them. */
async function consumeRecoveryCode(context: ServerContext, userId: string, code: string): Promise<boolean> {
  const { db, secret } = context
  const totp = await findTotp(db, userId)
  if (!totp?.verified || code.length !== RECOVERY_CODE_LENGTH) return false
  const submitted = Buffer.from(formatRecoveryCode(code))
  const codes = decryptRecoveryCodes(secret, totp.encryptedRecoveryCodes)
  const remainingCodes = codes.filter((stored) => !timingSafeEqual(Buffer.from(stored), submitted))
  if (remainingCodes.length === codes.length) return false

  // A user who enters a recovery code has evidently saved them.
  const changes = {
    encryptedRecoveryCodes: encryptRecoveryCodes(secret, remainingCodes),
    recoveryCodesUnsaved: false,
  }
  // The swap fails if a concurrent request has changed the list, possibly by consuming another code.
  return (
    (await updateRecoveryCodes(db, userId, changes, totp.encryptedRecoveryCodes)) ||
    consumeRecoveryCode(context, userId, code)
  )
}

/** Returns the form in which a recovery code is shown and stored: `abcde-fghjk`. */
const formatRecoveryCode = (code: string) => `${code.slice(0, 5)}-${code.slice(5)}`

function generateRecoveryCodes(): string[] {
  const pickCharacter = () => RECOVERY_CODE_ALPHABET[randomInt(RECOVERY_CODE_ALPHABET.length)]
  return Array.from({ length: RECOVERY_CODE_COUNT }, () =>
    formatRecoveryCode(Array.from({ length: RECOVERY_CODE_LENGTH }, pickCharacter).join('')),
  )
}

const encryptRecoveryCodes = (secret: string, codes: string[]) =>
  encryptBytes(secret, Buffer.from(JSON.stringify(codes)))

const decryptRecoveryCodes = (secret: string, ciphertext: string): string[] =>
  JSON.parse(decryptBytes(secret, ciphertext).toString())
