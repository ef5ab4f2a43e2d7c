import { getProviderSource, type ProviderConfig } from '../../config/sso.ts'
import { isInAnyGroup } from '../../users/groups.ts'
import { normalizeName } from '../../users/identity.ts'
import type { ExternalUser } from '../external-user.ts'

const MAX_NAME_LENGTH = 100

/** The claims of an ID token or userinfo response. */
export type Claims = Record<string, unknown>

/**
 * Returns the claim at `path`, where a dot selects a nested claim, as in `realm_access.roles`. Claim names can contain
 * dots themselves (`https://example.com/roles`), so an exact match takes precedence at each level.
 */
export function getClaim(claims: unknown, path: string): unknown {
  if (typeof claims !== 'object' || claims === null) return
  if (Object.hasOwn(claims, path)) return (claims as Claims)[path]
  return Object.entries(claims)
    .filter(([name]) => path.startsWith(`${name}.`))
    .map(([name, nestedClaims]) => getClaim(nestedClaims, path.slice(name.length + 1)))
    .find((value) => value !== undefined)
}

/** Returns the scalar values of the claim at `path` as strings. A claim can hold one value or an array. */
const getClaimValues = (claims: Claims, path: string): string[] =>
  [getClaim(claims, path)]
    .flat()
    .filter((value) => value !== undefined && typeof value !== 'object')
    .map(String)

const getEmail = (claims: Claims, path: string) => normalizeName(getClaimValues(claims, path)[0] ?? '')

/** Whether `emailClaim` vouches for an email that has no `email_verified`. `trustEmail: false` overrides it. */
const isEmailClaimTrusted = ({ emailClaim, trustEmail }: ProviderConfig) =>
  emailClaim !== undefined && trustEmail === undefined

/** Returns the claims that `evaluateClaims` reads but `claims` lacks. Without a `required` one, its result is wrong. */
export function findMissingClaims(provider: ProviderConfig, claims: Claims) {
  const { emailClaim = 'email', groupsClaim, trustEmail, allow } = provider
  const conditions = allow === 'everyone' ? {} : allow
  const required = [
    emailClaim,
    ...(groupsClaim ? [groupsClaim] : []),
    ...Object.keys(conditions.claims ?? {}),
  ]
  const optional = ['name']
  if (!trustEmail) {
    if (!isEmailClaimTrusted(provider) || conditions.domains) required.push('email_verified')
    else if (emailClaim === 'email') optional.push('email_verified')
  }
  const isMissing = (path: string) => getClaim(claims, path) === undefined
  return { required: required.filter(isMissing), optional: optional.filter(isMissing) }
}

/** Fills the gaps in `idTokenClaims` from `userinfo`, whose `email_verified` applies to its own `email` only. */
export function mergeClaims(idTokenClaims: Claims, userinfo: Claims): Claims {
  const { email_verified: emailVerified, ...otherClaims } = userinfo
  const claims = { ...otherClaims, ...idTokenClaims }
  const isSameEmail = getEmail(claims, 'email') === getEmail(userinfo, 'email')
  return isSameEmail ? { email_verified: emailVerified, ...claims } : claims
}

/**
 * Whether the provider omitted `groupsClaim` because of its size. Entra ID does so above 200 groups, and sends a
 * distributed claim (`_claim_names`) or `hasgroups` instead.
 */
export const hasGroupsOverage = ({ groupsClaim }: ProviderConfig, claims: Claims) =>
  groupsClaim !== undefined &&
  getClaim(claims, groupsClaim) === undefined &&
  (getClaim(claims._claim_names, groupsClaim) !== undefined ||
    (groupsClaim === 'groups' && getClaimValues(claims, 'hasgroups').includes('true')))

/** Returns the stable id of the user whose `sub` claim is `sub`. A `sub` is unique only within its issuer. */
export const getExternalId = (provider: ProviderConfig, sub: string) => ({
  source: getProviderSource(provider),
  subject: `${provider.issuer} ${sub}`,
})

/** Returns why `user` may not sign in, or undefined if they may. */
function getDenialReason(provider: ProviderConfig, claims: Claims, user: ExternalUser): string | undefined {
  const { emailClaim = 'email', trustEmail, allow } = provider
  const { email, groups = [] } = user
  if (!email) return `no ${emailClaim} claim`

  // Apps identify users by email, so an email that a user merely entered at the provider is not accepted.
  const [emailVerified] = getClaimValues(claims, 'email_verified')
  // email_verified describes the `email` claim only. Another claim may hold a value that the user chose.
  const isVerified = trustEmail || (emailVerified === 'true' && email === getEmail(claims, 'email'))
  const unverifiedReason = `${emailClaim} claim not verified: email_verified is ${emailVerified ?? 'absent'}; set trustEmail if users cannot edit it at the provider`
  if (!isVerified && (emailVerified === 'false' || !isEmailClaimTrusted(provider))) return unverifiedReason

  if (allow === 'everyone') return
  if (allow.domains) {
    if (!isVerified) return unverifiedReason
    const suffixes = allow.domains.map((domain) => `@${normalizeName(domain).replace(/^@/, '')}`)
    if (!suffixes.some((suffix) => email.endsWith(suffix))) return 'email not in allow.domains'
  }
  if (allow.groups && !isInAnyGroup(groups, allow.groups)) return 'not in allow.groups'
  for (const [path, expectedValue] of Object.entries(allow.claims ?? {}))
    if (!getClaimValues(claims, path).includes(expectedValue))
      return `${path} claim does not match allow.claims`
}

/** Replaces control characters, and truncates by code point so that no surrogate pair is split. */
const sanitizeDisplayName = (name: string) =>
  [...name.replace(/\p{Cc}/gu, ' ').trim()].slice(0, MAX_NAME_LENGTH).join('')

/**
 * Maps verified `claims` to a user, and applies the provider's email and `allow` rules.
 *
 * @returns The user, and a `denialReason` for the logs if they may not sign in.
 */
export function evaluateClaims(
  provider: ProviderConfig,
  claims: Claims,
): { user: ExternalUser; denialReason?: string } {
  const { emailClaim = 'email', groupsClaim } = provider
  const email = getEmail(claims, emailClaim)
  const user = {
    ...getExternalId(provider, String(claims.sub)),
    name: sanitizeDisplayName(getClaimValues(claims, 'name')[0] ?? '') || sanitizeDisplayName(email),
    email,
    groups: groupsClaim ? [...new Set(getClaimValues(claims, groupsClaim))].sort() : undefined,
  }
  return { user, denialReason: getDenialReason(provider, claims, user) }
}
