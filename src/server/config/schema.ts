import * as v from 'valibot'
import type { LocalFiles } from '../../config/local-files.ts'
import { createPublicSchema } from '../../config/public-schema.ts'
import { backendSchema } from '../../shared/backend-schema.ts'
import { createObjectSchema, createOptionalSchema } from '../../shared/schema-parts.ts'
import { adminsSchema, createAdminsValidator } from './admin.ts'
import { createAppsSchema } from './apps.ts'
import { auditSchema } from './audit.ts'
import { ldapSchema } from './ldap.ts'
import { mailSchema } from './mail.ts'
import { mfaSchema } from './mfa.ts'
import { passkeysSchema } from './passkeys.ts'
import { cookieDomainSchema, isUrlInCookieDomain, sessionsSchema } from './sessions.ts'
import { ssoSchema } from './sso.ts'
import { trustedProxiesSchema } from './trusted-proxies.ts'
import { createAppsValidator } from './validate-apps.ts'

/** Declared so that editors can complete the key, and so that the server can say why it rejects it. */
const rejectedBackendSchema = createOptionalSchema(
  'The API or OIDC provider that a static build signs in against. See docs/backends.md.',
  v.pipe(
    backendSchema,
    v.check(
      () => false,
      'is for a static site, and the server has accounts of its own. Remove it, or use "npm run dev:static" and "npm run build:static".',
    ),
  ),
)

/** Foyer does not terminate TLS, so an https `url` implies a reverse proxy. */
const MISSING_PROXIES_MESSAGE =
  "is https, so `trustedProxies` is required. Without it every client has the reverse proxy's IP address, and one client's failed sign-ins block everyone. For a proxy on this machine, add `trustedProxies: [127.0.0.1]`."

/** Returns the schema of foyer.yaml for the server. Secrets are not in it: they come from the environment. */
export const createConfigSchema = (files: LocalFiles) =>
  v.pipe(
    createObjectSchema({
      ...createPublicSchema(files).entries,
      cookieDomain: cookieDomainSchema,
      sessions: sessionsSchema,
      trustedProxies: trustedProxiesSchema,
      secondFactor: mfaSchema,
      passkeys: passkeysSchema,
      sso: ssoSchema,
      directory: ldapSchema,
      admins: adminsSchema,
      mail: mailSchema,
      audit: auditSchema,
      apps: createAppsSchema(files),
      backend: rejectedBackendSchema,
    }),
    v.forward(
      v.check((config) => isUrlInCookieDomain(config), 'needs `url` to be set, to a URL on this domain'),
      ['cookieDomain'],
    ),
    createAppsValidator(),
    createAdminsValidator(),
    v.forward(
      v.check(
        ({ url, trustedProxies }) => !url?.startsWith('https:') || trustedProxies.length > 0,
        MISSING_PROXIES_MESSAGE,
      ),
      ['url'],
    ),
  )

export type Config = v.InferOutput<ReturnType<typeof createConfigSchema>>
