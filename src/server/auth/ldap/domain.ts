// Settings of the directory as a whole: its domain names and its lockout policies.
import { InsufficientAccessError, NoSuchObjectError, type Entry, type SearchOptions } from 'ldapts'
import type { DirectoryConfig } from '../../config/ldap.ts'
import { MINUTE_MS } from '../../runtime/clock.ts'
import { parseDn } from '../../users/groups.ts'
import type { LdapConnection } from './connection.ts'
import {
  FILETIME_TICKS_PER_MS,
  getNumber,
  getText,
  getValues,
  isInSubtree,
  matchValue,
  normalizeDn,
} from './entry.ts'

const CACHE_TTL_MS = MINUTE_MS
/** Active Directory stores "until an administrator unlocks" as the smallest 64-bit integer. */
const INDEFINITE_TICKS = 2 ** 63

/** The directory's own rule for locking an account after failed binds. */
export interface LockoutPolicy {
  /** The number of failed binds that locks an account, or Infinity. */
  threshold: number
  /** How long a failed bind is counted. Infinity means until the next successful bind. */
  windowMs: number
  /** How long a lockout lasts. Infinity means until an administrator ends it. */
  durationMs: number
}

const NO_LOCKOUT: LockoutPolicy = { threshold: Infinity, windowMs: 0, durationMs: 0 }
/** Replaces a policy that `bindDn` cannot read. It allows two guesses, which is below any threshold from 3 up. */
const ASSUMED_POLICY: LockoutPolicy = { threshold: 4, windowMs: 30 * MINUTE_MS, durationMs: 0 }

export interface DomainInfo {
  /** The root of the tree that contains `directory.base`. */
  namingContext: string
  /** The naming context that each NetBIOS or DNS name, in lower case, refers to. */
  namingContextsByName: Map<string, string>
  /** The policy of entries that name none. Undefined if none is readable. */
  defaultPolicy?: LockoutPolicy
  /** Readable policies by normalized DN. */
  policies: Map<string, LockoutPolicy>
}

const cache = new WeakMap<DirectoryConfig, { info: DomainInfo; loadTime: number }>()

/** Returns the directory's settings, cached for a minute. */
export async function getDomainInfo(connection: LdapConnection): Promise<DomainInfo> {
  const { config } = connection
  const cached = cache.get(config)
  if (cached && performance.now() - cached.loadTime < CACHE_TTL_MS) return cached.info

  const [rootDse = { dn: '' }] = await searchOptional(connection, '', {
    scope: 'base',
    attributes: ['namingContexts', 'configurationNamingContext'],
  })
  const [namingContext = config.base] = getValues(rootDse, 'namingContexts')
    .map(String)
    .filter((dn) => isInSubtree(config.base, dn))
    .sort((a, b) => b.length - a.length)
  const readPolicies = config.kind === 'active-directory' ? readActiveDirectoryPolicies : readPasswordPolicies
  const info = {
    namingContext,
    namingContextsByName: await readDomainNames(connection, rootDse),
    ...(await readPolicies(connection, namingContext)),
  }
  cache.set(config, { info, loadTime: performance.now() })
  return info
}

/**
 * Returns the lockout policy of one entry.
 *
 * @param policyDn The policy that the entry names, if any.
 * @param hasPolicy Whether the entry shows that some policy applies to it.
 */
export function getLockoutPolicy(
  { lockout }: DirectoryConfig,
  { policies, defaultPolicy }: DomainInfo,
  policyDn: string | undefined,
  hasPolicy: boolean,
): LockoutPolicy {
  const policy = policyDn
    ? (policies.get(normalizeDn(policyDn)) ?? mergePolicies([ASSUMED_POLICY, defaultPolicy ?? NO_LOCKOUT]))
    : (defaultPolicy ?? (hasPolicy ? ASSUMED_POLICY : NO_LOCKOUT))
  if (!lockout) return policy
  return { ...policy, threshold: lockout.threshold || Infinity, windowMs: lockout.windowMinutes * MINUTE_MS }
}

/** Whether `domain`, the lower-case prefix of `DOMAIN\name`, names the domain that contains the entry `dn`. */
export function isDomainOfEntry(
  config: DirectoryConfig,
  info: DomainInfo,
  domain: string,
  dn: string,
): boolean {
  if (domain === config.domain?.toLowerCase()) return true
  const getLabels = (dn: string) =>
    parseDn(dn).flatMap(({ attribute, value }) => (attribute === 'dc' ? value : []))
  const labels = getLabels(dn)
  const dnsName = labels.join('.')
  if (domain === dnsName) return true
  // Without NetBIOS names, the first label of the DNS name is the conventional short name.
  if (!info.namingContextsByName.size) return domain === labels[0]
  const namingContext = info.namingContextsByName.get(domain)
  return namingContext !== undefined && getLabels(namingContext).join('.') === dnsName
}

