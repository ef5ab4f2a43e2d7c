import { isIP } from 'node:net'
import ipaddr from 'ipaddr.js'
import * as v from 'valibot'
import { createArraySchema, createOptionalSchema, createStringSchema } from '../../shared/schema-parts.ts'

export type IpRange = [network: ipaddr.IPv4 | ipaddr.IPv6, prefixLength: number]

const IPV4_MAPPED_PREFIX_LENGTH = 96

/** Parses an IP address or a CIDR range, and converts an IPv4-mapped one to IPv4. Returns undefined if invalid. */
export function parseIpRange(text: string): IpRange | undefined {
  // ipaddr.js also accepts the octal and abbreviated forms of inet_aton, which in a config are typos.
  const version = isIP(text.split('/', 1)[0] ?? '')
  const cidr = text.includes('/') ? text : `${text}/${version === 6 ? 128 : 32}`
  if (!version || !ipaddr.isValidCIDR(cidr)) return undefined
  const [network, prefixLength] = ipaddr.parseCIDR(cidr)
  return network instanceof ipaddr.IPv6 &&
    network.isIPv4MappedAddress() &&
    prefixLength >= IPV4_MAPPED_PREFIX_LENGTH
    ? [network.toIPv4Address(), prefixLength - IPV4_MAPPED_PREFIX_LENGTH]
    : [network, prefixLength]
}

/** The `trustedProxies` key. */
export const trustedProxiesSchema = createOptionalSchema(
  'Reverse proxies whose X-Forwarded-For header is trusted: IP addresses, or CIDR ranges such as 10.0.0.0/8. Required if `url` is https.',
  createArraySchema(
    v.pipe(
      createStringSchema(50),
      v.check(
        (text) => parseIpRange(text) !== undefined,
        'must be an IP address, or a CIDR range such as 10.0.0.0/8',
      ),
    ),
  ),
  [],
)
