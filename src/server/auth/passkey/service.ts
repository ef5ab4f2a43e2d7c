// A passkey replaces both factors, so every ceremony requires user verification: a PIN or biometrics.
import { randomUUID } from 'node:crypto'
import type { AuthenticationResponseJSON, RegistrationResponseJSON } from '@simplewebauthn/server'
import { MAX_PASSKEYS_PER_USER } from '../../../shared/portal/account.ts'
import { recordAuditEvent } from '../../audit/repository.ts'
import type { ServerContext } from '../../context.ts'
import type { Db } from '../../database/tables.ts'
import { ApiError } from '../../http/api-error.ts'
import { MINUTE_MS } from '../../runtime/clock.ts'
import { describeError } from '../../runtime/errors.ts'
import { log } from '../../runtime/log.ts'
import type { Session } from '../../sessions/sessions.ts'
import { findUserById } from '../../users/repository.ts'
import type { User } from '../../users/user.ts'
import { consumeChallenge, createChallenge, findChallenge } from '../challenges.ts'
import { AUTHENTICATOR_NAMES } from './authenticator-names.ts'
import { deletePasskeys, findPasskeyByCredentialId, findUserPasskeys, insertPasskey } from './repository.ts'

export const CHALLENGE_LIFETIME_MS = 5 * MINUTE_MS

/** Imported lazily, because passkeys are off by default and the library's X.509 and ASN.1 modules slow the start. */
const importWebAuthn = () => import('@simplewebauthn/server')

const getVerificationOptions = (url: URL) => ({
  expectedOrigin: url.origin,
  expectedRPID: url.hostname,
  requireUserVerification: true,
})

/** Returns the options for `navigator.credentials.get()`. Only the browser with `browserBinding` can answer them. */
export async function createAuthenticationOptions({ db, url }: ServerContext, browserBinding: string) {
  const { generateAuthenticationOptions } = await importWebAuthn()
  const options = await generateAuthenticationOptions({ rpID: url.hostname, userVerification: 'required' })
  await createChallenge(db, {
    kind: 'passkey-authentication',
    token: `${browserBinding} ${options.challenge}`,
    lifetimeMs: CHALLENGE_LIFETIME_MS,
  })
  return options
}

/** `reason` is for the audit log. `user` is the owner of the passkey, if it is registered. */
export type AssertionResult =
  | { verified: true; user: User; passkeyId: string; counter: number }
  | { verified: false; user?: User; reason: string }

/** Verifies an assertion, and consumes its challenge. The caller must store the new signature `counter`. */
export async function verifyAssertion(
  { db, url }: ServerContext,
  response: AuthenticationResponseJSON,
  browserBinding = '',
): Promise<AssertionResult> {
  const passkey = await findPasskeyByCredentialId(db, response.id)
  const user = passkey && (await findUserById(db, passkey.userId))
  if (!passkey || !user) return { verified: false, reason: 'unknown-passkey' }

  const { verifyAuthenticationResponse } = await importWebAuthn()
  let challenge = ''
  const result = await verifyAuthenticationResponse({
    ...getVerificationOptions(url),
    response,
    // The challenge is checked below, so that a database error is not mistaken for an invalid assertion.
    expectedChallenge: (signedChallenge) => Boolean((challenge = signedChallenge)),
    credential: {
      id: passkey.credentialId,
      publicKey: Buffer.from(passkey.publicKey, 'base64'),
      counter: passkey.counter,
    },
  }).catch(describeError)
  if (typeof result === 'string') return { verified: false, user, reason: `invalid-assertion (${result})` }
  if (!result.verified) return { verified: false, user, reason: 'invalid-signature' }
  if (!(await consumeChallenge(db, 'passkey-authentication', `${browserBinding} ${challenge}`)))
    return { verified: false, user, reason: 'unknown-challenge' }
  return { verified: true, user, passkeyId: passkey.id, counter: result.authenticationInfo.newCounter }
}

/** A session has one registration challenge at a time, so that a double click registers one passkey. */
const getRegistrationToken = (session: Session) => `passkey-registration ${session.id}`

