import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto'
import { isoCBOR } from '@simplewebauthn/server/helpers'
import { readJson } from './client.ts'

const FLAGS = { userPresent: 0x01, userVerified: 0x04, attestedCredentialData: 0x40 }

const computeSha256 = (data) => createHash('sha256').update(data).digest()
const encodeBase64Url = (bytes) => Buffer.from(bytes).toString('base64url')

/**
 * Simulates a WebAuthn authenticator with one ES256 credential for the portal at `url`. `createAttestation` and
 * `createAssertion` answer the server's options; `register` and `signIn` run a whole ceremony with a test client.
 */
export function createPasskeyAuthenticator(url, { aaguid = '0'.repeat(32) } = {}) {
  const { origin, hostname } = new URL(url)
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' })
  const credentialId = randomBytes(16)
  const id = encodeBase64Url(credentialId)
  const credentialFields = { id, rawId: id, type: 'public-key', clientExtensionResults: {} }
  const { x, y } = publicKey.export({ format: 'jwk' })
  // RFC 9053: key type EC2, algorithm ES256, curve P-256, and the coordinates.
  const coseKey = isoCBOR.encode(
    new Map([
      [1, 2],
      [3, -7],
      [-1, 1],
      [-2, Uint8Array.fromBase64(x, { alphabet: 'base64url' })],
      [-3, Uint8Array.fromBase64(y, { alphabet: 'base64url' })],
    ]),
  )
  let signatureCount = 0

  function createAuthenticatorData(flags, { userVerified = true, counter = ++signatureCount }) {
    const data = Buffer.concat([computeSha256(hostname), Buffer.alloc(5)])
    data.writeUInt8(flags | FLAGS.userPresent | (userVerified ? FLAGS.userVerified : 0), 32)
    data.writeUInt32BE(counter, 33)
    return data
  }

  const createClientData = (type, { challenge }, overrides) =>
    Buffer.from(JSON.stringify({ type, challenge, origin: overrides.origin ?? origin }))

  function createAttestation(options, overrides = {}) {
    const authData = Buffer.concat([
      createAuthenticatorData(FLAGS.attestedCredentialData, overrides),
      Buffer.from(aaguid.replaceAll('-', ''), 'hex'),
      Buffer.from([0, credentialId.length]),
      credentialId,
      coseKey,
    ])
    const attestation = { fmt: 'none', attStmt: new Map(), authData: new Uint8Array(authData) }
    return {
      ...credentialFields,
      response: {
        clientDataJSON: encodeBase64Url(createClientData('webauthn.create', options, overrides)),
        attestationObject: encodeBase64Url(isoCBOR.encode(new Map(Object.entries(attestation)))),
        transports: ['internal'],
      },
    }
  }

  function createAssertion(options, overrides = {}) {
    const authenticatorData = createAuthenticatorData(0, overrides)
    const clientData = createClientData('webauthn.get', options, overrides)
    const signature = sign(
      'sha256',
      Buffer.concat([authenticatorData, computeSha256(clientData)]),
      privateKey,
    )
    return {
      ...credentialFields,
      response: {
        clientDataJSON: encodeBase64Url(clientData),
        authenticatorData: encodeBase64Url(authenticatorData),
        signature: encodeBase64Url(signature),
      },
    }
  }

  return {
    credentialId: id,
    coseKey,
    createAttestation,
    createAssertion,
    async register(client, overrides) {
      const options = await readJson(client.post('api/account/passkeys/options'))
      return client.post('api/account/passkeys/add', {
        response: createAttestation(options, overrides),
        name: 'Key',
      })
    },
    async signIn(client, overrides) {
      const options = await readJson(client.post('api/sign-in/passkey/options'))
      return client.post('api/sign-in/passkey', { response: createAssertion(options, overrides) })
    },
  }
}
