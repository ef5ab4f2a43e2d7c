// Submits a password so that it counts as one guess, even if a failover repeats the exchange on another server.
import type { ServerContext } from '../../context.ts'
import type { LdapConnection } from './connection.ts'
import { runWithBindLimit, type BindTarget } from './lockout.ts'
import { bindAsUser, type BindResult } from './password.ts'

/** The password of one request, and its last bind. Every server that the request tries gets the same object. */
export interface PasswordGuess {
  password: string
  lastBind?: {
    /** The entry's failure count in the directory before the bind. */
    failureCount: number
    /** Undefined if the server failed before it responded. */
    result?: BindResult
  }
}

/**
 * Binds as `dn` within the limit of `target`, unless a failed server has already counted `guess` as wrong.
 *
 * @returns The result, or undefined if the limit was reached.
 * @throws If a bind got no response, and the directory cannot show whether it was counted.
 */
export async function submitGuess(
  context: ServerContext,
  connection: LdapConnection,
  dn: string,
  target: BindTarget,
  guess: PasswordGuess,
): Promise<BindResult | undefined> {
  const { lastBind } = guess
  if (lastBind?.result?.isPasswordCorrect === false) return lastBind.result
  if (lastBind && !lastBind.result) {
    // Domain controllers do not replicate badPwdCount, but each forwards a wrong password to the PDC emulator.
    if (connection.config.kind === 'active-directory' && Number.isFinite(target.policy.threshold))
      throw new Error(`The bind as "${dn}" got no response. It may have been counted, so it is not repeated.`)
    const { failureCount } = lastBind
    if (target.failureCount > failureCount)
      return runWithBindLimit(context, { ...target, failureCount }, async () => ({
        isPasswordCorrect: false,
      }))
  }
  return runWithBindLimit(context, target, async () => {
    const bind: PasswordGuess['lastBind'] = { failureCount: target.failureCount }
    guess.lastBind = bind
    bind.result = await bindAsUser(connection, dn, guess.password)
    return bind.result
  })
}
