import type { MiddlewareHandler } from 'hono'
import { secureHeaders } from 'hono/secure-headers'

export type ContentSecurityPolicy = NonNullable<
  NonNullable<Parameters<typeof secureHeaders>[0]>['contentSecurityPolicy']
>

const SELF = "'self'"
const NONE = "'none'"

/** `blob:` lets the studio preview a local image or video. `data:` lets `brand.css` embed images and fonts. */
const STRICT_POLICY: ContentSecurityPolicy = {
  defaultSrc: [NONE],
  scriptSrc: [SELF],
  styleSrc: [SELF],
  workerSrc: [SELF],
  connectSrc: [SELF, 'blob:'],
  imgSrc: [SELF, 'blob:', 'data:'],
  mediaSrc: [SELF, 'blob:'],
  fontSrc: [SELF, 'data:'],
  baseUri: [SELF],
  formAction: [SELF],
  frameAncestors: [NONE],
}

/** Sets the security headers of the portal at `url`. `policyOverrides` replaces directives of the strict CSP. */
export const createSecurityHeaders = (url: URL, policyOverrides: ContentSecurityPolicy = {}) =>
  secureHeaders({
    contentSecurityPolicy: { ...STRICT_POLICY, ...policyOverrides },
    // No includeSubDomains, because subdomains belong to other apps.
    strictTransportSecurity: url.protocol === 'https:' && 'max-age=31536000',
    referrerPolicy: 'same-origin',
    xFrameOptions: 'DENY',
    permissionsPolicy: { camera: [], microphone: [], geolocation: [] },
  })

/** Sets `Cache-Control: no-store` on the response. */
export const disableCaching: MiddlewareHandler = async (c, next) => {
  await next()
  // After `next`, `c.header` would clone the response into a stream.
  c.res.headers.set('Cache-Control', 'no-store')
}
