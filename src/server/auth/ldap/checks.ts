import { NoSuchObjectError } from 'ldapts'
import type { ServerContext } from '../../context.ts'
import type { Check } from '../../runtime/check.ts'
import { describeError } from '../../runtime/errors.ts'
import {
  isDistinguishedName,
  isInAnyGroup,
  listConfiguredGroups,
  normalizeGroupName,
} from '../../users/groups.ts'
import { runWithLdapConnection, runWithLdapServer, type LdapConnection } from './connection.ts'
import { findGroupByDn, findGroupsByName } from './group-search.ts'
import { searchUserEntries, toLdapUser } from './user-search.ts'

/** Returns the diagnostics of `foyer check` for the directory and for the groups that the config names. */
export function createLdapChecks(context: ServerContext): Check[] {
  const { directory } = context.config
  if (!directory) return []
  const createCheck = (name: string, run: () => Promise<void>): Check => ({
    name,
    run: () =>
      run().catch((error) => {
        if (!/certificate/i.test(describeError(error))) throw error
        throw new Error(
          `${describeError(error)}. The certificate must name the host of directory.url, and directory.caFile must hold its CA.`,
          { cause: error },
        )
      }),
  })
  const checks = directory.url.map((url) =>
    createCheck(`Directory ${url}`, () => runWithLdapServer(context, url, checkEntries)),
  )
  const configuredGroups = listConfiguredGroups({ ...context.config, sso: [] })
  if (configuredGroups.length)
    checks.push(
      createCheck('Directory groups', () =>
        runWithLdapConnection(context, (connection) => checkGroups(context, connection, configuredGroups)),
      ),
    )
  return checks
}

async function checkEntries(connection: LdapConnection): Promise<void> {
  const { url } = connection
  const { bindDn, base, groupBase } = connection.config
  for (const [key, dn] of Object.entries({ base, groupBase })) {
    if (!dn) continue
    await connection.search(dn, { scope: 'base', attributes: ['1.1'] }).catch((error) => {
      if (!(error instanceof NoSuchObjectError)) throw error
      throw new Error(`LDAP noSuchObject (32): directory.${key} "${dn}" does not exist on ${url}.`)
    })
  }
  const entries = await searchUserEntries(connection, [])
  if (!entries.length)
    throw new Error(
      `bindDn "${bindDn}" sees no users under "${base}". Check directory.kind, base and filter.`,
    )
  // Some entries, such as contacts, may lack a username. One complete user shows that the attributes are readable.
  const results = await Promise.allSettled(entries.map((entry) => toLdapUser(connection, entry)))
  if (results.every((result) => result.status === 'rejected')) throw results[0]?.reason
}

async function checkGroups(
  context: ServerContext,
  connection: LdapConnection,
  configuredGroups: string[],
): Promise<void> {
  const { kind, base, groupBase = base, allowedGroups = [] } = connection.config
  const groupsByName = await findGroupsByName(connection, configuredGroups)
  const problems = []
  for (const group of configuredGroups) {
    const matches = isDistinguishedName(group)
      ? [await findGroupByDn(connection, group)].filter((match) => match !== undefined)
      : (groupsByName.get(normalizeGroupName(group)) ?? [])
    if (matches.length > 1)
      problems.push(
        `Group "${group}" is ambiguous, so it grants nothing. Replace it with one of these DNs: ${matches.map(({ dn }) => `"${dn}"`).join(', ')}.`,
      )
    if (!matches.length && (allowedGroups.includes(group) || !(await isGroupOfOtherSource(context, group))))
      problems.push(
        `Group "${group}" is not a ${kind === 'active-directory' ? 'security group' : 'group'} under "${groupBase}".`,
      )
  }
  if (problems.length) throw new Error(problems.join('\n'))
}

/** Whether a local or SSO user is in `group`, in which case its absence from the directory is not a typo. */
async function isGroupOfOtherSource({ db }: ServerContext, group: string): Promise<boolean> {
  const rows = await db
    .selectFrom('user')
    .select('groups')
    .distinct()
    .where('source', '!=', 'directory')
    .execute()
  return rows.some((row) => isInAnyGroup(JSON.parse(row.groups), [group]))
}
