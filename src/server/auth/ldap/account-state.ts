// Derives an account's state from its entry. Every sign-in path and the recheck use this one result.
import type { Entry } from 'ldapts'
import type { DirectoryConfig } from '../../config/ldap.ts'
import { DAY_MS } from '../../runtime/clock.ts'
import type { DirectoryState } from '../../users/user.ts'
import { getLockoutPolicy, type DomainInfo, type LockoutPolicy } from './domain.ts'
import { getFileTime, getGeneralizedTimes, getNumber, getText } from './entry.ts'

/** Bits of `userAccountControl` and `msDS-User-Account-Control-Computed`. */
const ACCOUNT_DISABLED = 0x2
const LOCKED_OUT = 0x10
const PASSWORD_NEVER_EXPIRES = 0x1_0000
const SMARTCARD_REQUIRED = 0x4_0000

/** The value of `pwdAccountLockedTime` by which an administrator locks an account. */
const ADMINISTRATIVE_LOCK = '000001010000Z'

export interface LdapAccountState {
  /** Set if the account may neither sign in by any method nor keep a session. */
  denial?: DirectoryState
  /** The directory currently refuses binds. Anyone can cause this, so a temporary lockout is not a denial. */
  isLockedOut: boolean
  /** An administrator has reset the password and requires a new one. */
  mustChangePassword: boolean
  /** Epoch milliseconds of the last password change, or 0 if the entry records none. */
  passwordChangeTime: number
  lockoutPolicy: LockoutPolicy
  /** Failed binds, from any application, that the directory currently counts towards a lockout. */
  failureCount: number
  /** The counted failures predate the current password. Active Directory keeps its count after a reset. */
  isResetSinceFailure?: boolean
}

/** The attributes that `getLdapAccountState` reads, by `directory.kind`. */
export const STATE_ATTRIBUTES = {
  'active-directory': [
    'userAccountControl',
    'msDS-User-Account-Control-Computed',
    'msDS-ResultantPSO',
    'accountExpires',
    'pwdLastSet',
    'badPwdCount',
    'badPasswordTime',
  ],
  ldap: [
    'pwdPolicySubentry',
    'pwdAccountLockedTime',
    'pwdStartTime',
    'pwdEndTime',
    'pwdReset',
    'pwdChangedTime',
    'pwdFailureTime',
    'shadowExpire',
    'nsAccountLock',
  ],
}

/** @throws If an Active Directory entry's `userAccountControl` is unreadable, since it might be disabled. */
export const getLdapAccountState = (config: DirectoryConfig, domainInfo: DomainInfo, entry: Entry) =>
  (config.kind === 'active-directory' ? getActiveDirectoryState : getPasswordPolicyState)(
    config,
    domainInfo,
    entry,
  )

function getActiveDirectoryState(
  config: DirectoryConfig,
  domainInfo: DomainInfo,
  entry: Entry,
): LdapAccountState {
  if (!getText(entry, 'userAccountControl'))
    throw new Error(`directory.bindDn cannot read userAccountControl of "${entry.dn}".`)
  const now = Date.now()
  const flags = getNumber(entry, 'userAccountControl')
  const lockoutPolicy = getLockoutPolicy(config, domainInfo, getText(entry, 'msDS-ResultantPSO'), true)
  const isLockedOut = Boolean(getNumber(entry, 'msDS-User-Account-Control-Computed') & LOCKED_OUT)
  // The count is reset only by the next bind, so it can be left over from an earlier window.
  const lastFailureTime = getFileTime(entry, 'badPasswordTime') ?? 0
  const failureCount = lastFailureTime + lockoutPolicy.windowMs > now ? getNumber(entry, 'badPwdCount') : 0

  let denial: DirectoryState | undefined
  if (flags & ACCOUNT_DISABLED) denial = 'disabled'
  else if ((getFileTime(entry, 'accountExpires') ?? Infinity) <= now) denial = 'expired'
  else if (isLockedOut && lockoutPolicy.durationMs === Infinity) denial = 'locked'

  return {
    denial,
    isLockedOut,
    mustChangePassword:
      getText(entry, 'pwdLastSet') === '0' && !(flags & (PASSWORD_NEVER_EXPIRES | SMARTCARD_REQUIRED)),
    passwordChangeTime: getFileTime(entry, 'pwdLastSet') ?? 0,
    lockoutPolicy,
    failureCount,
    isResetSinceFailure: failureCount > 0 && (getFileTime(entry, 'pwdLastSet') ?? Infinity) > lastFailureTime,
  }
}

/** Reads OpenLDAP's ppolicy attributes, `shadowExpire` (RFC 2307) and 389 Directory Server's `nsAccountLock`. */
function getPasswordPolicyState(
  config: DirectoryConfig,
  domainInfo: DomainInfo,
  entry: Entry,
): LdapAccountState {
  const now = Date.now()
  const [lockTime] = getGeneralizedTimes(entry, 'pwdAccountLockedTime')
  const [startTime = 0] = getGeneralizedTimes(entry, 'pwdStartTime')
  const [endTime = Infinity] = getGeneralizedTimes(entry, 'pwdEndTime')
  const [passwordChangeTime = 0] = getGeneralizedTimes(entry, 'pwdChangedTime')
  const failureTimes = getGeneralizedTimes(entry, 'pwdFailureTime')
  const shadowExpiryTime = Math.max(0, getNumber(entry, 'shadowExpire')) * DAY_MS || Infinity
  const hasPolicy = passwordChangeTime > 0 || failureTimes.length > 0
  const lockoutPolicy = getLockoutPolicy(config, domainInfo, getText(entry, 'pwdPolicySubentry'), hasPolicy)
  const lockEndTime =
    getText(entry, 'pwdAccountLockedTime') === ADMINISTRATIVE_LOCK
      ? Infinity
      : lockTime !== undefined && lockTime <= now
        ? lockTime + lockoutPolicy.durationMs
        : 0

  let denial: DirectoryState | undefined
  if (getText(entry, 'nsAccountLock')?.toLowerCase() === 'true' || startTime > now) denial = 'disabled'
  else if (Math.min(endTime, shadowExpiryTime) <= now) denial = 'expired'
  else if (lockEndTime === Infinity) denial = 'locked'

  return {
    denial,
    isLockedOut: lockEndTime > now,
    mustChangePassword: getText(entry, 'pwdReset') === 'TRUE',
    passwordChangeTime,
    lockoutPolicy,
    // The failures that caused a lockout remain in the entry after it ends, until the next successful bind.
    failureCount: failureTimes.filter(
      (time) => time + lockoutPolicy.windowMs > now && time >= (lockTime ?? -Infinity) + 1000,
    ).length,
  }
}
