import type { Config } from '../config/schema.ts'

/** One `attribute=value` component of a distinguished name (RFC 4514), with its trailing separator. */
const RDN = /\s*([a-z][\w-]*|[\d.]+)\s*=((?:\\.|[^\\,])*)(?:,|$)/giy
/** Escaped UTF-8 bytes, an escaped character, or the unescaped spaces around a value. */
const ESCAPE_OR_PADDING = /((?:\\[\da-f]{2})+)|\\(.)|^ +| +$/gi

/** A relative distinguished name, unescaped and in lower case. */
export interface Rdn {
  attribute: string
  value: string
}

/** Returns the form in which group names are compared. Directories ignore case, so Foyer does too. */
export const normalizeGroupName = (name: string) => name.toLowerCase()

/** Splits `dn` into its components, most specific first. Returns an empty array if it is not a DN. */
export function parseDn(dn: string): Rdn[] {
  const matches = [...dn.matchAll(RDN)]
  if (matches.map(([text]) => text).join('') !== dn) return []
  return matches.map(([, attribute = '', value = '']) => ({
    attribute: attribute.toLowerCase(),
    value: normalizeGroupName(
      value.replace(ESCAPE_OR_PADDING, (_, hex: string | undefined, character: string = '') =>
        hex ? Buffer.from(hex.replaceAll('\\', ''), 'hex').toString() : character,
      ),
    ),
  }))
}

/** Tells a group's DN, such as `CN=Finance,DC=corp`, from its short name. */
export const isDistinguishedName = (text: string) => text.includes('=') && parseDn(text).length > 1

/**
 * Returns a predicate that decides a grant: whether a user's groups contain one of `expectedGroups`, ignoring case.
 * DNs need no parsing here, because a directory user's groups hold them as the config spells them.
 */
export function createGroupMatcher(
  expectedGroups: readonly string[],
): (groups: readonly string[]) => boolean {
  const expectedNames = new Set(expectedGroups.map(normalizeGroupName))
  return (groups) => groups.some((group) => expectedNames.has(normalizeGroupName(group)))
}

/** Applies `createGroupMatcher(expectedGroups)` to `groups` once. */
export const isInAnyGroup = (groups: readonly string[], expectedGroups: readonly string[]) =>
  createGroupMatcher(expectedGroups)(groups)

/**
 * Decides a restriction, such as required MFA. Unlike `isInAnyGroup` it also matches a group that is stored by DN
 * because its name is ambiguous, so that creating a second group of that name cannot lift the restriction.
 */
export function isPossiblyInAnyGroup(groups: readonly string[], expectedGroups: readonly string[]): boolean {
  if (!expectedGroups.length) return false
  const shortNames = groups.map((group) => (group.includes('=') && parseDn(group)[0]?.value) || group)
  return isInAnyGroup(groups, expectedGroups) || isInAnyGroup(shortNames, expectedGroups)
}

/** Returns the groups that make a user of `source` an admin, or undefined if admin rights are assigned manually. */
export function findAdminGroups({ admins }: Pick<Config, 'admins'>, source: string): string[] | undefined {
  const rules = admins.filter((rule) => rule.source === source)
  return rules.length ? rules.flatMap(({ groups }) => groups) : undefined
}

/** Lists the groups that `config` names in `admins`, `apps`, `secondFactor`, `directory` and `sso`. */
export function listConfiguredGroups({
  admins,
  apps,
  secondFactor: { required },
  directory,
  sso,
}: Pick<Config, 'admins' | 'apps' | 'secondFactor' | 'directory' | 'sso'>): string[] {
  return [
    ...new Set([
      ...admins.flatMap(({ groups }) => groups),
      ...apps.flatMap((app) => app.groups ?? []),
      ...(required === 'everyone' ? [] : required),
      ...(directory?.allowedGroups ?? []),
      ...sso.flatMap(({ allow }) => (allow === 'everyone' ? [] : (allow.groups ?? []))),
    ]),
  ]
}
