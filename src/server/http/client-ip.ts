import { isIP } from 'node:net'
import { getConnInfo } from '@hono/node-server/conninfo'
import type { Context } from 'hono'
import ipaddr from 'ipaddr.js'
import { parseIpRange, type IpRange } from '../config/trusted-proxies.ts'
import { log } from '../runtime/log.ts'

/** `[IPv6]` or IPv4, with the client port that some load balancers append. */
const HOST_AND_PORT = /^(?:\[(.+)\]|([\d.]+))(?::\d+)?$/

function parseIpAddress(text: string) {
  return isIP(text) && ipaddr.isValid(text) ? ipaddr.process(text) : undefined
}

/**
 * Creates a function that returns a request's client IP address. It starts at the socket's peer, and follows
 * X-Forwarded-For from right to left for as long as the current address is in `trustedProxies`.
 */
export function createClientIpResolver(trustedProxies: string[]): (c: Context) => string {
  const ranges = trustedProxies.map(parseIpRange).filter((range) => range !== undefined)
  const isTrusted = (ipAddress: IpRange[0]) =>
    ranges.some((range) => range[0].kind() === ipAddress.kind() && ipAddress.match(range))
  let hasWarned = false

  return (c) => {
    const peer = parseIpAddress(getConnInfo(c).remote.address ?? '')
    if (!peer) return ''
    const hops = c.req.header('x-forwarded-for')?.split(',') ?? []
    if (hops.length && !hasWarned && !isTrusted(peer)) {
      hasWarned = true
      log.warn('untrusted-proxy', {
        address: peer.toString(),
        message: 'X-Forwarded-For was ignored. If this IP address is your proxy, add it to trustedProxies.',
      })
    }

    let client = peer
    while (isTrusted(client)) {
      const hop = parseIpAddress((hops.pop() ?? '').trim().replace(HOST_AND_PORT, '$1$2'))
      if (!hop) break
      client = hop
    }
    return client.toString()
  }
}

/** Returns the rate limit key of `ipAddress`: itself, or for IPv6 its /64 prefix, which one subscriber owns. */
export function getRateLimitNetwork(ipAddress: string): string {
  const parsed = parseIpAddress(ipAddress)
  if (!(parsed instanceof ipaddr.IPv6)) return parsed?.toString() ?? ipAddress
  return parsed.parts
    .slice(0, 4)
    .map((part) => part.toString(16))
    .join(':')
}
