import { ExtensibleFilter, FilterParser, type Entry, type Filter } from 'ldapts'
import { isDistinguishedName, normalizeGroupName, parseDn } from '../../users/groups.ts'
import type { LdapConnection } from './connection.ts'
import { getDomainInfo } from './domain.ts'
import { getValues, isInSubtree, matchAll, matchAny, matchValue, normalizeDn } from './entry.ts'
import type { LdapUser } from './user-search.ts'

const MAX_TERMS_PER_FILTER = 200
const PAGE_SIZE = 500

/** Active Directory's matching rules for "has these bits" and "is a member at any depth". */
const BITWISE_AND_RULE = '1.2.840.113556.1.4.803'
const IN_CHAIN_RULE = '1.2.840.113556.1.4.1941'

const DOMAIN_USERS_RID = 513
/** S-1-5-32-545, `BUILTIN\Users`. It contains every user, and must not be mistaken for a group named "users". */
const BUILTIN_USERS_SID = Buffer.from('01020000000000052000000021020000', 'hex')

const GROUP_FILTERS = {
  // The high bit marks a security group. Users can often join or create distribution groups.
  'active-directory': `(&(objectClass=group)(groupType:${BITWISE_AND_RULE}:=2147483648))`,
  ldap: '(|(objectClass=groupOfNames)(objectClass=groupOfUniqueNames)(objectClass=posixGroup)(member=*)(uniqueMember=*)(memberUid=*))',
}

export interface LdapGroup {
  dn: string
  /** Its `cn`. */
  name: string
}

/**
 * Lists the groups of `user`, sorted, as `User.groups` stores them. A group is listed by its short name if no other
 * group has that name, and by its DN otherwise. Each of `configuredGroups` that is the DN of one of them is added.
 */
export async function listUserGroups(
  connection: LdapConnection,
  user: LdapUser,
  configuredGroups: string[],
): Promise<string[]> {
  const groups = await searchGroups(connection, await createMembershipFilters(connection, user))
  const groupsByName = await findGroupsByName(
    connection,
    groups.map(({ name }) => name),
  )
  // A `cn` that looks like a DN could impersonate the group that has that DN.
  const isUnambiguous = (name: string) =>
    groupsByName.get(normalizeGroupName(name))?.length === 1 && !isDistinguishedName(name)
  const groupDns = new Set(groups.map(({ dn }) => normalizeDn(dn)))
  return [
    ...new Set([
      ...groups.map(({ dn, name }) => (isUnambiguous(name) ? name : dn)),
      ...configuredGroups.filter((group) => isDistinguishedName(group) && groupDns.has(normalizeDn(group))),
    ]),
  ].sort()
}

/** Finds the groups that have one of the short `names`, keyed by `normalizeGroupName`. */
export async function findGroupsByName(
  connection: LdapConnection,
  names: string[],
): Promise<Map<string, LdapGroup[]>> {
  // Outside ASCII, the directory may fold case differently: JavaScript lowercases the Kelvin sign to "k".
  const spellings = names.flatMap((name) =>
    /\P{ASCII}/u.test(name) ? [name, normalizeGroupName(name)] : name,
  )
  const groups = await searchGroups(
    connection,
    [...new Set(spellings)].map((name) => matchValue('cn', name)),
  )
  return Map.groupBy(groups, ({ name }) => normalizeGroupName(name))
}

/** Finds the group at `dn`, if it is one that can grant access. */
export async function findGroupByDn(connection: LdapConnection, dn: string): Promise<LdapGroup | undefined> {
  const filters = parseDn(dn)
    .slice(0, 1)
    .map(({ attribute, value }) => matchValue(attribute, value))
  return (await searchGroups(connection, filters)).find((group) => normalizeDn(group.dn) === normalizeDn(dn))
}

async function createMembershipFilters(
  connection: LdapConnection,
  { dn, username }: LdapUser,
): Promise<Filter[]> {
  if (connection.config.kind === 'ldap')
    return [matchValue('member', dn), matchValue('uniqueMember', dn), matchValue('memberUid', username)]

  // One read gives the SIDs of the nested and primary groups. IN_CHAIN takes seconds on a large domain and omits
  // the primary group, so it is used only where `bindDn` may not read tokenGroups.
  const { searchEntries } = await connection.search(dn, {
    scope: 'base',
    attributes: ['tokenGroups'],
    explicitBufferAttributes: ['tokenGroups'],
  })
  const sids = searchEntries.flatMap((entry) => getValues(entry, 'tokenGroups'))
  return sids.length
    ? sids.map((sid) => matchValue('objectSid', sid))
    : [new ExtensibleFilter({ matchType: 'member', rule: IN_CHAIN_RULE, value: dn })]
}

/** Returns the groups under `groupBase` that match any of `filters`. Domain Users counts wherever it is. */
async function searchGroups(connection: LdapConnection, filters: Filter[]): Promise<LdapGroup[]> {
  const { kind, base, groupBase = base } = connection.config
  const searchBase = kind === 'ldap' ? groupBase : (await getDomainInfo(connection)).namingContext

  function isInScope(entry: Entry) {
    const [sid] = getValues(entry, 'objectSid')
    if (kind === 'ldap') return true
    if (!Buffer.isBuffer(sid)) return isInSubtree(entry.dn, groupBase)
    if (sid.equals(BUILTIN_USERS_SID)) return false
    return sid.readUInt32LE(sid.length - 4) === DOMAIN_USERS_RID || isInSubtree(entry.dn, groupBase)
  }

  const groups = new Map<string, LdapGroup>()
  for (let index = 0; index < filters.length; index += MAX_TERMS_PER_FILTER) {
    const { searchEntries } = await connection.search(searchBase, {
      filter: matchAll([
        matchAny(filters.slice(index, index + MAX_TERMS_PER_FILTER)),
        FilterParser.parseString(GROUP_FILTERS[kind]),
      ]),
      attributes: ['cn', 'objectSid'],
      explicitBufferAttributes: ['objectSid'],
      paged: { pageSize: PAGE_SIZE },
    })
    for (const entry of searchEntries.filter(isInScope))
      for (const name of getValues(entry, 'cn').slice(0, 1))
        groups.set(entry.dn, { dn: entry.dn, name: `${name}` })
  }
  return [...groups.values()]
}
