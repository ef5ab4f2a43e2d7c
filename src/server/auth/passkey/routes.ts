import type { AuthenticationResponseJSON, RegistrationResponseJSON } from '@simplewebauthn/server'
import { Hono, type Context, type MiddlewareHandler } from 'hono'
import * as v from 'valibot'
import { MAX_PASSKEY_NAME_LENGTH } from '../../../shared/portal/account.ts'
import type { Outcome } from '../../../shared/sign-in.ts'
import type { ServerContext } from '../../context.ts'
import { ApiError } from '../../http/api-error.ts'
import { readBody } from '../../http/body.ts'
import { rowIdSchema, type BodySchema } from '../../http/route-schema.ts'
import { bindBrowser, getBrowserBinding } from '../../sessions/cookies.ts'
import { requireLocalFactors, requireRecentSignIn, requireUser } from '../../sessions/guards.ts'
import { recheckLdapUser } from '../ldap/recheck.ts'
import { checkRateLimits, consumeRateLimits, createIpRateLimit, limitChallenges } from '../rate-limit.ts'
import { completeSignIn, runWithFailureAudit } from '../sign-in.ts'
import { updatePasskey } from './repository.ts'
import {
  CHALLENGE_LIFETIME_MS,
  createAuthenticationOptions,
  createRegistrationOptions,
  registerPasskey,
  removePasskeys,
  verifyAssertion,
} from './service.ts'

const BINDING_COOKIE_NAME = 'passkey_browser'

const base64UrlSchema = v.pipe(v.string(), v.regex(/^[\w-]+$/), v.maxLength(4096))
const transportsSchema = v.pipe(v.array(v.pipe(v.string(), v.regex(/^[\w-]{1,32}$/))), v.maxLength(16))
const credentialSchema = v.looseObject({
  id: base64UrlSchema,
  response: v.looseObject({ clientDataJSON: base64UrlSchema, transports: v.optional(transportsSchema) }),
})
/** Validates only the fields that reach the database. SimpleWebAuthn validates the others. */
const createCredentialSchema = <Credential>() =>
  v.custom<Credential>((input) => v.is(credentialSchema, input))

const nameSchema = v.pipe(
  v.string(),
  v.trim(),
  v.nonEmpty(),
  v.maxLength(MAX_PASSKEY_NAME_LENGTH),
  v.regex(/^\P{Cc}*$/u),
)
const assertionSchema = v.object({
  response: createCredentialSchema<AuthenticationResponseJSON>(),
  remember: v.optional(v.boolean(), false),
}) satisfies BodySchema<'POST /sign-in/passkey'>
const registrationSchema = v.object({
  response: createCredentialSchema<RegistrationResponseJSON>(),
  name: nameSchema,
}) satisfies BodySchema<'POST /account/passkeys/add'>
const renameSchema = v.object({
  id: rowIdSchema,
  name: nameSchema,
}) satisfies BodySchema<'POST /account/passkeys/rename'>
const removalSchema = v.object({ id: rowIdSchema }) satisfies BodySchema<'POST /account/passkeys/remove'>

/** Creates the routes that sign in with passkeys and manage them. They return 404 unless `passkeys` is on. */
export function createPasskeyRoutes(context: ServerContext) {
  const { db, getClientIp } = context
  const recentSignIn = requireRecentSignIn(context)
  const requireEnabled: MiddlewareHandler = (_, next) => {
    if (!context.config.passkeys) throw new ApiError('not-found')
    return next()
  }

  return new Hono()
    .post('/sign-in/passkey/options', requireEnabled, limitChallenges(context), async (c) => {
      const binding = bindBrowser(c, context, BINDING_COOKIE_NAME, CHALLENGE_LIFETIME_MS / 1000)
      return c.json(await createAuthenticationOptions(context, binding))
    })
    .post('/sign-in/passkey', requireEnabled, async (c) => c.json(await signInWithPasskey(c, context)))
    .post('/account/passkeys/options', recentSignIn, requireEnabled, requireLocalFactors, async (c) =>
      c.json(await createRegistrationOptions(context, c.var.session)),
    )
    .post('/account/passkeys/add', recentSignIn, requireEnabled, requireLocalFactors, async (c) => {
      const body = await readBody(c, registrationSchema)
      await registerPasskey(context, c.var.session, { ...body, ipAddress: getClientIp(c) })
      return c.body(null, 204)
    })
    .post('/account/passkeys/rename', requireUser(context), requireEnabled, async (c) => {
      const { id, name } = await readBody(c, renameSchema)
      await updatePasskey(db, c.var.session.user.id, id, { name })
      return c.body(null, 204)
    })
    .post('/account/passkeys/remove', recentSignIn, requireEnabled, async (c) => {
      await removePasskeys(db, c.var.session.user, await readBody(c, removalSchema), getClientIp(c))
      return c.body(null, 204)
    })
}

async function signInWithPasskey(c: Context, context: ServerContext): Promise<Outcome> {
  const { response, remember } = await readBody(c, assertionSchema)
  const limits = [createIpRateLimit(c, context, 'passkey')]
  await checkRateLimits(context, limits)
  const assertion = await verifyAssertion(
    context,
    response,
    getBrowserBinding(c, context, BINDING_COOKIE_NAME),
  )

  const attempt = { method: 'passkey', subject: assertion.user?.email }
  const { user, passkeyId, counter } = await runWithFailureAudit(c, context, attempt, async () => {
    if (!assertion.verified) {
      await consumeRateLimits(context, limits)
      throw new ApiError('passkey-failed', { reason: assertion.reason })
    }
    // A passkey involves no bind, so the account state must be read from the directory.
    return assertion.user.source === 'directory'
      ? { ...assertion, user: await recheckLdapUser(context, assertion.user) }
      : assertion
  })

  return completeSignIn(c, context, user, {
    method: 'passkey',
    remember,
    secondFactor: true,
    async onTransaction(transaction) {
      if (!(await updatePasskey(transaction, user.id, passkeyId, { counter })))
        throw new ApiError('passkey-failed', { reason: 'passkey-removed-concurrently' })
    },
  })
}