/** Searches a part of the tree that may be absent or hidden from `bindDn`. */
async function searchOptional(
  connection: LdapConnection,
  base: string,
  options: SearchOptions,
): Promise<Entry[]> {
  try {
    return (await connection.search(base, options)).searchEntries
  } catch (error) {
    if (error instanceof NoSuchObjectError || error instanceof InsufficientAccessError) return []
    throw error
  }
}

async function readDomainNames(connection: LdapConnection, rootDse: Entry): Promise<Map<string, string>> {
  const configurationDn = getText(rootDse, 'configurationNamingContext')
  if (!configurationDn) return new Map()
  const domains = await searchOptional(connection, `CN=Partitions,${configurationDn}`, {
    filter: '(nETBIOSName=*)',
    attributes: ['nETBIOSName', 'nCName'],
  })
  return new Map(
    domains.map((entry) => [
      getText(entry, 'nETBIOSName')?.toLowerCase() ?? '',
      getText(entry, 'nCName') ?? '',
    ]),
  )
}

/** Reads the domain's policy and its fine-grained policies, which by default only administrators can read. */
async function readActiveDirectoryPolicies(connection: LdapConnection, namingContext: string) {
  async function readPolicies(base: string, scope: 'base' | 'one', prefix: string) {
    const [threshold, window, duration] = [
      `${prefix}LockoutThreshold`,
      `${prefix}LockoutObservationWindow`,
      `${prefix}LockoutDuration`,
    ] as const
    const entries = await searchOptional(connection, base, {
      scope,
      attributes: [threshold, window, duration],
    })
    const getDurationMs = (entry: Entry, attribute: string) => {
      const ticks = Math.abs(getNumber(entry, attribute))
      return ticks === 0 || ticks >= INDEFINITE_TICKS ? Infinity : ticks / FILETIME_TICKS_PER_MS
    }
    return new Map(
      entries
        .filter((entry) => getText(entry, threshold))
        .map((entry) => [
          normalizeDn(entry.dn),
          getNumber(entry, threshold)
            ? {
                threshold: getNumber(entry, threshold),
                windowMs: getDurationMs(entry, window),
                durationMs: getDurationMs(entry, duration),
              }
            : NO_LOCKOUT,
        ]),
    )
  }
  const [defaultPolicy] = (await readPolicies(namingContext, 'base', '')).values()
  const policies = await readPolicies(
    `CN=Password Settings Container,CN=System,${namingContext}`,
    'one',
    'msDS-',
  )
  return { defaultPolicy, policies }
}

/** Reads the policies of OpenLDAP's ppolicy overlay. Only the server's own config says which is the default. */
async function readPasswordPolicies(connection: LdapConnection, namingContext: string) {
  const entries = await searchOptional(connection, namingContext, {
    filter: matchValue('objectClass', 'pwdPolicy'),
    attributes: ['pwdLockout', 'pwdMaxFailure', 'pwdFailureCountInterval', 'pwdLockoutDuration'],
    paged: true,
  })
  const policies = new Map(
    entries.map((entry) => [
      normalizeDn(entry.dn),
      getText(entry, 'pwdLockout') === 'TRUE'
        ? {
            threshold: getNumber(entry, 'pwdMaxFailure') || Infinity,
            windowMs: getNumber(entry, 'pwdFailureCountInterval') * 1000 || Infinity,
            durationMs: getNumber(entry, 'pwdLockoutDuration') * 1000 || Infinity,
          }
        : NO_LOCKOUT,
    ]),
  )
  return { policies, defaultPolicy: policies.size ? mergePolicies([...policies.values()]) : undefined }
}

/** Combines policies of which any may apply: guesses stop by the strictest, and a lockout is indefinite only if all agree. */
function mergePolicies(policies: LockoutPolicy[]): LockoutPolicy {
  const enabledPolicies = policies.filter((policy) => policy !== NO_LOCKOUT)
  if (!enabledPolicies.length) return NO_LOCKOUT
  return {
    threshold: Math.min(...enabledPolicies.map(({ threshold }) => threshold)),
    windowMs: Math.max(...enabledPolicies.map(({ windowMs }) => windowMs)),
    durationMs: Math.min(...enabledPolicies.map(({ durationMs }) => durationMs)),
  }
}
