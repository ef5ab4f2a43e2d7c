// The LDAP operations that carry a user's password.
import { randomUUID } from 'node:crypto'
import {
  Attribute,
  BerWriter,
  Change,
  PasswordPolicyControl,
  PasswordPolicyError,
  ResultCodeError,
} from 'ldapts'
import { ApiError } from '../../http/api-error.ts'
import { log } from '../../runtime/log.ts'
import type { LdapConnection } from './connection.ts'

/** RFC 3062. */
const PASSWORD_MODIFY_OID = '1.3.6.1.4.1.4203.1.11.1'
const OLD_PASSWORD_TAG = 0x81
const NEW_PASSWORD_TAG = 0x82

const RESULT_CODES = {
  constraintViolation: 19,
  noSuchObject: 32,
  inappropriateAuthentication: 48,
  invalidCredentials: 49,
  insufficientAccessRights: 50,
  unwillingToPerform: 53,
}

/** Servers refuse a bind as a missing, locked or passwordless entry with any of these. */
const BIND_FAILURE_CODES = [
  RESULT_CODES.invalidCredentials,
  RESULT_CODES.constraintViolation,
  RESULT_CODES.noSuchObject,
  RESULT_CODES.inappropriateAuthentication,
  RESULT_CODES.unwillingToPerform,
]
const CHANGE_FAILURE_CODES = [
  RESULT_CODES.constraintViolation,
  RESULT_CODES.insufficientAccessRights,
  RESULT_CODES.unwillingToPerform,
]

export interface BindResult {
  /** The directory confirmed the password, even if it refused the bind. */
  isPasswordCorrect: boolean
  /** The connection is now bound as the user. */
  isBound?: boolean
  /** Why the account cannot sign in. `password-expired` means that the user can no longer change the password. */
  failureCode?: 'account-disabled' | 'account-expired' | 'account-locked' | 'not-allowed' | 'password-expired'
  /** Why the password has to be changed before signing in. */
  changeReason?: 'expired' | 'must-change'
}

/** Active Directory's sub-codes of invalidCredentials. It reports 775 whether or not the password is correct. */
const BIND_RESULTS_BY_SUB_CODE: Partial<Record<string, BindResult>> = {
  // Outside the account's logon hours, or its permitted workstations.
  530: { isPasswordCorrect: true, failureCode: 'not-allowed' },
  531: { isPasswordCorrect: true, failureCode: 'not-allowed' },
  532: { isPasswordCorrect: true, changeReason: 'expired' },
  533: { isPasswordCorrect: true, failureCode: 'account-disabled' },
  701: { isPasswordCorrect: true, failureCode: 'account-expired' },
  773: { isPasswordCorrect: true, changeReason: 'must-change' },
  775: { isPasswordCorrect: false, failureCode: 'account-locked' },
}

/**
 * Binds as `dn`. Afterwards the connection is bound as that user, or anonymous.
 *
 * @param password Must not be empty: that is an anonymous bind, which succeeds.
 */
export async function bindAsUser(
  connection: LdapConnection,
  dn: string,
  password: string,
): Promise<BindResult> {
  if (!password) throw new Error(`Refusing an anonymous bind as "${dn}".`)
  const control = new PasswordPolicyControl()
  try {
    await connection.bind(dn, password, control)
  } catch (error) {
    if (!(error instanceof ResultCodeError && BIND_FAILURE_CODES.includes(error.code))) throw error
    // ppolicy checks the expiry only after the password, and changes a password only on a bound connection.
    if (control.value?.error === PasswordPolicyError.PasswordExpired)
      return { isPasswordCorrect: true, failureCode: 'password-expired' }
    if (control.value?.error === PasswordPolicyError.AccountLocked)
      return { isPasswordCorrect: false, failureCode: 'account-locked' }
    const subCode = /\bdata (\w+),/.exec(error.message)?.[1] ?? ''
    return BIND_RESULTS_BY_SUB_CODE[subCode] ?? { isPasswordCorrect: false }
  }
  const result = { isPasswordCorrect: true, isBound: true }
  if (control.value?.error === PasswordPolicyError.ChangeAfterReset)
    return { ...result, changeReason: 'must-change' }
  if (control.value?.graceAuthNsRemaining !== undefined) return { ...result, changeReason: 'expired' }
  return result
}

/** Performs the exchange of a wrong password without touching any account, so that timing reveals nothing. */
export async function bindAsDummyUser(connection: LdapConnection): Promise<void> {
  await bindAsUser(connection, `cn=${randomUUID()},${connection.config.base}`, randomUUID())
}

/**
 * Changes the password of `dn`, directly after `bindAsUser` returned `bindResult`. The request carries the current
 * password, so it is a change by the user, under the directory's policy, and never an administrative reset.
 *
 * @throws {ApiError} `password-rejected` if the directory's policy refuses the change.
 */
export async function changeEntryPassword(
  connection: LdapConnection,
  dn: string,
  bindResult: BindResult,
  passwords: { currentPassword: string; newPassword: string },
): Promise<void> {
  const { currentPassword, newPassword } = passwords
  // Given no new password, the extended operation would generate one.
  if (!newPassword || newPassword === currentPassword) throw new ApiError('password-rejected')
  try {
    if (connection.config.kind === 'active-directory') {
      // An expired password cannot bind. Any connection may change a password whose current value it supplies.
      if (!bindResult.isBound) await connection.bindServiceAccount()
      await connection.modify(dn, [
        createUnicodePwdChange('delete', currentPassword),
        createUnicodePwdChange('add', newPassword),
      ])
    } else {
      const request = new BerWriter()
      request.startSequence()
      request.writeString(currentPassword, OLD_PASSWORD_TAG)
      request.writeString(newPassword, NEW_PASSWORD_TAG)
      request.endSequence()
      await connection.exop(PASSWORD_MODIFY_OID, request.buffer)
    }
  } catch (error) {
    if (!(error instanceof ResultCodeError && CHANGE_FAILURE_CODES.includes(error.code))) throw error
    log.warn('directory-change-rejected', { dn, reason: error.message })
    throw new ApiError('password-rejected')
  }
}

const createUnicodePwdChange = (operation: 'add' | 'delete', password: string) =>
  new Change({
    operation,
    modification: new Attribute({ type: 'unicodePwd', values: [Buffer.from(`"${password}"`, 'utf16le')] }),
  })
