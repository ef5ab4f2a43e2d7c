import type { FailureCode } from '../../shared/sign-in.ts'
import type { Config } from '../config/schema.ts'
import { getProviderSource } from '../config/sso.ts'
import { ApiError } from '../http/api-error.ts'
import { isPossiblyInAnyGroup } from './groups.ts'
import type { DirectoryState, User } from './user.ts'

/** `source-removed` means that the user's directory or provider is no longer in the config. */
export type AccountState = 'active' | 'disabled' | 'source-removed' | `directory-${DirectoryState}`

const FAILURE_CODE_BY_STATE: Partial<Record<AccountState, FailureCode>> = {
  'directory-disabled': 'account-disabled',
  'directory-expired': 'account-expired',
  'directory-locked': 'account-locked',
}

/**
 * Decides whether `user` may have access; only `active` does. Every sign-in method, password links and the session
 * lookup, and therefore the gate, use this function. The directory's recheck feeds it through `directoryState`.
 */
export function getAccountState(config: Pick<Config, 'directory' | 'sso'>, user: User): AccountState {
  if (user.disabled) return 'disabled'
  if (user.source === 'local') return 'active'
  if (user.source !== 'directory')
    return config.sso.some((provider) => getProviderSource(provider) === user.source)
      ? 'active'
      : 'source-removed'
  if (!config.directory) return 'source-removed'
  return user.directoryState ? `directory-${user.directoryState}` : 'active'
}

/**
 * Call this only after `user` has authenticated, because the error reveals the account state.
 * @throws ApiError 403, with the state as its `reason`, unless the account is active.
 */
export function assertAccountActive(config: Pick<Config, 'directory' | 'sso'>, user: User): void {
  const state = getAccountState(config, user)
  if (state !== 'active') throw new ApiError(FAILURE_CODE_BY_STATE[state] ?? 'not-allowed', { reason: state })
}

/** Whether `user` can have TOTP and passkeys. An SSO user cannot: they would outlive the account at the provider. */
export const hasLocalFactors = ({ source }: User) => source === 'local' || source === 'directory'

/** Whether `secondFactor.required` applies to `user`. */
export function isSecondFactorRequired(config: Pick<Config, 'secondFactor'>, user: User): boolean {
  const { required } = config.secondFactor
  return hasLocalFactors(user) && (required === 'everyone' || isPossiblyInAnyGroup(user.groups, required))
}
