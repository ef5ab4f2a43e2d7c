// Filters, DNs and attribute values of LDAP entries.
import { AndFilter, EqualityFilter, OrFilter, type Entry, type Filter } from 'ldapts'
import { parseDn } from '../../users/groups.ts'

/** Milliseconds from 1601, the epoch of a Windows FILETIME, to 1970. */
const FILETIME_EPOCH_OFFSET_MS = 11_644_473_600_000
/** Active Directory counts time in intervals of 100 ns. */
export const FILETIME_TICKS_PER_MS = 10_000
const GENERALIZED_TIME = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)?(\d\d)?(\.\d+)?(Z|[+-]\d{4})$/

// Filters are built as objects and never parsed from input, so `*` and `(` in a name are literal characters.
export const matchValue = (attribute: string, value: string | Buffer) =>
  new EqualityFilter({ attribute, value })
export const matchAny = (filters: Filter[]) => new OrFilter({ filters })
export const matchAll = (filters: Filter[]) => new AndFilter({ filters })

/** Returns a canonical spelling of `dn` for comparisons, which ignores case, spacing and the style of escapes. */
export const normalizeDn = (dn: string) =>
  parseDn(dn)
    .map(({ attribute, value }) => `${attribute}=${encodeURIComponent(value.toWellFormed())}`)
    .join(',')

/** Whether `dn` is `baseDn` or one of its descendants. */
export const isInSubtree = (dn: string, baseDn: string) =>
  `,${normalizeDn(dn)}`.endsWith(`,${normalizeDn(baseDn)}`)

/** Returns the values of `attribute`. Servers choose the case of its name, and ldapts unwraps a single value. */
export function getValues(entry: Entry, attribute: string): (string | Buffer)[] {
  const key = Object.keys(entry).find((name) => name.toLowerCase() === attribute.toLowerCase())
  return key ? [entry[key] ?? []].flat() : []
}

/** Returns the first value of `attribute` as text. */
export const getText = (entry: Entry, attribute: string) => getValues(entry, attribute)[0]?.toString()

/** Returns the first value of `attribute` as a number, or 0 if there is none. */
export const getNumber = (entry: Entry, attribute: string) => Number(getText(entry, attribute)) || 0

/** Reads a FILETIME attribute as epoch milliseconds. Returns undefined for 0, which means "never". */
export function getFileTime(entry: Entry, attribute: string): number | undefined {
  const ticks = getNumber(entry, attribute)
  return ticks > 0 ? Math.floor(ticks / FILETIME_TICKS_PER_MS) - FILETIME_EPOCH_OFFSET_MS : undefined
}

/** Reads the values of a GeneralizedTime attribute, such as `20270108120000Z`, as epoch milliseconds. */
export const getGeneralizedTimes = (entry: Entry, attribute: string): number[] =>
  getValues(entry, attribute).map((value) => {
    const [, year, month, day, hour, minute = '00', second = '00', fraction = '', zone] =
      GENERALIZED_TIME.exec(value.toString()) ?? []
    const time = Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}${fraction}${zone}`)
    if (Number.isNaN(time))
      throw new Error(`${attribute} of "${entry.dn}" is not a GeneralizedTime: "${value}".`)
    return time
  })
