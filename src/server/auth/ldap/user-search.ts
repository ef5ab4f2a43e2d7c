import { FilterParser, type Entry, type Filter } from 'ldapts'
import type { DirectoryConfig } from '../../config/ldap.ts'
import { normalizeName } from '../../users/identity.ts'
import { getLdapAccountState, STATE_ATTRIBUTES, type LdapAccountState } from './account-state.ts'
import type { LdapConnection } from './connection.ts'
import { getDomainInfo } from './domain.ts'
import { getText, getValues, matchAll, matchAny, matchValue } from './entry.ts'

/** Bounds the entries read for a value that many share, such as `mail: n/a`. */
const MAX_MATCHES = 50

const SCHEMAS = {
  'active-directory': {
    attributes: { id: 'objectGUID', username: 'sAMAccountName', email: 'mail', name: 'displayName' },
    principalNameAttributes: ['userPrincipalName'],
    userFilter: '(&(objectCategory=person)(objectClass=user))',
  },
  ldap: {
    attributes: { id: 'entryUUID', username: 'uid', email: 'mail', name: 'cn' },
    principalNameAttributes: [],
    userFilter: '(objectClass=person)',
  },
}

/** A user's entry in the directory. */
export interface LdapUser {
  dn: string
  /** The hex of the `id` attribute, which survives a rename and is never reused. */
  subject: string
  username: string
  name: string
  /** Normalized, but possibly invalid or shared with other entries. */
  email?: string
  /** Active Directory's `userPrincipalName`, normalized. It is unique in the forest. */
  principalName?: string
  state: LdapAccountState
}

function getSchema({ kind, attributes }: DirectoryConfig) {
  return { ...SCHEMAS[kind], attributes: { ...SCHEMAS[kind].attributes, ...attributes } }
}

/** Returns up to `sizeLimit` entries under `directory.base` that are users, pass `directory.filter` and match `filters`. */
export async function searchUserEntries(
  connection: LdapConnection,
  filters: Filter[],
  sizeLimit = MAX_MATCHES,
): Promise<Entry[]> {
  const { config } = connection
  const { attributes, principalNameAttributes, userFilter } = getSchema(config)
  const conditions = [userFilter, config.filter ?? []]
    .flat()
    .map((filter) => FilterParser.parseString(filter))
  const { searchEntries } = await connection.search(config.base, {
    filter: matchAll([...conditions, ...filters]),
    attributes: [...Object.values(attributes), ...principalNameAttributes, ...STATE_ATTRIBUTES[config.kind]],
    explicitBufferAttributes: [attributes.id],
    sizeLimit,
  })
  return searchEntries
}

/** @throws If `entry` lacks a readable id, username or account state. */
export async function toLdapUser(connection: LdapConnection, entry: Entry): Promise<LdapUser> {
  const { config } = connection
  const { attributes } = getSchema(config)
  const [id] = getValues(entry, attributes.id)
  const username = getText(entry, attributes.username)
  if (!id || !username)
    throw new Error(
      `directory.bindDn cannot read ${id ? attributes.username : attributes.id} of "${entry.dn}".`,
    )
  const getName = (attribute: string) => normalizeName(getText(entry, attribute) ?? '') || undefined
  return {
    dn: entry.dn,
    subject: Buffer.from(id).toString('hex'),
    username,
    name: getText(entry, attributes.name) ?? username,
    email: getName(attributes.email),
    principalName: getName('userPrincipalName'),
    state: getLdapAccountState(config, await getDomainInfo(connection), entry),
  }
}

/**
 * Finds the one user that the normalized `name` identifies. A username takes precedence over a principal name, and
 * that over an email, so a user cannot block another by copying their name into `mail`. Among equal matches,
 * denied accounts are ignored. Returns undefined if no entry, or several, remain.
 */
export async function findLdapUserByName(
  connection: LdapConnection,
  name: string,
): Promise<LdapUser | undefined> {
  const { config } = connection
  const { attributes, principalNameAttributes } = getSchema(config)
  const nameAttributes = [attributes.username, ...principalNameAttributes, attributes.email]
  const domainInfo = await getDomainInfo(connection)
  let entries = await searchUserEntries(connection, [
    matchAny(nameAttributes.map((attribute) => matchValue(attribute, name))),
  ])
  if (entries.length > 1) {
    const bestMatches = nameAttributes
      .map((attribute) =>
        entries.filter((entry) =>
          getValues(entry, attribute).some((value) => normalizeName(`${value}`) === name),
        ),
      )
      .find((matches) => matches.length)
    entries = bestMatches ?? entries
  }
  if (entries.length > 1)
    entries = entries.filter((entry) => !getLdapAccountState(config, domainInfo, entry).denial)
  const [entry, otherEntry] = entries
  return entry && !otherEntry ? toLdapUser(connection, entry) : undefined
}

/** Finds the user whose `id` attribute has the hex value `subject`. */
export async function findLdapUserBySubject(
  connection: LdapConnection,
  subject: string,
): Promise<LdapUser | undefined> {
  const { id } = getSchema(connection.config).attributes
  const [entry, otherEntry] = await searchUserEntries(
    connection,
    [matchValue(id, Buffer.from(subject, 'hex'))],
    2,
  )
  return entry && !otherEntry ? toLdapUser(connection, entry) : undefined
}

/**
 * Lists the emails that `user` may take, in order of preference: `mail`, then the principal name. A `mail` that
 * also identifies another entry is omitted, unless it is already the user's `currentEmail`.
 */
export async function listEmailCandidates(
  connection: LdapConnection,
  user: LdapUser,
  currentEmail?: string,
): Promise<string[]> {
  const { email, principalName } = user
  const isOwnEmail =
    email?.includes('@') &&
    (email === currentEmail ||
      email === principalName ||
      (await findLdapUserByName(connection, email))?.subject === user.subject)
  return [isOwnEmail ? email : undefined, principalName].filter((candidate) => candidate !== undefined)
}
