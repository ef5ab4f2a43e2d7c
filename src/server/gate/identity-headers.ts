import type { App } from '../config/apps.ts'
import { log } from '../runtime/log.ts'
import { normalizeGroupName } from '../users/groups.ts'
import type { User } from '../users/user.ts'

/** Apache, nginx and Gunicorn accept 8 KB per header, and Node 16 KB for all headers together. */
export const MAX_GROUPS_HEADER_LENGTH = 6000

/** The headers are empty and not absent, because Caddy before 2.9 would send a placeholder for a missing one. */
export const ANONYMOUS_HEADERS = {
  'Remote-Id': '',
  'Remote-User': '',
  'Remote-Name': '',
  'Remote-Email': '',
  'Remote-Groups': '',
}

const FOYER_COOKIE = /^\s*(__Secure-|__Host-)?foyer\./

type HeaderEncoding = App['headerEncoding']

/** Holds the headers of one user after their first use. */
export interface IdentityHeaderCache {
  headersByEncoding: Partial<Record<HeaderEncoding, Record<string, string>>>
}

/** Creates a function that percent-encodes the matches of `unsafeCharacters`, and returns the bytes of the result. */
const createEncoder = (unsafeCharacters: RegExp) => (text: string) =>
  // Node writes each character of a header as one byte.
  Buffer.from(
    text.replace(unsafeCharacters, (match) =>
      Buffer.from(match).toString('hex').toUpperCase().replace(/../g, '%$&'),
    ),
  ).toString('latin1')

/** Escapes anything but printable ASCII, the escape character, the group separator, and spaces that HTTP trims. */
const encodePercent = createEncoder(/[^ -~]+|[%,]|^ | $/g)

const ENCODERS = {
  percent: { encodeText: encodePercent, encodeGroup: encodePercent },
  'utf-8': {
    encodeText: createEncoder(/\p{Cc}|^ | $/gu),
    encodeGroup: createEncoder(/[\p{Cc}%,]|^ | $/gu),
  },
}

/** Returns `cookieHeader` without Foyer's cookies. An app must not receive them, and Traefik cannot remove one. */
export const removeFoyerCookies = (cookieHeader: string) =>
  cookieHeader
    .split(';')
    .filter((cookie) => !FOYER_COOKIE.test(cookie))
    .join(';')
    .trim()

/**
 * Creates a function that returns the identity headers which the proxy forwards to an app.
 *
 * @param configuredGroups The groups that `Remote-Groups` keeps when a user has more than fit in it.
 */
export function createIdentityHeaderBuilder(configuredGroups: string[]) {
  const configuredNames = new Set(configuredGroups.map(normalizeGroupName))
  const isConfigured = (group: string) => configuredNames.has(normalizeGroupName(group))
  const reportedUserIds = new Set<string>()

  function formatGroups({ id, email, groups }: User, encodeGroup: (group: string) => string) {
    const header = groups.map(encodeGroup).join(',')
    if (header.length <= MAX_GROUPS_HEADER_LENGTH) return header

    const values = groups.filter(isConfigured).map(encodeGroup)
    let length = values.reduce((sum, value) => sum + value.length + 1, 0)
    for (const group of groups.values().filter((group) => !isConfigured(group))) {
      const value = encodeGroup(group)
      if (length + value.length > MAX_GROUPS_HEADER_LENGTH) break
      values.push(value)
      length += value.length + 1
    }
    if (values.length < groups.length && !reportedUserIds.has(id)) {
      reportedUserIds.add(id)
      log.warn('groups-header-truncated', {
        user: email,
        groupCount: groups.length,
        sentCount: values.length,
      })
    }
    return values.join(',')
  }

  return ({ user, headersByEncoding }: IdentityHeaderCache & { user: User }, encoding: HeaderEncoding) => {
    const { encodeText, encodeGroup } = ENCODERS[encoding]
    return (headersByEncoding[encoding] ??= {
      'Remote-Id': user.id,
      'Remote-User': encodeText(user.username ?? user.email),
      'Remote-Name': encodeText(user.name),
      'Remote-Email': encodeText(user.email),
      'Remote-Groups': formatGroups(user, encodeGroup),
    })
  }
}
