import { HOTP, Secret } from 'otpauth'
import { readJson } from './client.ts'

const PERIOD_MS = 30_000

/**
 * Simulates an authenticator app, from an `otpauth:` URI or a base32 key. A code is valid once, so each call of
 * `next` returns the code of a later period, starting with the current one.
 */
export function createAuthenticator(uriOrKey) {
  const key = URL.canParse(uriOrKey)
    ? new URL(uriOrKey).searchParams.get('secret')
    : uriOrKey.replaceAll(' ', '')
  const secret = Secret.fromBase32(key)
  let counter = 0
  return {
    async next() {
      counter = Math.max(counter + 1, Math.floor(Date.now() / PERIOD_MS))
      return HOTP.generate({ secret, counter })
    },
  }
}

/** Enrolls the user who is signed in at `client`. Returns the authenticator, its URI, and the codes involved. */
export async function enrollAuthenticator(client) {
  const { uri } = await readJson(client.post('api/account/second-factor/start'))
  const authenticator = createAuthenticator(uri)
  const usedCode = await authenticator.next()
  const { recoveryCodes } = await readJson(
    client.post('api/account/second-factor/confirm', { code: usedCode }),
  )
  return { authenticator, uri, usedCode, recoveryCodes }
}
