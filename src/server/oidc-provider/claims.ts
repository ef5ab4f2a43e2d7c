import type { Config } from '../config/schema.ts'
import { getProviderSource } from '../config/sso.ts'
import type { Session } from '../sessions/sessions.ts'
import type { User } from '../users/user.ts'

/** The claims that each scope releases, in the ID token and at the userinfo endpoint. */
export const CLAIMS_BY_SCOPE = {
  openid: ['sub', 'amr', 'auth_time'],
  profile: ['name', 'preferred_username'],
  email: ['email', 'email_verified'],
  groups: ['groups'],
}

export const OFFLINE_SCOPE = 'offline_access'
export const SCOPES = [...Object.keys(CLAIMS_BY_SCOPE), OFFLINE_SCOPE]

/** Values of the IANA registry of RFC 8176. An SSO provider's methods are unknown, so they are not listed. */
const AMR_BY_METHOD: Partial<Record<string, string[]>> = {
  password: ['pwd'],
  directory: ['pwd'],
  'password-change': ['pwd'],
  totp: ['pwd', 'otp'],
  'recovery-code': ['pwd', 'otp'],
  passkey: ['pop'],
}

/** Returns the claims about `user`, before they are filtered by scope. */
export const getUserClaims = (config: Pick<Config, 'sso'>, user: User) => ({
  sub: user.id,
  name: user.name,
  preferred_username: user.username ?? user.email,
  email: user.email,
  email_verified: isEmailVerified(config, user),
  groups: user.groups,
})

/**
 * Whether an admin, the directory or an SSO provider vouches for the email. It is false for a placeholder, and for a
 * provider whose `emailClaim` admits users without `email_verified`.
 */
function isEmailVerified({ sso }: Pick<Config, 'sso'>, { email, source }: User): boolean {
  if (email.endsWith('.invalid')) return false
  const provider = sso.find((candidate) => getProviderSource(candidate) === source)
  return provider?.emailClaim === undefined || provider.trustEmail !== undefined
}

/** Returns the `amr` and `auth_time` claims of `session`. Each is undefined if it is unknown. */
export function getAuthenticationClaims({
  method,
  secondFactor,
  authenticatedAt,
}: Pick<Session, 'method' | 'secondFactor' | 'authenticatedAt'>) {
  const amr = [...(AMR_BY_METHOD[method] ?? []), ...(secondFactor ? ['mfa'] : [])]
  return {
    amr: amr.length ? amr : undefined,
    authTime: authenticatedAt && Math.floor(authenticatedAt.getTime() / 1000),
  }
}
