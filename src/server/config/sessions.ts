import { getDomain } from 'tldts'
import * as v from 'valibot'
import {
  createNumberSchema,
  createObjectSchema,
  createOptionalSchema,
  createStringSchema,
} from '../../shared/schema-parts.ts'

/** The `sessions` section. */
export const sessionsSchema = createOptionalSchema(
  'Session timeouts',
  createObjectSchema({
    idleHours: createOptionalSchema(
      'A session ends after this many hours without use',
      createNumberSchema(0.1, 8760),
      168,
    ),
    maxDays: createOptionalSchema(
      'A session ends this many days after sign-in, even if it is in use',
      createNumberSchema(1, 365),
      30,
    ),
  }),
  {},
)

/** The `cookieDomain` key. The output is in lower case, without a leading dot. */
export const cookieDomainSchema = createOptionalSchema(
  'Gives all apps under this domain, such as example.com, one cookie, so that they can call each other',
  v.pipe(
    createStringSchema(253),
    v.regex(/^\.?[\w-]+(\.[\w-]+)+$/, 'must be a domain such as example.com, with no scheme or port'),
    v.transform((domain) => domain.replace(/^\./, '').toLowerCase()),
    // Browsers also apply the private section of the Public Suffix List, which has `duckdns.org` and `github.io`.
    v.check(
      (domain) => getDomain(domain, { allowPrivateDomains: true, detectIp: false }) !== null,
      ({ input }) =>
        `is a public suffix, for which browsers reject cookies. Use a domain below it, such as example.${input}`,
    ),
  ),
)

/** Whether the host of `url` is within `cookieDomain`. If it is not, browsers silently drop the session cookie. */
export const isUrlInCookieDomain = ({ url, cookieDomain }: { url?: string; cookieDomain?: string }) =>
  !cookieDomain || (url !== undefined && `.${new URL(url).hostname}`.endsWith(`.${cookieDomain}`))
