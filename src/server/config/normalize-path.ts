import { unescape } from 'node:querystring'

/** Browsers send only printable ASCII. After a leading `//`, some URL parsers read the first segment as a host. */
const MALFORMED_PATH = /[^!-~]|^\/[/\\]/
/** The fast path: servers can disagree only about the case of such a path. */
const SIMPLE_PATH = /^(\/[\w-]+(\.[\w-]+)*)*\/?$/
const SEPARATOR = /[/\\]/
const PERCENT_ESCAPE = /%[\da-f]{2}/
/** Java servers drop what follows `;`. A server that decodes and then parses again stops at the other characters. */
const SEGMENT_SUFFIX = /[;?#\0].*/s

/**
 * Splits `path` as the most lenient server would: percent-decoded twice, case-folded, and without diacritics, path
 * parameters or empty segments.
 *
 * @returns Undefined if servers can resolve the path to different resources, as with `..`.
 */
export function normalizePathSegments(path: string): string[] | undefined {
  if (SIMPLE_PATH.test(path)) return path.toLowerCase().split('/').filter(Boolean)
  if (MALFORMED_PATH.test(path)) return undefined

  const segments = []
  for (const rawSegment of path.split('/')) {
    const decoded = foldCase(unescape(unescape(rawSegment)))
    // With both a suffix and an encoded separator, the result depends on which a server processes first.
    if (PERCENT_ESCAPE.test(decoded) || (SEGMENT_SUFFIX.test(decoded) && SEPARATOR.test(decoded)))
      return undefined
    for (const part of decoded.replace(SEGMENT_SUFFIX, '').split(SEPARATOR)) {
      const segment = trimSegment(part)
      if (segment) segments.push(segment)
      else if (part.includes('.')) return undefined
    }
  }
  return segments
}

const foldCase = (text: string) => text.normalize('NFKD').replace(/\p{M}/gu, '').toUpperCase().toLowerCase()

/** Windows ignores trailing dots and spaces in a file name. */
const trimSegment = (segment: string) => segment.replace(/(?<![.\s])[.\s]+$/, '').trimStart()
