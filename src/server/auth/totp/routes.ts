import { Hono, type Context } from 'hono'
import * as v from 'valibot'
import type { Outcome } from '../../../shared/sign-in.ts'
import type { ServerContext } from '../../context.ts'
import { ApiError } from '../../http/api-error.ts'
import { fieldSchema, readBody } from '../../http/body.ts'
import type { BodySchema } from '../../http/route-schema.ts'
import { signValue } from '../../sessions/cookies.ts'
import { requireLocalFactors, requireRecentSignIn, requireUser } from '../../sessions/guards.ts'
import { consumeChallenge, hashToken } from '../challenges.ts'
import { recheckLdapUser } from '../ldap/recheck.ts'
import { bindEnrollment, completeSignIn, findMfaChallenge, runWithFailureAudit } from '../sign-in.ts'
import { isTotpEnrolled, updateRecoveryCodes } from './repository.ts'
import {
  beginEnrollment,
  finishEnrollment,
  isTotpCode,
  normalizeCode,
  removeTotp,
  renewRecoveryCodes,
  verifyCode,
} from './service.ts'

const codeSchema = v.object({
  code: v.pipe(fieldSchema, v.transform(normalizeCode)),
}) satisfies BodySchema<'POST /sign-in/code' | 'POST /account/second-factor/confirm'>

/** Creates the routes of the MFA step and of a user's own TOTP credential. */
export function createTotpRoutes(context: ServerContext) {
  const { db, getClientIp } = context
  const recentSignIn = requireRecentSignIn(context)

  return new Hono()
    .post('/sign-in/code', async (c) => c.json(await answerMfaChallenge(c, context)))
    .post('/account/second-factor/start', recentSignIn, requireLocalFactors, async (c) => {
      const { id, user } = c.var.session
      // Derived from the session, so that both requests of a double click get the same binding, and so the same key.
      const binding = bindEnrollment(c, context, hashToken(signValue(`enrollment ${id}`, context.secret)))
      return c.json(await beginEnrollment(context, user, binding))
    })
    .post('/account/second-factor/confirm', recentSignIn, async (c) => {
      const { id: sessionId, user } = c.var.session
      const { code } = await readBody(c, codeSchema)
      const recoveryCodes = await finishEnrollment(context, user, {
        code,
        sessionId,
        ipAddress: getClientIp(c),
      })
      return c.json({ recoveryCodes })
    })
    .post('/account/second-factor/recovery-codes', recentSignIn, async (c) =>
      c.json({ recoveryCodes: await renewRecoveryCodes(context, c.var.session.user, getClientIp(c)) }),
    )
    .post('/account/second-factor/recovery-codes/saved', requireUser(context), async (c) => {
      await updateRecoveryCodes(db, c.var.session.user.id, { recoveryCodesUnsaved: false })
      return c.body(null, 204)
    })
    .post('/account/second-factor/remove', recentSignIn, async (c) => {
      await removeTotp(context, c.var.session.user, getClientIp(c))
      return c.body(null, 204)
    })
}

/** Completes the browser's pending sign-in with a code, which also confirms a pending enrollment. */
async function answerMfaChallenge(c: Context, context: ServerContext): Promise<Outcome> {
  const challenge = await findMfaChallenge(c, context)
  if (!challenge) throw new ApiError('step-expired')
  const { code } = await readBody(c, codeSchema)
  const method = isTotpCode(code) ? 'totp' : 'recovery-code'

  let { user } = challenge
  const recoveryCodes = await runWithFailureAudit(c, context, { method, subject: user.email }, async () => {
    // Before the code is consumed, so that a directory outage does not waste a recovery code.
    if (user.source === 'directory') user = await recheckLdapUser(context, user, { afterPassword: true })
    if (!(await isTotpEnrolled(context.db, user.id)))
      return finishEnrollment(context, user, { code, ipAddress: context.getClientIp(c) })
    await verifyCode(context, user.id, code)
  })

  const outcome = await completeSignIn(c, context, user, {
    method,
    remember: challenge.remember,
    secondFactor: true,
    async onTransaction(transaction) {
      if (!(await consumeChallenge(transaction, 'mfa', challenge.token))) throw new ApiError('step-expired')
    },
  })
  return outcome.kind === 'signed-in' ? { ...outcome, recoveryCodes } : outcome
}
