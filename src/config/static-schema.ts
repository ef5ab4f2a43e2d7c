import * as v from 'valibot'
import { backendSchema } from '../shared/backend-schema.ts'
import { createOptionalSchema, createObjectSchema } from '../shared/schema-parts.ts'
import type { LocalFiles } from './local-files.ts'
import { createPublicSchema } from './public-schema.ts'

/** Keys that need the server, and what for. Ignoring one would imply a protection that does not exist. */
const SERVER_ONLY_KEYS: Record<string, string> = {
  admins: 'grant admin rights',
  apps: 'guard other apps',
  audit: 'keep a log',
  cookieDomain: 'set a session cookie',
  directory: 'talk to an LDAP directory',
  mail: 'send mail',
  passkeys: 'check a passkey',
  secondFactor: 'enforce a second factor',
  sessions: 'limit a session',
  sso: 'keep a client secret (but see `backend: { type: oidc }`)',
  trustedProxies: "read the client's IP address",
}

/** Creates the schema of foyer.yaml for a static build. `files` collects the local files that it references. */
export function createStaticSchema(files: LocalFiles) {
  const { entries, message } = createObjectSchema({
    ...createPublicSchema(files).entries,
    backend: createOptionalSchema(
      'The service that authenticates users. See docs/backends.md.',
      backendSchema,
    ),
  })
  return v.strictObject(entries, (issue) =>
    issue.expected === 'never' && Object.hasOwn(SERVER_ONLY_KEYS, String(issue.input))
      ? `needs Foyer's server, because a static site cannot ${SERVER_ONLY_KEYS[String(issue.input)]}. Remove it.`
      : message(issue),
  )
}

export type StaticConfig = v.InferOutput<ReturnType<typeof createStaticSchema>>
