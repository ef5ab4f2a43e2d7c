// The stored form of TOTP secrets and recovery codes: hex of a nonce followed by XChaCha20-Poly1305 ciphertext.
import { createHash } from 'node:crypto'
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js'
import { managedNonce } from '@noble/ciphers/utils.js'

const createCipher = (secret: string) =>
  managedNonce(xchacha20poly1305)(createHash('sha256').update(secret).digest())

/** Encrypts `plaintext` with a key derived from the portal's `secret` and a random nonce. */
export const encryptBytes = (secret: string, plaintext: Uint8Array) =>
  Buffer.from(createCipher(secret).encrypt(plaintext)).toString('hex')

/**
 * Reverses `encryptBytes`.
 * @throws Error if `ciphertext` was modified or encrypted with another `secret`.
 */
export const decryptBytes = (secret: string, ciphertext: string) =>
  Buffer.from(createCipher(secret).decrypt(Buffer.from(ciphertext, 'hex')))