/**
 * Returns the options for `navigator.credentials.create()`.
 * @throws ApiError `too-many-passkeys`.
 */
export async function createRegistrationOptions({ db, url, config }: ServerContext, session: Session) {
  const { user } = session
  const passkeys = await findUserPasskeys(db, user.id)
  if (passkeys.length >= MAX_PASSKEYS_PER_USER) throw new ApiError('too-many-passkeys')
  const { generateRegistrationOptions } = await importWebAuthn()
  const options = await generateRegistrationOptions({
    rpName: config.brand.name,
    rpID: url.hostname,
    // With a stable user handle, an authenticator overwrites a credential that the server did not keep.
    userID: Buffer.from(user.id),
    userName: user.email,
    userDisplayName: user.name,
    attestationType: 'none',
    authenticatorSelection: { userVerification: 'required', residentKey: 'required' },
    excludeCredentials: passkeys.map(({ credentialId, transports }) => ({
      id: credentialId,
      transports: transports ? transports.split(',') : undefined,
    })),
  })
  await createChallenge(db, {
    kind: 'passkey-registration',
    token: getRegistrationToken(session),
    userId: user.id,
    data: options.challenge,
    lifetimeMs: CHALLENGE_LIFETIME_MS,
  })
  return options
}

/**
 * Verifies and stores a new passkey. It is idempotent, so that a client can retry after a lost response.
 * @param request.name Used if the authenticator's model is unknown.
 * @throws ApiError `passkey-failed` or `too-many-passkeys`.
 */
export async function registerPasskey(
  { db, url }: ServerContext,
  session: Session,
  request: { response: RegistrationResponseJSON; name: string; ipAddress: string },
): Promise<void> {
  const { user } = session
  const { response, ipAddress } = request
  const token = getRegistrationToken(session)
  const expectedChallenge = (await findChallenge<string>(db, 'passkey-registration', token))?.data
  const registration = expectedChallenge
    ? await verifyRegistration(url, response, expectedChallenge)
    : undefined

  await db.transaction().execute(async (transaction) => {
    // A reset deletes the challenge, so consuming it here keeps a concurrent registration from surviving the reset.
    const challenge =
      registration && (await consumeChallenge<string>(transaction, 'passkey-registration', token))
    const existing = await findPasskeyByCredentialId(transaction, registration?.credential.id ?? response.id)
    if (existing?.userId === user.id) return
    if (existing || !registration || challenge?.data !== expectedChallenge)
      throw new ApiError('passkey-failed')
    if ((await findUserPasskeys(transaction, user.id)).length >= MAX_PASSKEYS_PER_USER)
      throw new ApiError('too-many-passkeys')

    const { aaguid, credential } = registration
    const name = AUTHENTICATOR_NAMES.get(aaguid) ?? request.name
    await insertPasskey(transaction, {
      id: randomUUID(),
      userId: user.id,
      name,
      credentialId: credential.id,
      publicKey: Buffer.from(credential.publicKey).toString('base64'),
      counter: credential.counter,
      transports: credential.transports?.join(),
      createdAt: new Date(),
    })
    await recordAuditEvent(transaction, {
      event: 'passkey-added',
      subject: user.email,
      ipAddress,
      detail: name,
    })
  })
}

/** Deletes the passkeys of `user` that `filter` selects (see `deletePasskeys`), with an audit entry for each. */
export async function removePasskeys(
  db: Db,
  user: Pick<User, 'id' | 'email'>,
  filter: Parameters<typeof deletePasskeys>[2],
  ipAddress: string,
): Promise<void> {
  for (const name of await deletePasskeys(db, user.id, filter))
    await recordAuditEvent(db, { event: 'passkey-removed', subject: user.email, ipAddress, detail: name })
}

async function verifyRegistration(url: URL, response: RegistrationResponseJSON, expectedChallenge: string) {
  const { verifyRegistrationResponse } = await importWebAuthn()
  try {
    const options = { ...getVerificationOptions(url), response, expectedChallenge }
    return (await verifyRegistrationResponse(options)).registrationInfo
  } catch (error) {
    log.warn('passkey-registration-failed', { reason: describeError(error) })
  }
}
