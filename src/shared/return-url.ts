/** Far above the length of real links, and below the 8 KB that proxies accept as a request line. */
export const MAX_RETURN_URL_LENGTH = 7000

/** Resolves `next` against `base` as a browser does. Returns undefined if it is empty, too long or invalid. */
export function parseReturnUrl(next: string | undefined, base: string): URL | undefined {
  if (!next || next.length > MAX_RETURN_URL_LENGTH) return undefined
  try {
    // Some supported browsers have neither URL.canParse nor URL.parse.
    return new URL(next, base)
  } catch {
    return undefined
  }
}

/**
 * Returns `next` as a path relative to the site at `base`, or undefined if it leads anywhere else.
 * The parsed URL is checked, because a browser reads `//host`, `/\host` and `/\t/host` all as another origin.
 */
export function toPortalPath(next: string | undefined, base: string): string | undefined {
  const target = parseReturnUrl(next, base)
  const baseUrl = new URL(base)
  // Comparing whole URLs also rejects `user:password@` and `blob:`, which have the same origin as `base`.
  if (!target?.href.startsWith(baseUrl.href)) return undefined
  const path = target.href.slice(baseUrl.href.length - 1)
  return path.startsWith('//') ? undefined : path
}

/**
 * Returns the `next` parameter of the query string `search`. An unencoded value, as in `?next=/a?b=1&c=2`,
 * keeps its whole query.
 */
export function getReturnUrl(search: string): string | undefined {
  const unencoded = /[?&]next=((?:\/|https?:\/\/)[^&]*\?.*)/.exec(search)?.[1]
  return unencoded ?? new URLSearchParams(search).get('next') ?? undefined
}
